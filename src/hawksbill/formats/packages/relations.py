"""The keys that separate tables share, where no metadata says so."""

import re
from collections import defaultdict
from collections.abc import Sequence

from hawksbill.formats.cells import as_text, is_missing
from hawksbill.formats.headers import words
from hawksbill.formats.source import Join, Table

_KEY = re.compile(
    r".+ (id|identifier|uuid)"
    r"|(site|station|nest|plot|camera|deployment|transect|colony|event|trap)( (name|code|no|number))?"
)
_NO_KEY = re.compile(
    r".*\b(taxon|taxa|species|name|aphia|type|unit|value|concept|usage) (id|identifier|uuid)"
)
_SYNONYMS = {"individual local identifier": "animal id", "tag local identifier": "tag id"}  # Movebank's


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


def _is_unique(table: Table, column: str) -> bool:
    """Judged by the first batch."""
    ids = as_text(next(table.batches([column]))[column])
    return len(ids) > 0 and not is_missing(ids).any() and ids.n_unique() == len(ids)
