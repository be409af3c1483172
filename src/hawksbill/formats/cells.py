"""Reading a column of any type as text or as numbers.

Where a format mixes types in one column (Excel, JSON Lines, pandas), the adapter gives a struct
whose first field is named `TEXT`. Its other fields are the adapter's own, to write the cell back as
it was. Setting the struct to null blanks the cell.
"""

from itertools import product

import polars as pl

TEXT = "\0text"

MISSING = ["", "-", "--", "---", "?", ".", "na", "n/a", "n.a.", "#n/a", "nan", "null", "none", "nd", "\\n"]
"""How people write a missing value, in lower case."""

_MISSING_IN_ANY_CASE = pl.Series(
    [["".join(each) for word in MISSING for each in product(*({c, c.upper()} for c in word))]]
)
_IS_MISSING = pl.col("cell").str.strip_chars().is_in(pl.lit(_MISSING_IN_ANY_CASE).first()).fill_null(True)


def as_text(column: pl.Series) -> pl.Series:
    """The cells as String. Whole floats lose their `.0`, so that an id reads the same in every format."""
    if column.dtype == pl.String:
        return column
    if isinstance(column.dtype, pl.Struct) and column.dtype.fields[0].name == TEXT:
        return column.struct.field(TEXT).alias(column.name)
    if column.dtype.is_float():
        return column.cast(pl.String).str.strip_suffix(".0")
    if column.dtype.is_nested() or column.dtype in (pl.Binary, pl.Duration, pl.Object):
        return pl.Series(column.name, [v if v is None else str(v) for v in column.to_list()], pl.String)
    return column.cast(pl.String)


def is_missing(text: pl.Series) -> pl.Series:
    return text.to_frame("cell").select(_IS_MISSING).to_series().alias(text.name)


def as_numbers(column: pl.Series) -> pl.Series:
    """The cells as Float64, with a decimal point or comma; null where a cell is no plain number."""
    if column.dtype.is_numeric():
        return column.cast(pl.Float64).fill_nan(None)
    text = as_text(column)
    numbers = text.cast(pl.Float64, strict=False)
    if numbers.null_count() > text.null_count():
        numbers = text.str.strip_chars().str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
    return numbers.fill_nan(None)
