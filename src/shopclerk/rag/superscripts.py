"""Writes raised text on the line. Run together, $4⁹⁹ would be $499, and $50¹ would be $501."""

import re

# A reader marks what is raised, and it is resolved once the text around it is known.
ON, OFF = "\ufdd0", "\ufdd1"
CURRENCY = r"(?:[$€£¥￥₹元]|(?<![A-Za-z])(?:USD|EUR|GBP|CHF|CAD|AUD|CNY|RMB|kr|zł)(?![A-Za-z]))"
RAISED = re.compile(f"{ON}([^{ON}{OFF}]*){OFF}")
RAISED_CURRENCY = re.compile(rf"{ON}(\s*{CURRENCY}\s*){OFF}")
AFTER_A_NUMBER = re.compile(
    rf"(?P<before>{CURRENCY}\s?)?(?<![\d.,])(?P<number>\d+(?:[.,]\d+)*)(?P<point>[.,])?"
    rf"(?P<between>\s?{CURRENCY})?{ON}(?P<raised>[^{ON}{OFF}]*){OFF}(?P<after>\s?{CURRENCY})?"
)
CENTS = re.compile(rf"\s*({CURRENCY})?([.,])?(\d\d)(\s?{CURRENCY})?\s*")
FIGURES = re.compile(r"[-−\d,() ]+")
SUPERSCRIPTS = str.maketrans("0123456789-−()", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻⁽⁾")


def mark(text: str) -> str:
    return f"{ON}{text}{OFF}"


def resolve(text: str) -> str:
    """After a price, two digits are cents and others a footnote. Elsewhere digits stay raised."""
    if ON not in text:
        return text
    text = AFTER_A_NUMBER.sub(_price, RAISED_CURRENCY.sub(r"\1", text.replace(OFF + ON, "")))
    text = RAISED.sub(
        lambda found: found[1].translate(SUPERSCRIPTS) if FIGURES.fullmatch(found[1]) else found[1],
        text,
    )
    return text.replace(ON, "").replace(OFF, "")


def _price(found: re.Match[str]) -> str:
    before, number, point, between, raised, after = found.groups("")
    if not re.search(CURRENCY, found[0]):
        return found[0]
    if (cents := CENTS.fullmatch(raised)) and not re.search(r"[.,]\d\d?$", number):
        point = point or cents[2] or ("," if "." in number else ".")
        return f"{before}{number}{point}{cents[3]}{cents[1] or cents[4] or between}{after}"
    return f"{before}{number}{point}{between}{after}" if FIGURES.fullmatch(raised) else found[0]
