"""A Shapefile, as loose files or in a zip."""

import io
import struct
import zipfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from hawksbill.errors import InputError
from hawksbill.formats.gis import gdal
from hawksbill.formats.gis.layers import Contents, Layer, Points, damaged, read_bytes
from hawksbill.formats.packages.members import open_members, write_members
from hawksbill.formats.packages.package import phrases
from hawksbill.formats.tables.files import reading
from hawksbill.formats.tables.text import detect_encoding
from hawksbill.formats.terms import UNCERTAINTY
from hawksbill.store.staging import Staging

KIND = "a Shapefile"
SHORT_UNCERTAINTY = "uncert_m"  # a name has at most 10 characters

_PARTS = (".shp", ".shx", ".dbf", ".prj", ".cpg")
_EXTRAS = (".qix", ".sbn", ".sbx", ".qpj", ".qmd", ".shp.xml")
_SIGNATURE = b"\0\0\x27\x0a"
_CODE_PAGE_AT = 29  # in the header of a .dbf
_NO_CODE_PAGE = (b"", b"OEM", b"SYSTEM")  # the last two mean that of the computer that saved it
_MAX_PART_BYTES = 1 << 32


def read(path: Path) -> Contents:
    if path.suffix.lower() == ".zip":
        return _read_zip(path)
    with reading(str(path)):
        # Of names that differ only in case, the one spelt as the .shp is comes last, and wins.
        files = sorted(path.parent.iterdir(), key=lambda file: file.stem == path.stem)
        beside = {file.name.lower(): file for file in files}
    found = {suffix: beside.get(f"{path.stem}{suffix}".lower()) for suffix in _PARTS} | {".shp": path}
    layer = _layer(path.name, {suffix: read_bytes(file) for suffix, file in found.items() if file})
    extras = any(f"{path.stem}{suffix}".lower() in beside for suffix in _EXTRAS)
    return Contents([layer], ["the index and metadata files beside it"] if extras else [])


def _read_zip(path: Path) -> Contents:
    members, layers, used = open_members(path), [], set[str]()
    stems = [name[:-4] for name in members.names if name.lower().endswith(".shp")]
    for number, stem in enumerate(stems, 1):
        found = {suffix: name for suffix in _PARTS if (name := members.find(stem + suffix))}
        parts = {suffix: members.read(name, max_bytes=_MAX_PART_BYTES) for suffix, name in found.items()}
        layers.append(_layer(f"{path.name}, layer {number}" if len(stems) > 1 else path.name, parts))
        used.update(found.values())
    others = (name for name in members.names if name not in used)
    return Contents(layers, phrases(others, "which is not needed to read the Shapefile"))


def _layer(name: str, parts: dict[str, bytes]) -> Layer:
    for suffix in _PARTS[:3]:
        if suffix not in parts:
            raise InputError(f"{name} has no {suffix} file beside it. Copy all of the Shapefile's files.")
    if not _is_whole(parts):
        raise damaged(name, KIND)
    page = parts.pop(".cpg", b"").strip().upper().removeprefix(b"ANSI ")
    if page not in _NO_CODE_PAGE:
        parts[".cpg"] = page
    elif not parts[".dbf"][_CODE_PAGE_AT]:
        cells = parts[".dbf"][int.from_bytes(parts[".dbf"][8:10], "little") :].translate(None, b"\0\x1a")
        parts[".cpg"] = detect_encoding(name, lambda: io.BytesIO(cells)).codec.upper().encode()
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for suffix, data in parts.items():
            archive.writestr(f"layer{suffix}", data)
    layer = gdal.read_layer(name, packed.getvalue(), kind=KIND)
    if UNCERTAINTY not in layer.attributes.columns:
        layer.attributes = layer.attributes.rename({SHORT_UNCERTAINTY: UNCERTAINTY}, strict=False)
    return layer


def _is_whole(parts: dict[str, bytes]) -> bool:
    """GDAL reads what is left of a short file without complaint."""
    for data in (parts[".shp"], parts[".shx"]):
        if not data.startswith(_SIGNATURE) or len(data) < max(100, 2 * int.from_bytes(data[24:28])):
            return False
    rows, header_bytes, row_bytes = struct.unpack_from("<IHH", parts[".dbf"].ljust(12, b"\xff"), 4)
    shapes = (2 * int.from_bytes(parts[".shx"][24:28]) - 100) // 8
    return bool(rows == shapes and len(parts[".dbf"]) >= max(32, header_bytes + rows * row_bytes))


def write(layers: Sequence[Points], path: Path, staging: Staging) -> None:
    if path.suffix.lower() == ".zip":
        with write_members(path, staging, zipped=True) as archive:
            for points in layers:
                for suffix, data in _written(points):
                    archive.write(points.name + suffix, data)
        return
    (points,) = layers
    parts = dict(_written(points))
    for stale in (path.with_suffix(suffix) for suffix in (*_PARTS, *_EXTRAS) if suffix not in parts):
        if stale.exists():
            raise InputError(
                f"{stale} would be taken for part of the output. Remove it, or choose another name."
            )
    for suffix, data in parts.items():
        staging.create(path if suffix == ".shp" else path.with_suffix(suffix)).write(data)


def _written(points: Points) -> Iterator[tuple[str, bytes]]:
    table = gdal.arrow_table(points)
    table = table.rename_columns([SHORT_UNCERTAINTY if n == UNCERTAINTY else n for n in table.column_names])
    with gdal.scratch() as folder:
        options = {"ENCODING": "UTF-8", "DBF_DATE_LAST_UPDATE": gdal.FIXED_DATE}
        gdal.write_layer(points, table, folder / "draft.shp", driver="ESRI Shapefile", **options)
        for suffix in _PARTS:
            if (part := folder / f"draft{suffix}").exists():
                yield suffix, part.read_bytes()
