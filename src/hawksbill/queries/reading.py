"""The points of a large table, with only the columns that a count needs."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl

from hawksbill.core.threads import read_ahead
from hawksbill.formats.locate import Layout, LocatedTable, find_position, read_points
from hawksbill.formats.locate.layout import named_column
from hawksbill.formats.opening import input_paths, open_source
from hawksbill.formats.tables import files


def read_columns(data: Any, layout: Layout, names: Sequence[str] | None, *, blank_bad: bool) -> LocatedTable:
    """Like `read_points`, but the frame need hold only these columns. None stands for all.

    Delimited text is slow to parse, so the points of one batch are read while the next is split.
    """
    paths = input_paths(data)
    if len(paths) != 1 or not paths[0].is_file() or not files.has_suffix(paths[0], files.DELIMITED):
        return read_points(data, layout, blank_bad=blank_bad)
    (table,) = open_source(data).tables
    position = find_position(table, next(table.batches()), layout)
    kept = table.columns
    if names is not None:
        kept = list(dict.fromkeys(named_column(name, table.columns, where=table.name) for name in names))
    frames, lats, lons, start = [], [], [], 0
    for batch in read_ahead(table.batches(list(dict.fromkeys([*kept, *position.sources])))):
        lat, lon, _ = position.read(batch, start, blank_bad=blank_bad)
        frames.append(batch[kept])
        lats.append(lat)
        lons.append(lon)
        start += len(batch)
    return LocatedTable(table, position, pl.concat(frames), np.concatenate(lats), np.concatenate(lons))
