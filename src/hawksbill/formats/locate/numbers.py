"""One coordinate as people type it: decimal degrees, degrees and minutes, or a projected number."""

import polars as pl

from hawksbill.formats.cells import MISSING
from hawksbill.formats.locate.vocabulary import meanings
from hawksbill.formats.notation import FULL_WIDTH

COMPASS = meanings("compass")

_LOOKALIKES = {
    **dict.fromkeys("−–—‐‑‒", "-"),
    **dict.fromkeys("\u00a0\u2007\u2009\u202f\t\r\n", " "),
    **dict.fromkeys("\u200b\u200e\u200f\u202a\u202c\ufeffÂ", ""),
    **dict.fromkeys("º˚⁰ᵒ∘*\ufffd", "°"),
    **dict.fromkeys("′’‘´`ʹʼ", "'"),
    **dict.fromkeys("″”“ʺ˝¨", '"'),
}
_LOOKALIKES |= {wide: _LOOKALIKES.get(plain, plain) for wide, plain in FULL_WIDTH.items()}
_NUMBER = r"[0-9]+(?:\.[0-9]+)?"
_DEGREES = r"(?:°|degrees|deg|d)"
_MINUTES = r"(?:'|min|m)"
_ANGLE = (
    rf"^(?:(?P<before>\p{{L}}+)[ .:]*)?(?P<sign>[-+])? *(?P<degrees>[0-9]+(?:\.[0-9]*)?|\.[0-9]+)"
    rf"(?: *(?:{_DEGREES}|[o:_ -]|(?P<between>[nsew])) *(?P<minutes>{_NUMBER})"
    rf"""(?: *(?:{_MINUTES}|[:_ -]) *(?P<seconds>{_NUMBER}) *(?:"|''|'|sec)?| *{_MINUTES})?| *{_DEGREES})?"""
    r" *(?P<after>\p{L}+)?\.?$"
)
# In 4d5m6s and 4D5M6S the last letter is no hemisphere, as it is in 4d5m6S.
_S_FOR_SECONDS = r"(?:(m(?:in)? *[0-9.,]+) *s|(M(?:IN)? *[0-9.,]+) *S)((?i:[nsewo]?))\b"


def tidy(text: pl.Series) -> pl.Series:
    """Plain signs, marks and spaces, without a spreadsheet's wrapping; null where the value is missing."""
    cell = pl.col("cell")
    return (
        text.str.replace_many(_LOOKALIKES)
        .str.strip_chars()
        .to_frame("cell")
        .select(
            pl.when(cell.str.contains("""^=?['"]""") & (cell != '"'))  # a ditto mark is not a blank
            .then(cell.str.strip_chars("""='" """))
            .otherwise(cell)
            .alias("cell")
        )
        .select(pl.when(~cell.str.to_lowercase().is_in(MISSING)).then(cell))
        .to_series()
    )


def parse_usual_angles(text: pl.Series, letters: str) -> pl.Series:
    """Signed degrees of the cells that are just like 17°25'12.6"S or 17°25.21'S, and null for any other.

    Splitting at known marks is several times faster than capturing the groups of a pattern.
    """
    sixty, fraction = "[0-5]?[0-9]", r"(?:\.[0-9]+)?"
    usual = text.str.contains(
        f"""^[0-9]{{1,3}}° ?{sixty}(?:{fraction}'|' ?{sixty}{fraction}") ?[{letters}]$"""
    )
    if not usual.any():
        return pl.repeat(None, len(text), dtype=pl.Float64, eager=True)
    degrees, rest = text.str.split_exact("°", 1).struct.unnest()
    parts = (degrees, *rest.str.split_exact("'", 1).struct.unnest())
    d, m, s = (part.str.strip_chars(f' "{letters}').cast(pl.Float64, strict=False) for part in parts)
    sign = 1 - 2 * text.str.ends_with(letters[1]).cast(pl.Float64)
    return pl.select(pl.when(usual).then(sign * (d + m / 60 + s.fill_null(0) / 3600))).to_series()


def parse_angles(text: pl.Series) -> pl.DataFrame:
    """Take tidy cells apart.

    Gives `size` (unsigned degrees; null if unreadable), `sign` ("-", "+" or null), `letter` (one of NSEWO,
    or null) and `has_minutes`.
    """
    degrees, minutes, seconds = (pl.col(part).cast(pl.Float64) for part in ("degrees", "minutes", "seconds"))
    words = [pl.col("before"), pl.col("between"), pl.col("after")]
    letter = pl.coalesce(words).replace_strict(COMPASS, default=None, return_dtype=pl.String)
    sound = (
        (minutes.is_null() | ((minutes < 60) & (degrees % 1 == 0)))
        & (seconds.is_null() | ((seconds < 60) & (minutes % 1 == 0)))
        & (pl.sum_horizontal(word.is_not_null() for word in words) == letter.is_not_null())
    )
    return (
        text.to_frame("cell")
        .lazy()
        .select(
            pl.col("cell")
            .str.replace(_S_FOR_SECONDS, '${1}${2}"${3}')
            .str.to_lowercase()
            .str.replace(r"([сювз])\. ?([шд])", "${1}${2}")
            .str.replace_all(r"([0-9]) *[.,] *([0-9])", "${1}.${2}")
            .str.extract_groups(_ANGLE)
        )
        .unnest("cell")
        .select(
            size=pl.when(sound).then(degrees + minutes.fill_null(0) / 60 + seconds.fill_null(0) / 3600),
            sign="sign",
            letter=letter,
            has_minutes=minutes.is_not_null(),
        )
        .collect(engine="streaming")
    )


def parse_lengths(text: pl.Series, *, decimal_comma: bool) -> pl.Series:
    """Tidy eastings or northings, perhaps with grouped digits and a unit; null if unreadable."""
    cell = pl.col("cell")
    grouped_by_commas = cell.str.contains(r"^-?\d{1,3}(,\d{3})+(\.\d*)?$")
    grouped_by_points = cell.str.contains(r"^-?[1-9]\d{0,2}(\.\d{3})+(,\d+)?$")
    if decimal_comma:
        grouped_by_commas &= cell.str.contains(r",.*[,.]")
    else:
        grouped_by_points &= cell.str.contains(r"\..*[,.]")
    return (
        text.str.replace(r"[0-9][ '][0-9]{1,2}(?:[.,]|[^0-9]*$)", "two numbers")
        .str.replace_all(r"(?i)^[en] *|m? *[en]?$|[ ']", "")
        .to_frame("cell")
        .select(
            pl.when(grouped_by_commas)
            .then(cell.str.replace_all(",", ""))
            .when(grouped_by_points)
            .then(cell.str.replace_many({".": "", ",": "."}))
            .otherwise(cell.str.replace(",", "."))
            .cast(pl.Float64, strict=False)
        )
        .to_series()
    )
