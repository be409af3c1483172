"""The keys that separate tables share, where no metadata says so."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from hawksbill.formats.cells import as_text, is_missing
from hawksbill.formats.headers import words
from hawksbill.formats.source import Join, Table

_KEY = re.compile(
    r".+ (id|identifier|uuid)"
    r"|(site|station|nest|plot|camera|deployment|transect|colony|event|trap)( (name|code|no|number))?"
)
_NO_KEY = re.compile(
    r".*\b(taxon|taxa|species|name|aphia|object|type|unit|value|concept|usage) (id|identifier|uuid)"
)
_SYNONYMS = {"individual local identifier": "animal id", "tag local identifier": "tag id"}  # Movebank's
# How the repeats of KoboToolbox, Survey123 and ODK point to their form.
_PARENT_KEYS = {
    "submission uuid": "uuid",
    "submission id": "id",
    "parent index": "index",
    "parent global id": "global id",
    "parent key": "key",
}


def relate(tables: Sequence[Table]) -> None:
    """Declare each shared key an id, and join it to the first table that lists each of its values once."""
    holders: dict[str, dict[Table, str]] = defaultdict(dict)
    for table in tables:
        for column in table.columns:
            header = " ".join(words(column))
            if _KEY.fullmatch(header) and not _NO_KEY.fullmatch(header):
                holders[_SYNONYMS.get(header, header)][table] = column
    for columns in (columns for columns in holders.values() if len(columns) > 1):
        parent = next((table for table, column in columns.items() if _is_unique(table, column)), None)
        for table, column in columns.items():
            table.declared_ids = [*table.declared_ids, column]
            if parent and parent is not table:
                table.joins = [*table.joins, Join(column, parent, columns[parent])]
    for child in tables:
        for join in _to_parents(child, tables):
            child.joins = [*child.joins, join]


def _to_parents(child: Table, tables: Sequence[Table]) -> Iterator[Join]:
    """Where several joins match a row, the last counts. An index could match in any table, so it is first."""
    keys = {column: key for column in child.columns if (key := _PARENT_KEYS.get(" ".join(words(column))))}
    for column, key in sorted(keys.items(), key=lambda item: item[1] != "index"):
        for parent in tables:
            joins = (Join(column, parent, own) for own in parent.columns if " ".join(words(own)) == key)
            yield from (join for join in joins if parent is not child and matches(child, join))


def matches(child: Table, join: Join) -> bool:
    """Whether any row finds its parent, judged by the first batches."""
    ends = ((child, join.column), (join.parent, join.parent_column))
    own, theirs = (as_text(next(table.batches([name]))[name]).str.strip_chars() for table, name in ends)
    return own.filter(~is_missing(own)).is_in(theirs.implode()).any()


def _is_unique(table: Table, column: str) -> bool:
    """Judged by the first batch."""
    ids = as_text(next(table.batches([column]))[column])
    return len(ids) > 0 and not is_missing(ids).any() and ids.n_unique() == len(ids)
