"""Shades of the shop's colour in which text stays legible, whatever that colour is."""

from typing import NamedTuple, Self

# WCAG 2 asks 4.5 of small text.
LEGIBLE = 4.5
STEPS = 50


class Rgb(NamedTuple):
    red: int
    green: int
    blue: int

    @classmethod
    def parse(cls, colour: str) -> Self:
        return cls(*bytes.fromhex(colour.removeprefix("#")))

    def __str__(self) -> str:
        return f"#{bytes(self).hex()}"

    @property
    def luminance(self) -> float:
        shares = (channel / 255 for channel in self)
        red, green, blue = (
            share / 12.92 if share <= 0.04045 else ((share + 0.055) / 1.055) ** 2.4
            for share in shares
        )
        return float(0.2126 * red + 0.7152 * green + 0.0722 * blue)

    def contrast(self, other: "Rgb") -> float:
        darker, lighter = sorted((self.luminance, other.luminance))
        return (lighter + 0.05) / (darker + 0.05)

    def towards(self, other: "Rgb", share: float) -> "Rgb":
        return Rgb(*(round(a + (b - a) * share) for a, b in zip(self, other, strict=True)))


WHITE, BLACK = Rgb(255, 255, 255), Rgb(0, 0, 0)


class ColourScheme(NamedTuple):
    """`canvas` and `shade` are theme.css's. Text has the least contrast on the shade."""

    canvas: Rgb
    shade: Rgb
    ink: Rgb


LIGHT = ColourScheme(Rgb.parse("#fdfcfa"), Rgb.parse("#ebe8e1"), BLACK)
DARK = ColourScheme(Rgb.parse("#151917"), Rgb.parse("#272d2a"), WHITE)


def text_on(background: Rgb) -> Rgb:
    return WHITE if background.contrast(WHITE) >= LEGIBLE else BLACK


def variables(colour: str) -> dict[str, str]:
    """The values that take the place of theme.css's."""
    brand = Rgb.parse(colour)
    light, dark = _accents(brand, LIGHT), _accents(brand, DARK)
    accents = {name: f"light-dark({light[name]}, {dark[name]})" for name in light}
    return {"--brand": str(brand), "--on-brand": str(text_on(brand)), **accents}


def _accents(brand: Rgb, scheme: ColourScheme) -> dict[str, Rgb]:
    soft = scheme.canvas.towards(brand, 0.14)
    shades = (brand.towards(scheme.ink, step / STEPS) for step in range(STEPS + 1))
    accent = next(
        shade
        for shade in shades
        if min(shade.contrast(soft), shade.contrast(scheme.shade)) >= LEGIBLE
    )
    return {
        "--accent": accent,
        "--accent-strong": accent.towards(scheme.ink, 0.2),
        "--accent-soft": soft,
        "--on-accent": scheme.canvas,
    }
