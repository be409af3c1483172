"""The owner's private table from pseudonyms back to the ids that they stand for."""

from threading import Lock

import polars as pl

from hawksbill.formats.cells import as_text
from hawksbill.release.pseudonyms import SHAPE


class Crosswalk:
    def __init__(self) -> None:
        self._parts = [
            pl.DataFrame(schema=dict.fromkeys(["table", "column", "pseudonym", "private_id"], pl.String))
        ]
        self._lock = Lock()

    def add(self, table: str, ids: pl.Series, pseudonyms: pl.Series) -> None:
        pairs = pl.DataFrame({"pseudonym": pseudonyms, "private_id": as_text(ids).str.strip_chars()})
        pairs = pairs.filter(pl.col("pseudonym").str.contains(SHAPE)).unique()
        with self._lock:
            self._parts.append(
                pairs.select(pl.lit(table).alias("table"), pl.lit(ids.name).alias("column"), pl.all())
            )

    def rows(self) -> pl.DataFrame:
        return pl.concat(self._parts).unique().sort(pl.all())
