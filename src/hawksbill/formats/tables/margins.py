"""Rows under the header that are not records: units at the top, and totals or notes at the foot."""

import re
from collections.abc import Callable, Iterable, Sequence
from itertools import takewhile

import polars as pl

from hawksbill.errors import InputError
from hawksbill.formats.cells import as_numbers
from hawksbill.formats.locate.names import axis_columns, read_header
from hawksbill.formats.notation import has_point
from hawksbill.formats.tables.header import Row, is_data, repeats, span

type Above = Callable[[int, int], Iterable[pl.Series]]
"""The text of the column at an index, in pieces, without so many of its last rows."""

FOOT_ROWS = 50
"""How many of the last rows are looked at."""

UNIT_ROWS = 2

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


def count_units(header: Row, rows: Sequence[Row]) -> int:
    """How many of the first rows describe the columns."""
    return len(list(takewhile(lambda row: _is_units(header, row) or _renames(header, row), rows[:UNIT_ROWS])))


def _renames(header: Row, row: Row) -> bool:
    """Whether the row names the same axes again: as HXL's tags, or as labels under codes such as `COORD_LAT`.

    Under anything but codes it may be the real header, and the row above it a title that names the place.
    """
    columns = [at for at in axis_columns(header) if at < len(row)]
    pairs = [(read_header(header[at]), read_header(row[at])) for at in columns]
    same = all(above and below and not above.weak and above.axis == below.axis for above, below in pairs)
    coded = all(re.fullmatch(r"\w*", cell) for cell in header) or all(row[at][:1] == "#" for at in columns)
    return len(pairs) > 1 and same and coded and not is_data(row) and not repeats(header, row)


def _is_units(header: Row, row: Row) -> bool:
    """Whether the row holds no data, and has a unit where a coordinate would be, or only dashes and brackets."""
    if span(row) > 1 and all(re.fullmatch(r"-*|=+|\[\D*\]|\(\D*\)", cell.strip()) for cell in row):
        return True
    cells = [cell for at in axis_columns(header) if at < len(row) and (cell := row[at].strip())]
    units = [c for c in cells if len(c) <= _LONGEST_UNIT and _UNIT.fullmatch(c) and re.search(r"[\w°º]", c)]
    return any(cell.lower() not in ("nd", "n.d.", "n/d") for cell in units) and not is_data(row)


def count_foot(name: str, header: Row, rows: Sequence[Row], above: Above) -> int:
    """How many of these last rows are totals, and notes below them."""
    notes = _count_notes(rows)
    for count in range(notes + _count_totals(rows[: len(rows) - notes]), notes, -1):
        labelled = [row for row in rows[-count : len(rows) - notes] if _TOTAL.fullmatch(_label(row))]
        if rows[-count] in labelled and all(_is_total(name, header, row, above, count) for row in labelled):
            return count
    return notes


def _label(row: Row) -> str:
    return next(filter(None, map(str.strip, row)), "")


def _is_total(name: str, header: Row, row: Row, above: Above, count: int) -> bool:
    """A site may be called Mean or Sum, so a row with coordinates must have the figures of the rows above."""
    figures = {at for at, cell in enumerate(row[: len(header)]) if re.search("[0-9]", cell)}
    coordinates = figures.intersection(axis_columns(header) or figures)
    if not all(_sums_up(row[at], above(at, count)) for at in coordinates):
        return False
    if coordinates and not all(_sums_up(row[at], above(at, count)) for at in figures - coordinates):
        raise InputError(
            f"{name}: one of the last rows could be a total or a record. It is labelled as a total, but only "
            "some of its figures sum up the rows above. Delete it or, if it is a record, move it further up."
        )
    return True


def _sums_up(figure: str, cells: Iterable[pl.Series]) -> bool:
    """Whether the figure is their sum, mean, median or count, to as many decimals as it has."""
    pieces = [as_numbers(text.str.strip_chars("% ")) for text in (pl.Series([figure]), *cells)]
    value, numbers = pieces[0][0], pl.concat(pieces).slice(1).drop_nulls()
    if value is None or numbers.is_empty():
        return False
    rounding = 0.5 / 10 ** len(re.sub(r"^[^.,]*|\D", "", figure)[:15]) + 1e-9 * abs(value)
    statistics = pl.Series([numbers.sum(), numbers.mean(), numbers.median()], dtype=pl.Float64)
    return value == len(numbers) or bool(((statistics - value).abs() <= rounding).any())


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
