import pytest
from loguru import logger

from shopclerk.logs import configure_logs
from shopclerk.settings import Settings


def test_error_file_has_the_traceback_with_the_id_on_each_line_and_no_secret(tmp_path):
    password = "correct" + "-horse"
    configure_logs(
        Settings(database_url=f"postgresql://shop:{password}@db/shop"), tmp_path, "ERROR"
    )

    with logger.contextualize(request_id="r-1"):
        logger.info("Routine")
        try:
            raise ValueError(f"bad password {password}")
        except ValueError:
            logger.exception("Broken")
    logger.remove()

    lines = next(tmp_path.glob("error_*.log")).read_text().splitlines()
    assert lines[0].endswith("Broken")
    assert lines[-1].endswith("ValueError: bad password [hidden]")
    assert all("r-1" in line for line in lines)


@pytest.mark.parametrize(
    ("written", "password"),
    [("open[sesame", "open[sesame"), ("open#sesame", "open#sesame"), ("open%40me", "open@me")],
)
def test_database_password_is_masked_whatever_signs_it_holds(tmp_path, written, password):
    settings = Settings(database_url=f"postgresql://shop:{written}@db/shop")
    configure_logs(settings, tmp_path, "ERROR")

    logger.error("Tried {} and {}", written, password)
    logger.remove()

    assert "Tried [hidden] and [hidden]" in next(tmp_path.glob("error_*.log")).read_text()


@pytest.mark.parametrize(
    ("line", "logged"),
    [
        ("GET '/api/orders/5105105105105100' 404", "GET '/api/orders/•••• 5100' 404"),
        ("550 <d'arcy@example.org> is unknown", "550 <[e-mail]> is unknown"),
    ],
)
def test_card_numbers_and_addresses_are_masked(tmp_path, line, logged):
    configure_logs(Settings(), tmp_path, "ERROR")

    logger.info(line)
    logger.remove()

    assert logged in next(tmp_path.glob("shopclerk_*.log")).read_text("utf-8")
