"""Finding the header among a table's first rows, and naming its columns."""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise, takewhile
from statistics import median_low

from hawksbill.errors import InputError
from hawksbill.formats.locate.names import axis_columns, labels_position
from hawksbill.formats.locate.numbers import COMPASS
from hawksbill.formats.notation import has_point
from hawksbill.formats.tables.limits import MAX_COLUMNS, MAX_TITLE_ROWS

type Row = Sequence[str]

_NUMBER = re.compile(r"\s*[-+−(]?[NSEW]?\s?[.,]?\d[-+\d\s.,:;/)TZNSEW]*")
_YEAR = re.compile(r"\s*(19|20)\d\d\s*")


def find_header(rows: Sequence[Row]) -> int | None:
    """The index of the header, under any titles and comments; None if the table starts with data."""
    used = {index: row for index, row in enumerate(rows) if _filled(row)}
    if not used:
        return None
    usual = median_low([_filled(row) for row in list(used.values())[len(used) // 2 :]])
    top = {index: row for index, row in used.items() if index <= MAX_TITLE_ROWS}
    index = _header_with_axes(top, usual)
    return _header_above_data(top, usual) if index is None else index


def whole_header(name: str, rows: Sequence[Row], index: int) -> tuple[list[str], range]:
    """The names of the header at this index, and its rows: two, if a label spans several columns."""
    for top in (index - 1, index):
        pair = rows[top : top + 2] if top >= 0 else []
        if len(pair) == 2 and all(_filled(row) > 1 and not is_data(row) for row in pair):
            upper, lower = ([*map(str.strip, row), *[""] * (max(map(len, pair)) - len(row))] for row in pair)
            if (
                _names_blanks(name, upper, lower, rows[top + 2 :])
                if top < index
                else _only_fills_groups(upper, lower)
            ):
                groups = [next(filter(None, upper[at::-1]), "") for at in range(len(upper))]
                return [
                    f"{group} {cell}".strip() if cell and lower.count(cell) > 1 else cell or above
                    for group, above, cell in zip(groups, upper, lower, strict=True)
                ], range(top, top + 2)
    return list(rows[index]), range(index, index + 1)


def _names_blanks(name: str, upper: Row, lower: Row, records: Sequence[Row]) -> bool:
    """Whether the upper row is no title: it names several blanks of the lower, or one and the coordinates.

    A title can have that shape too, and can name the place. So its label for the coordinates must fit them.
    """
    used = {at for row in records for at, cell in enumerate(row) if cell.strip()}
    blanks = sum(bool(above) and not lower[at] and at in used for at, above in enumerate(upper))
    columns = axis_columns(lower)
    if len(columns) < 2 and not axis_columns(upper):  # they may go by names that only the user knows
        columns = [at for at in _point_columns(records) if at < len(lower) and lower[at]]
    axes, labels = [lower[at] for at in columns], {upper[at] for at in columns} - {""}
    if blanks + bool(labels) < 2 or _is_comment(upper) or _is_prose(upper) or upper[0].endswith(":"):
        return False
    several = len(labels) > 1 and len(set(axes)) < len(axes)  # as Start and End do
    if len(axes) < 2 or several or any(map(labels_position, labels)):
        return True
    if len(labels) > 1:  # a pair has one label
        return False
    raise InputError(
        f"{name}: the row above the header could be a title, or the names that the header leaves blank. "
        "Give every column a name in the row that names the coordinates."
    )


def _point_columns(records: Sequence[Row]) -> set[int]:
    return {at for row in records[:MAX_TITLE_ROWS] for at, cell in enumerate(row) if has_point(cell)}


def _only_fills_groups(upper: Row, lower: Row) -> bool:
    """Whether the lower row is no record: its cells are all under labels that span columns."""
    spanned = {at for at in range(1, span(lower)) if lower[at] and not upper[at]}
    return spanned | {at - 1 for at in spanned} == {at for at, cell in enumerate(lower) if cell}


def repeats(header: Row, row: Row) -> bool:
    """Whether the row is the header again, as where files were put end to end."""
    return [cell.strip('\ufeff" ') for cell in row[: span(row)]] == [
        cell.strip('" ') for cell in header[: span(header)]
    ]


def _header_with_axes(rows: dict[int, Row], usual: int) -> int | None:
    """The first full row that names two axes, if no data above it is as wide."""
    widest_data = 0
    for index, row in rows.items():
        if is_data(row):
            widest_data = max(widest_data, 0 if _is_comment(row) else _filled(row))
        elif _filled(row) >= max(usual, widest_data + 1) and _heads_axes(rows, index):
            return index
    return None


def _header_above_data(rows: dict[int, Row], usual: int) -> int | None:
    """The best row of names above the first row of data."""
    found: list[int] = []
    for index, row in rows.items():
        wide = 2 * _filled(row) > usual
        if not is_data(row):
            if wide or (_filled(row) > 1 and span(row) >= usual) or _heads_axes(rows, index):
                found.append(index)
        elif wide and not _is_comment(row):
            break
    return max(found, key=lambda index: _merit(rows, index, usual), default=None)


def _merit(rows: dict[int, Row], index: int, usual: int) -> tuple[int, ...]:
    row = rows[index]
    return not _is_prose(row), _heads_axes(rows, index), 2 * _filled(row) > usual, min(span(row), usual)


def _heads_axes(rows: dict[int, Row], index: int) -> bool:
    """`Y`, `N` and `East` can be a record's cells, so they name axes only above numbers, and no other header."""
    row = rows[index]
    columns = [] if _is_prose(row) else axis_columns(row)
    if len(columns) < 2 or (names_axes(row) and len(row[columns[0]].strip()) > 1):
        return len(columns) > 1
    below = (other for at, other in rows.items() if at > index and len(other) > columns[-1])
    records = takewhile(lambda other: is_data(other) or not names_axes(other), below)
    return any(all(re.search(r"\d", other[at]) for at in columns) for other in records)


def _filled(row: Row) -> int:
    return sum(map(bool, map(str.strip, row)))


def span(row: Row) -> int:
    """How many cells there are, up to the last that holds anything."""
    count = len(row)
    while count and not row[count - 1].strip():
        count -= 1
    return count


def _is_comment(row: Row) -> bool:
    return row[0].lstrip().startswith(("#", "//"))


def _is_prose(row: Row) -> bool:
    """Whether the row is a sentence that its commas have cut into cells."""
    cells = row[: span(row)]
    spaced = all(cell.startswith(" ") for cell in cells[1:])
    return spaced and (cells[0].startswith(("# ", "// ")) or any(len(cell.split()) > 4 for cell in cells))


def names_axes(row: Row) -> bool:
    """Whether two cells name axes that go together, as `Long Beach` and `North` do not, and are no mere sides."""
    columns = axis_columns(row)
    return len(columns) > 1 and any(row[at].strip().lower() not in COMPASS for at in columns)


def is_data(row: Row) -> bool:
    if any(map(has_point, row)):
        return True
    numbers = [cell for cell in row if _NUMBER.fullmatch(cell[:200]) and not _YEAR.fullmatch(cell)]
    counting = len(numbers) > 2 and all(
        a.isdecimal() and b.isdecimal() and float(b) - float(a) == 1 for a, b in pairwise(numbers)
    )
    return bool(numbers) and not counting and not names_axes(row)


def no_header(name: str) -> InputError:
    return InputError(f"{name} has no header row above its data. Add a first row that names each column.")


def check_width(name: str, count: int) -> None:
    if count > MAX_COLUMNS:
        raise InputError(f"{name} has more than {MAX_COLUMNS:,} columns. Remove those that are not needed.")


def distinct_names(headers: Iterable[str]) -> list[str]:
    """Headers without padding; a blank one becomes `column 3`, and a repeated one `notes (2)`.

    One that Polars would take for a pattern, `*` or `^...$`, is put in brackets.
    """
    wanted = [re.sub(r"(?s)\A(\*|\^.*\$)\Z", r"(\1)", header.strip()) for header in headers]
    reserved = set(wanted)
    names: dict[str, None] = {}
    for position, header in enumerate(wanted, 1):
        name = base = header or f"column {position}"
        repeat = 1
        while name in names or (name != header and name in reserved):
            repeat += 1
            name = f"{base} ({repeat})"
        names[name] = None
    return list(names)
