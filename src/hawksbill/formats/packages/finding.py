"""Telling what a zip, a folder or a list of paths holds."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from hawksbill.errors import InputError
from hawksbill.formats import photos
from hawksbill.formats.packages import DATAPACKAGE, META_XML, camtrap, darwin_core
from hawksbill.formats.packages.bundle import Bundle, Part
from hawksbill.formats.packages.members import Members, open_members
from hawksbill.formats.packages.package import phrases
from hawksbill.formats.packages.pictures import photos_of
from hawksbill.formats.photos.source import Photos
from hawksbill.formats.photos.table import Photo
from hawksbill.formats.source import Source
from hawksbill.formats.tables import files
from hawksbill.formats.tables.delimited import DelimitedTable
from hawksbill.formats.tables.header import names_axes

type Adapter = Callable[..., Source]  # from a path; those that `_part` reaches take any InputFile
type AdapterFor = Callable[[Path], Adapter | None]

_SHAPEFILE_PARTS = (".shx", ".dbf", ".prj", ".cpg")


def open_package(path: Path, adapter_for: AdapterFor) -> Source:
    """A zip or a folder. `adapter_for` knows the formats of single files."""
    members = open_members(path)
    if name := members.find(META_XML):
        return darwin_core.DarwinCoreArchive(members, name)
    if (name := members.find(DATAPACKAGE)) and (descriptor := camtrap.read_descriptor(members, name)):
        return camtrap.CamtrapPackage(members, descriptor)
    shapefiles = [Path(name) for name in members.names if name.lower().endswith(".shp")]
    if members.zipped and shapefiles and (adapter := adapter_for(shapefiles[0])):
        return adapter(path)

    parts = [part for name in members.names if (part := _part(members, name, adapter_for))]
    pictures = {name: name for name in members.names if files.has_suffix(Path(name), photos.SUFFIXES)}
    if not parts and any(name.endswith(".gdbtable") for name in members.names):
        raise InputError(f"{path} is a file geodatabase, which is not read. Export it as a GeoPackage.")
    if not parts and not pictures:
        raise InputError(f"{path} holds no table, GIS file or photo. Name the files themselves.")
    if not parts and not members.zipped:
        return Photos(path)
    used = {*pictures, *(part.name for part in parts)}
    used.update(shp.with_suffix(suffix).as_posix() for shp in shapefiles for suffix in _SHAPEFILE_PARTS)
    left_out = phrases(name for name in members.names if name not in used)
    return Bundle(parts, photos=photos_of(members, pictures), zipped=members.zipped, left_out=left_out)


def open_described(path: Path) -> Source:
    """The package around a meta.xml or a datapackage.json."""
    members = open_members(path.parent)
    if path.name.lower() == META_XML:
        return darwin_core.DarwinCoreArchive(members, path.name)
    if descriptor := camtrap.read_descriptor(members, path.name):
        return camtrap.CamtrapPackage(members, descriptor)
    raise InputError(f"{path} does not describe a Camtrap DP. Name its folder, or its tables.")


def open_several(paths: Sequence[Path], open_one: Callable[[Path], Source]) -> Source:
    if len({path.resolve() for path in paths}) < len(paths):
        raise InputError("A file is named twice. Name each input once.")
    parts, pictures = [], []
    for path in paths:
        if path.is_file() and files.has_suffix(path, photos.SUFFIXES):
            alike = sum(other.name == path.name for other in paths) > 1  # the name decides the pseudonym
            pictures.append(Photo(path.as_posix() if alike else path.name, partial(_read, path), path))
            continue
        source, place = open_one(path), path.resolve()
        if path.name.lower() in (META_XML, DATAPACKAGE):
            path = place.parent
        parts.append(Part("photos" if isinstance(source, Photos) else path.name or place.name, source))
    return Bundle(parts, photos=pictures, zipped=False)


def _read(path: Path) -> bytes:
    with files.reading(str(path)):
        return path.read_bytes()


def _part(members: Members, name: str, adapter_for: AdapterFor) -> Part | None:
    """None for a photo, and for a member that is not understood."""
    path = Path(name)
    is_gzip = path.suffix.lower() == ".gz"
    if files.has_suffix(path, (*photos.SUFFIXES, ".json")) or path.name.startswith((".", "~$")):
        return None
    if is_gzip and members.zipped:
        return None
    if files.has_suffix(path, files.DELIMITED) and not is_gzip:
        table = _text_table(members, name)
        return Part(name, table) if table else None
    adapter = adapter_for(path)
    return Part(name, adapter(members.file(name))) if adapter else None


def _text_table(members: Members, name: str) -> DelimitedTable | None:
    """A .txt file is more often prose, whose first line must not be published as a header."""
    opening = partial(DelimitedTable, members.label(name), members.opener(name))
    if not name.lower().endswith(".txt"):
        return opening()
    try:
        table = opening()
    except InputError:
        table = None
    if table and (names_axes(table.columns) or table.layout.dialect.separator != ","):
        return table
    members.verify(name)
    return None
