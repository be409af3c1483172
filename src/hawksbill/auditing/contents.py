"""Every byte that goes out with a release: its files, unpacked, and those that travel beside it."""

import gzip
import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path

from hawksbill.errors import InputError
from hawksbill.formats import packages
from hawksbill.formats.tables.files import reading
from hawksbill.store.staging import statement_path

_SIDECARS = {".shp": (".dbf", ".shx", ".sbn", ".qix", ".qmd", ".shp.xml")}
_MOST_DEPTH = 4
_MOST_EXPANSION = 1000
_SMALL_BYTES = 50_000_000


def contents(path: Path) -> Iterator[tuple[str, bytes]]:
    """Each file and member as (label, bytes). Names are bytes too, and can hold a position."""
    files = sorted(_files(path))
    yield f"{path} (a file name)", "\n".join(file.name for file in files).encode(errors="replace")
    for file in files:
        with reading(str(file)):
            data = file.read_bytes()
        budget = [_SMALL_BYTES + _MOST_EXPANSION * len(data)]
        yield from _unpacked(str(path) if file == path else _discreet(str(file)), data, budget, depth=0)


def _files(path: Path) -> set[Path]:
    root = path.parent if path.name.lower() in (packages.META_XML, packages.DATAPACKAGE) else path
    found = set(root.rglob("*")) if root.is_dir() else {path}
    if path.name:
        beside = (
            *_SIDECARS.get(path.suffix.lower(), ()),
            ".xmp",
            f"{path.suffix}.xmp",
            f"{path.suffix}.aux.xml",
        )
        found |= {statement_path(path), *(path.with_name(path.stem + suffix) for suffix in beside)}
    return {file for file in found if file.is_file()}


def _unpacked(label: str, data: bytes, budget: list[int], *, depth: int) -> Iterator[tuple[str, bytes]]:
    budget[0] -= len(data)
    if budget[0] < 0 or depth > _MOST_DEPTH:
        raise InputError(f"{label} is packed too deeply or too tightly to search. Unpack it first.")
    if data.startswith(b"\x1f\x8b"):
        with reading(label):
            inner = gzip.GzipFile(fileobj=io.BytesIO(data)).read(budget[0] + 1)
        yield label, data[10:1024].partition(b"\0")[0]  # the header can name the original file
        yield from _unpacked(label, inner, budget, depth=depth + 1)
    elif data.startswith(b"PK\x03\x04"):
        for name, inner in _members(label, data, budget):
            yield from _unpacked(f"{label}{_discreet(name)}", inner, budget, depth=depth + 1)
    else:
        yield label, data


def _members(label: str, data: bytes, budget: list[int]) -> Iterator[tuple[str, bytes]]:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            said = [b"%s %s" % (entry.filename.encode(), entry.comment) for entry in archive.infolist()]
            yield " (a name or comment)", b"\n".join([b"", archive.comment, *said])
            for entry in archive.infolist():
                with archive.open(entry) as member:
                    yield f"/{entry.filename}", member.read(budget[0] + 1)
    except zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OSError, ValueError:
        raise InputError(f"{label} is damaged or encrypted, so it cannot be searched.") from None


def _discreet(name: str) -> str:
    """A name without any decimals that could be the leak itself, or control characters."""
    return re.sub(r"[0-9]+[.,][0-9]{3,}|[\x00-\x1f\x7f-\x9f]", "…", name)
