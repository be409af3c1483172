"""Rows under the header that are not records: units at the top, and totals at the foot."""

import re
from collections.abc import Sequence

from hawksbill.formats.tables.header import Row, axis_columns, is_data, span

FOOT_ROWS = 50
"""How many of the last rows are looked at."""

UNITS, TOTALS = "the row of units", "the totals at the foot"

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


def is_units(header: Row, row: Row) -> bool:
    """Whether the row holds no data, and has a unit where a coordinate would be, or only dashes and brackets."""
    if span(row) and all(re.fullmatch(r"-?|\[\D*\]|\(\D*\)", cell.strip()) for cell in row):
        return True
    cells = [cell for at in axis_columns(header) if at < len(row) and (cell := row[at].strip())]
    units = [c for c in cells if len(c) <= _LONGEST_UNIT and _UNIT.fullmatch(c) and re.search(r"[\w°º]", c)]
    return any(cell.lower() not in ("nd", "n.d.", "n/d") for cell in units) and not is_data(row)


def count_foot(rows: Sequence[Row]) -> int:
    """How many of these last rows are a label such as `Total` with nothing but figures."""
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
