import pytest

SHEET = "Ours;Date;Status;Item;Total;Colour\nA1;03/04/2026;With Bob;Mug;1.200;red"
FLAGS = (
    *("--column", "Ours=order_number", "--status", "With Bob=shipped"),
    *("--dates", "dmy", "--decimal", "comma", "--currency", "chf"),
)


def test_each_doubt_names_its_flag_and_the_flags_settle_them(shopclerk, tmp_path):
    file = tmp_path / "orders.csv"
    file.write_text(SHEET)

    status, _, error = shopclerk("import", file, *FLAGS[:2])
    assert status == 1
    assert all(flag in error for flag in ("--status", "--dates", "--decimal"))

    _, told, _ = shopclerk("import", file, *FLAGS, "--dry-run")
    assert "A1: new, shipped, 1200.00 CHF paid" in told
    _, done, _ = shopclerk("import", file, *FLAGS)
    assert "1 new, 0 changed" in done
    assert "Not read (see --column): Colour" in done
    assert "No tracking numbers" in done


def test_flag_in_the_wrong_form_is_refused_by_its_name(shopclerk):
    for flag, value in (("--column", "Ours"), ("--currency", "euros")):
        status, _, error = shopclerk("import", "orders.csv", flag, value)
        assert (status, error.startswith(f"shopclerk: {flag}: ")) == (1, True)


def test_import_that_takes_no_order_says_why(shopclerk, tmp_path):
    file = tmp_path / "orders.csv"
    reasons = {
        "Order,Status,Total\n": "there is none to read",
        "Order,Status,Total\n1,draft,5.00\n": "1 is still in draft",
        "Order,Tracking\n1,ZX1\n2,ZX2\n": "2 are left out, as the warnings say",
    }

    for text, reason in reasons.items():
        file.write_text(text)
        assert f"No order came in: {reason}." in shopclerk("import", file)[1]


def test_assumption_is_printed_with_its_orders(shopclerk, tmp_path):
    file = tmp_path / "orders.csv"
    file.write_text("Order,Status,Item,Price,Shipping\nA1,paid,Mug,5,2\nA1,paid,Jug,6,2\n")

    assert "Assumed: Order A1, with the same shipping" in shopclerk("import", file)[1]


@pytest.mark.parametrize(("answer", "is_replaced"), [("n", False), ("y", True), (None, True)])
def test_overwriting_names_the_orders_first_and_asks_on_a_terminal(
    shopclerk, tmp_path, monkeypatch, answer, is_replaced
):
    file = tmp_path / "orders.csv"
    file.write_text("Order,Status,Total\nA1,shipped,5.00\n")
    shopclerk("import", file)
    file.write_text("Order,Status,Total\nA1,paid,5.00\n")
    monkeypatch.setattr("shopclerk.cli.imports._is_on_terminal", lambda: answer is not None)

    _, told, _ = shopclerk("import", file, "--overwrite", typed=f"{answer}\n")

    assert told.startswith("--overwrite replaces 1 stored order(s):\n    A1: shipped → confirmed")
    assert ("1 unchanged" in shopclerk("import", file)[1]) == is_replaced
