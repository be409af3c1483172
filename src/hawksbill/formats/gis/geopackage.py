"""GeoPackage. GDAL sees a copy in memory that has only plain tables, since a view is a program."""

import shutil
import sqlite3
from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from hawksbill.errors import InputError
from hawksbill.formats.gis import gdal
from hawksbill.formats.gis.layers import Contents, Points, counted, damaged
from hawksbill.formats.held import HeldFile, InputFile, size_of
from hawksbill.formats.tables.files import reading
from hawksbill.store.staging import Staging

KIND = "a GeoPackage"
MAX_BYTES = 2_000_000_000  # what SQLite can hold in memory

_APPLICATION_ID, _VERSION = 0x47504B47, 10400  # "GPKG" 1.4, by which GDAL knows it without a file name
_PLAIN = "type = 'table' AND rootpage > 0"


def read(path: InputFile) -> Contents:
    with reading(str(path)):
        if size_of(path) > MAX_BYTES:
            raise InputError(
                f"{path.name} is over {MAX_BYTES // 10**9} GB. Export only the layers of points."
            )
    try:
        data, names, others = _plain_copy(path)
    except sqlite3.Error:
        raise damaged(path.name, KIND) from None
    layers = []
    for number, name in enumerate(names, 1):
        label = f"{path.name}, layer {number}" if len(names) > 1 else path.name
        layers.append(gdal.read_layer(label, data, kind=KIND, layer=name))
    return Contents(
        layers, counted(Counter({"layer of another kind (views, rasters, plain tables)": others}))
    )


def _database(path: InputFile) -> bytes:
    if isinstance(path, HeldFile):
        return path.read_bytes()
    # A program that has the file open keeps its latest edits beside it. Otherwise nothing is put there.
    in_use = path.with_name(f"{path.name}-wal").exists()
    address = f"{path.resolve().as_uri()}?{'mode=ro' if in_use else 'immutable=1'}"
    with closing(sqlite3.connect(address, uri=True)) as given:
        return given.serialize()


def _plain_copy(path: InputFile) -> tuple[bytes, list[str], int]:
    """The database, the names of its feature tables, and how many other layers it had."""
    data = bytearray(_database(path))
    data[18:20] = b"\1\1"  # no write-ahead log, which a database in memory cannot have
    with closing(sqlite3.connect(":memory:", isolation_level=None)) as copy:
        copy.deserialize(data)
        del data
        copy.executescript(f"""
            PRAGMA application_id = {_APPLICATION_ID};
            PRAGMA user_version = {_VERSION};
            PRAGMA writable_schema = ON;
            DELETE FROM sqlite_master WHERE type != 'index' AND NOT ({_PLAIN});
            PRAGMA writable_schema = RESET;""")
        plain = {name.lower() for (name,) in copy.execute("SELECT name FROM sqlite_master")}
        listed = copy.execute("SELECT table_name, data_type FROM gpkg_contents ORDER BY rowid").fetchall()
        names = [name for name, kind in listed if kind == "features" and str(name).lower() in plain]
        return copy.serialize(), names, len(listed) - len(names)


def write(layers: Sequence[Points], path: Path, staging: Staging) -> None:
    with gdal.scratch() as folder:
        draft = folder / "draft.gpkg"
        for points in layers:
            table = gdal.arrow_table(points)
            names = {"FID": gdal.unused_name("fid", table), "GEOMETRY_NAME": gdal.unused_name("geom", table)}
            gdal.write_layer(points, table, draft, driver="GPKG", **names)
        with draft.open("rb") as file:
            shutil.copyfileobj(file, staging.create(path), 1 << 20)
