"""Equal ids get equal pseudonyms, so beside records 1, 2, 3 a reader can count down to site number 3."""

from collections.abc import Collection

import polars as pl

from hawksbill.formats.cells import as_text
from hawksbill.release.names import Role, meaning_of

_ROWS = 2000
_MOSTLY = 0.7


def telling_counters(rows: pl.DataFrame, ids: Collection[str], *, joined: Collection[str]) -> set[str]:
    """The `ids` that number the records with the numbers of other rows' sites. A join needs its own."""
    rows = rows.head(_ROWS)
    sites = [_whole(rows[name]) for name in ids if meaning_of(name).role == Role.SITE]
    records = [name for name in ids if sites and meaning_of(name).role == Role.ID and name not in joined]
    return {name for name in records if _tells(_whole(rows[name]), sites)}


def _tells(numbers: pl.Series, sites: list[pl.Series]) -> bool:
    counts = (numbers.drop_nulls().sort().diff() == 1).sum() > _MOSTLY * (numbers.count() - 1)
    return counts and any((site.is_in(numbers.implode()) & (site != numbers)).any() for site in sites)


def _whole(column: pl.Series) -> pl.Series:
    return as_text(column).str.strip_chars().cast(pl.Int64, strict=False)
