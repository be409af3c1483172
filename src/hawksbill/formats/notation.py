"""What numbers, dates and coordinates look like inside a cell or a line of text."""

import re
import unicodedata

import polars as pl

# Only this block is normalised: elsewhere, NFKC would turn º into o, and a footnote's ² into a digit.
FULL_WIDTH = {
    **{chr(code): unicodedata.normalize("NFKC", chr(code)) for code in (0x3000, *range(0xFF01, 0xFF5F))},
    **dict(zip("ー。、゜度分秒٫،", "-.,°°'\".,", strict=True)),
    **{chr(ord(zero) + digit): str(digit) for zero in "٠۰०০๐໐၀០" for digit in range(10)},
}
"""What Japanese, Chinese, Arabic, Indic and South-East Asian keyboards give for plain digits, letters and signs."""

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_CLOCK = r"[0-9]{1,2}:[0-9]{2}(?::[0-9]{2}(?:[.,][0-9]+)?)?"
_ZONE = r"(?: ?[ap]m)?(?: ?(?:z|utc|gmt))?(?: ?[-+][0-9]{2}:?(?:[0-9]{2})?)?"
_DAY = (
    r"(?:[0-9]{4}[-/.][0-9]{1,2}[-/.][0-9]{1,2}|[0-9]{1,2}[-/.][0-9]{1,2}[-/.](?:[0-9]{2}|[0-9]{4})"
    rf"|[0-9]{{1,2}}[- ]?{_MONTH}(?:[-, ]*[0-9]{{2,4}})?|{_MONTH} [0-9]{{1,2}}(?:,? [0-9]{{4}})?)"
)
_MOMENT = rf"{_DAY}(?:[t ]+{_CLOCK}{_ZONE})?"
DATE = rf"(?i)^\s*{_MOMENT}(?:/{_MOMENT})?\s*$"
CLOCK = rf"(?i)^\s*{_CLOCK}{_ZONE}\s*$"
PERIOD = r"^[0-9]{4}(?:-[0-9]{2}){0,2}$"  # a year, month or day, as a cut time is written

NUMBER = r"^\s*[-+]?(?:[0-9]+[.,]?[0-9]*|[.,][0-9]+)(?:[eE][-+]?[0-9]{1,3})?\s*$"

_WKB = r"(?i:(?:\b|x)0(?:10[1-7]0000|1[b-f][0-9a-f]0[37b]00|0[0-9a-f]000000[1-7])[0-9a-f]{32})"

_COORDINATES = "|".join(
    [
        r"(?:^|[^0-9:])[0-9]{1,3}[.,][0-9]{4}",  # one fine decimal, unless it is the seconds of a time
        r"[0-9]\.[0-9]{2,}\s*°?\s*[NSns]?[^0-9:]{1,14}[0-9]{1,3}\.[0-9]{2}",  # a pair of decimals
        r"[0-9],[0-9]{2,}\s*[NSns]?[\s;/]+-?[0-9]{1,3},[0-9]{2}",
        r"(?i:\b(?:lat|lon|lng|long|latitude|longitude|utm|gps|point)\W{0,4}[0-9])",
        r"[0-9]\s*(?:[°º˚]|deg|d)\s*[0-9]{1,2}(?:[.,][0-9]+)?\s*(?:['′’m]|[NSEW]\b)|[0-9]\s*[°º˚]\s*[0-9NSEW]",
        r"[0-9][ :.,-][0-9]{1,3}(?:[.,][0-9]+)?['\x22′″’”]*\s?[NSEW]\b|\b[NSEW]\s?[0-9]{1,3}[ :.,][0-9]{2}",
        r"(?:^|[^0-9])[0-9]{6}(?:[.,][0-9]+)?[^0-9]{1,6}[0-9]{6,7}(?:$|[^0-9])",  # UTM and national grids
        r"(?:^|[^0-9])[0-9]{7}(?:[.,][0-9]+)?[^0-9]{1,6}[0-9]{6,7}(?:$|[^0-9])",
        r"\b[0-9]{4,6}[NS]\W{0,2}[0-9]{5,7}[EW]\b",
        r"\b[0-9]{1,2}[C-X] ?[A-Z]{2} ?[0-9]{2,5} ?[0-9]{2,5}\b|\b[HNOST][A-Z] ?[0-9]{3,5} ?[0-9]{3,5}\b",
        r"(?i:\bT\.? ?[0-9]{1,3} ?[NS]\W{0,3}R\.? ?[0-9]{1,3} ?[EW]\b)",  # township and range
        r"\b[hnost][a-z](?:[0-9]{2}){3,5}\b",
        r"^\W*[0-9]{1,3}(?: [0-9]{1,2}){2}(?:\.[0-9]+)?[,;/ ]+-?[0-9]{1,3}(?: [0-9]{1,2}){2}(?:\.[0-9]+)?\W*$",
        r"\b[2-9CFGHJMPQRVWX]{4,8}\+[2-9CFGHJMPQRVWX]{2,3}\b|///\w+\.\w+\.\w+",  # plus codes, three words
        _WKB,
    ]
)
_SHORT = r"[0-9]+(?:[.,][0-9]{1,2})?"
_UNIT = r"\s*(?:[mk]?g|[mc]m|ml)"
# Whole cells that only look like them: a span of dates, a range, two dimensions, a fine measurement,
# or a kind of fix.
_LOOKALIKES = (
    rf"{DATE}|^\s*(?:{_MOMENT}\s*[-–]\s*{_MOMENT}|[0-9]+[.,][0-9]+{_UNIT}"
    rf"|{_SHORT}(?:[-–]| [-–] | to | ?[x×±] ?){_SHORT}(?:{_UNIT})?)\s*$"
    r"|^[\p{L} .]*(?i:gps\W{0,3}(?:[23]-?d|[0-9]{1,2}))\b[\p{L} .]*$"
)
_POINT = re.compile(
    r"(?<![\w.])[NSEW]?\d+[.,]\d{3,}(?![.\d])"  # 5.731
    r"|\d\s*[°º˚d]\s*\d+[\d.,]*\s*['′’m]|\d\s*[°º˚]\s*[NSEW]\b"  # 5°43', 5°S
    r"|\d\.\d+[\s,;]+-?\d+\.\d|POINT\s*Z?\s*\(\s*-?\d"  # 5.7, 102.3
    rf"|{_WKB}"
)


def has_point(cell: str) -> bool:
    """Whether one cell is written as a coordinate is, so that its row is no header."""
    return bool(_POINT.search(cell[:200]))


def has_coordinates(text: pl.Series) -> pl.Series:
    """Coordinates in any notation, among other text. A lone number is judged by its value instead."""
    typed = text  # a number in full-width digits has no value to be judged by
    text = text if (text.str.len_bytes() == text.str.len_chars()).all() else text.str.replace_many(FULL_WIDTH)
    found = text.str.contains("[0-9+]|///")  # each pattern needs one, and they are slow to compile
    if found.any():
        found = (
            text.str.contains(_COORDINATES) & ~text.str.contains(_LOOKALIKES) & ~typed.str.contains(NUMBER)
        )
    return found
