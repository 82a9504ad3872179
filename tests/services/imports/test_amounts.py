from decimal import Decimal

import pytest

from shopclerk.services.imports.amounts import amount, currency_of


@pytest.mark.parametrize(
    "written",
    [
        *("1049.50", "1049,5", "1.049,50", "1,049.50", "1 049,50 €", "1\u202f049,50", "1'049.50"),
        *(
            "$1,049.50",
            "EUR 1.049,50",
            "￥１０４９.５０",
            "1049.5元",
            "Fr. 1'049.50",
            "US$ 1049.50",
        ),
        *("$1,049.50 USD", "1 049€50"),
    ],
)
@pytest.mark.parametrize("mark", [None, "point", "comma"])
def test_unmistakable_amount_reads_alike_whatever_the_files_habit(written, mark):
    assert amount(written, mark) == Decimal("1049.50")


@pytest.mark.parametrize(
    ("written", "mark", "meant"),
    [
        ("1.234", "comma", "1234"),
        ("1.234", "point", "1.234"),
        ("$1,200", None, "1200"),
        ("0,125", None, "0.125"),
        ("1.200.000", None, "1200000"),
        ("₹1,20,000.00", None, "120000"),
        ("49,- €", None, "49"),
        ("(5.00)", None, "-5"),
        ("-$5.00", None, "-5"),
    ],
)
def test_amount_is_read_as_meant(written, mark, meant):
    assert amount(written, mark) == Decimal(meant)


def test_amount_that_nothing_settles_names_the_flag():
    with pytest.raises(ValueError, match="--decimal"):
        amount("1.234", None)


@pytest.mark.parametrize("written", ["twelve", "12 apples", "1.2.3", "12,34,5", "1e5", "NaN", "."])
def test_text_is_no_amount(written):
    with pytest.raises(ValueError, match="not an amount"):
        amount(written, "point")


def test_shared_sign_is_the_shops_own_currency_if_it_can_be():
    assert [currency_of("$", own) for own in ("CAD", "EUR", None)] == ["CAD", "USD", "USD"]
    assert [currency_of(name) for name in ("人民币", "Euro", "gbp", "?")] == [
        "CNY",
        "EUR",
        "GBP",
        None,
    ]


@pytest.mark.parametrize(
    ("written", "meant"), [("4.5000E+02", "450.00"), ("4,55E+01", "45.5"), ("5E+3", "5000")]
)
def test_scientific_notation_is_an_amount(written, meant):
    assert str(amount(written, None)) == meant
