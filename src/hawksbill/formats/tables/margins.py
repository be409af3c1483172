"""Rows under the header that are not records: units at the top, and totals or notes at the foot."""

import re
from collections.abc import Sequence

from hawksbill.formats.tables.header import Row, axis_columns, has_point, is_data, span

FOOT_ROWS = 50
"""How many of the last rows are looked at."""

UNITS, TOTALS = "the row of units", "the totals or notes at the foot"

_UNIT = re.compile(
    r"(?>\W|_|dec(?:imal)?|deg(?:rees?|rés|s)?|grados|grad|north|east|south|west|met(?:er|re)s?|utm"
    r"|wgs\W?84|[dmsnew])+",
    re.IGNORECASE,
)
_LONGEST_UNIT = 32
_TOTAL = re.compile(
    r"(?:grand |sub-?)?(?:totals?|sum|mean|average|avg|median|summe|gesamt|mittelwert|totaal|moyenne|promedio)\W*",
    re.IGNORECASE,
)
# Max is also an animal's name, so these count only below one of those.
_STATISTIC = re.compile(r"(?:min(?:imum)?|max(?:imum)?|count|n|s\.?[de]|std?\.? ?(?:dev)?)\W*", re.IGNORECASE)
_FIGURE = re.compile(r"[-+−]?[\d.,' ]+%?|-|#[A-Z/0]+[!?]?")
_NOTE = re.compile(r"[#*†©].*\w.*|\(?\d+ (?:rows?|records?)\b.*|(?:notes?|source) ?: .*", re.IGNORECASE)


def is_units(header: Row, row: Row) -> bool:
    """Whether the row holds no data, and has a unit where a coordinate would be, or only dashes and brackets."""
    if span(row) > 1 and all(re.fullmatch(r"-?|\[\D*\]|\(\D*\)", cell.strip()) for cell in row):
        return True
    cells = [cell for at in axis_columns(header) if at < len(row) and (cell := row[at].strip())]
    units = [c for c in cells if len(c) <= _LONGEST_UNIT and _UNIT.fullmatch(c) and re.search(r"[\w°º]", c)]
    return any(cell.lower() not in ("nd", "n.d.", "n/d") for cell in units) and not is_data(row)


def count_foot(rows: Sequence[Row]) -> int:
    """How many of these last rows are totals, and notes below them."""
    notes = _count_notes(rows)
    return notes + _count_totals(rows[: len(rows) - notes])


def _count_notes(rows: Sequence[Row]) -> int:
    """Lone texts that are marked as notes, or are below an empty row, or are sentences with no separator."""
    count = seen = 0
    for number, row in enumerate(reversed(rows), 1):
        text = ",".join(row).strip(", ")
        if not text:
            count = seen
        elif not _is_lone_text(row):
            return count if len(row) > 1 else 0
        else:
            seen = number
            count = number if _NOTE.fullmatch(text) or (len(row) == 1 and len(text.split()) > 3) else count
    return 0


def _is_lone_text(row: Row) -> bool:
    """Commas may have cut it into cells. With an odd quote, it is the end of a cell of several lines."""
    first, *rest = filter(str.strip, row)
    text = ",".join([first, *rest])
    whole = len(row) == 1 or (len(first.split()) > 1 and all(cell.startswith(" ") for cell in rest))
    located = has_point(text) or sum(bool(_FIGURE.fullmatch(cell)) for cell in rest) > 1
    return whole and any(map(str.isalpha, first)) and not text.count('"') % 2 and not located


def _count_totals(rows: Sequence[Row]) -> int:
    """Rows of a label such as `Total` with nothing but figures."""
    filled = [[cell.strip() for cell in row if cell.strip()] for row in rows]
    count = 0
    for number, cells in enumerate(reversed(filled), 1):
        if not cells:
            continue
        if not all(_FIGURE.fullmatch(cell) for cell in cells[1:]):
            break
        if _TOTAL.fullmatch(cells[0]):
            count = number
        elif not _STATISTIC.fullmatch(cells[0]):
            break
    labels = [cells[0] for cells in filled[len(filled) - count :] if cells]
    is_category = any(sum(cells[:1] == [label] for cells in filled) > 1 for label in labels)
    return 0 if is_category else count
