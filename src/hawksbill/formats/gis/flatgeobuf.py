"""FlatGeobuf."""

import io
from collections.abc import Sequence
from pathlib import Path

from hawksbill.formats.gis import gdal
from hawksbill.formats.gis.layers import Contents, Points, damaged, read_bytes
from hawksbill.formats.held import InputFile
from hawksbill.store.staging import Staging

KIND = "FlatGeobuf"


def read(path: InputFile) -> Contents:
    data = read_bytes(path)
    if not data.startswith(b"fgb\3fgb") or 0 not in data[:12]:
        raise damaged(path.name, KIND)
    layer = gdal.read_layer(path.name, data, kind=KIND)
    if gdal.count_features(path.name, data, kind=KIND) > len(layer.shapes):
        raise damaged(path.name, KIND)
    return Contents([layer])


def write(layers: Sequence[Points], path: Path, staging: Staging) -> None:
    (points,), draft = layers, io.BytesIO()
    # An index would reorder the rows, and has no room for one without a position.
    gdal.write_layer(points, gdal.arrow_table(points), draft, driver="FlatGeobuf", SPATIAL_INDEX="NO")
    staging.create(path).write(draft.getbuffer())
