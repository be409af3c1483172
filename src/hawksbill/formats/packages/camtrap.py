"""Camera Trap Data Packages (Camtrap DP 1)."""

import json
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

import polars as pl

from hawksbill.errors import InputError
from hawksbill.formats import photos
from hawksbill.formats.cells import as_text
from hawksbill.formats.packages import DATAPACKAGE
from hawksbill.formats.packages.camtrap_metadata import Json, objects, rebuilt_descriptor, rebuilt_resource
from hawksbill.formats.packages.camtrap_tables import COLUMNS, OWN_UNCERTAINTY, REQUIRED, fitted
from hawksbill.formats.packages.extent import Extent
from hawksbill.formats.packages.members import Members, Writer, leaves
from hawksbill.formats.packages.package import Package, phrases, write_text
from hawksbill.formats.packages.pictures import photos_of, write_photos
from hawksbill.formats.photos.table import FILE_ID, PhotoTable
from hawksbill.formats.source import Join, Published, Table
from hawksbill.formats.tables import files
from hawksbill.formats.tables.delimited import DelimitedTable
from hawksbill.formats.tables.dialect import Dialect


def read_descriptor(members: Members, name: str) -> Json | None:
    """None if it describes some other kind of data package."""
    problem = "is not a JSON object in UTF-8, or nests too deeply"
    try:
        descriptor = json.loads(members.read(name))
        json.dumps(descriptor, ensure_ascii=False).encode()  # half of a surrogate pair is not text
    except json.JSONDecodeError as error:
        descriptor, problem = None, f"is not valid JSON at line {error.lineno}"
    except ValueError, RecursionError:
        descriptor = None
    if not isinstance(descriptor, dict):
        raise InputError(f"{members.label(name)} {problem}. Mend it.")
    named = {str(resource.get("name")) for resource in objects(descriptor.get("resources"))}
    return descriptor if named >= set(COLUMNS) else None


class CamtrapPackage(Package):
    def __init__(self, members: Members, descriptor: Json) -> None:
        super().__init__(zipped=members.zipped)
        self._members, self._descriptor = members, descriptor
        self._resources = {str(each.get("name")): each for each in objects(descriptor["resources"])}
        self._used = {members.find(DATAPACKAGE)}
        self._tables = {name: self._open(name) for name in COLUMNS}
        deployments, media, observations = self._tables.values()
        deployments.declared_position = ("latitude", "longitude")
        media.declared_ids = [name for name in ("mediaID", "filePath", "fileName") if name in media.columns]
        media.joins = observations.joins = [Join("deploymentID", deployments, "deploymentID")]
        self._private: set[str] = set()
        self._photos = self._open_photos(media)
        self.tables = [*self._tables.values(), *filter(None, [self._photos])]

    def omitted(self) -> list[str]:
        rest = (name for name in self._members.names if name not in self._used and name not in self._private)
        return [
            f"the descriptions, addresses and links in {DATAPACKAGE}",
            *(
                f"the resource {name}, which is not Camtrap DP's"
                for name in self._resources
                if name not in COLUMNS
            ),
            *(self._photos.left_out if self._photos else ()),
            *phrases(sorted(self._private), "which filePublic marks as private"),
            *phrases(rest),
        ]

    def _open(self, resource: str) -> Table:
        path = self._resources[resource].get("path")
        name = self._members.find(path) if isinstance(path, str) and not leaves(path) else None
        if not name:
            raise InputError(
                f"{self._members.label(DATAPACKAGE)}: the path of {resource} must name one file inside the package."
            )
        self._used.add(name)
        table = DelimitedTable(self._members.label(name), self._members.opener(name))
        if absent := [column for column in REQUIRED[resource] if column not in table.columns]:
            raise InputError(f"{table.name} has no column {absent[0]!r}, which Camtrap DP 1 requires.")
        return table

    def _open_photos(self, media: Table) -> PhotoTable | None:
        """The photos that are in the package, each under its filePath."""
        found = {}
        if any(files.has_suffix(Path(name), photos.SUFFIXES) for name in self._members.names):
            for batch in media.batches(
                [name for name in ("filePath", "filePublic") if name in media.columns]
            ):
                for path, *public in batch.filter(~pl.col("filePath").str.contains("://")).iter_rows():
                    if not (name := self._members.find(path)):
                        continue
                    if any((flag or "").strip().lower() in ("false", "0") for flag in public):
                        self._private.add(name)
                    elif files.has_suffix(Path(name), photos.SUFFIXES):
                        found[path.strip()] = name
        if not found:
            return None
        self._used.update(found.values())
        table = PhotoTable(self._members.label("photos"), photos_of(self._members, found))
        table.joins = [Join(FILE_ID, media, "filePath")]
        return table

    def fill(self, published: Published, writer: Writer) -> None:
        rows = {name: self._fitted(name, published) for name in COLUMNS}
        paths = (
            write_photos(self._photos, published[self._photos], writer, folder="media")
            if self._photos
            else {}
        )
        extent, seen = Extent("latitude", "longitude"), _Seen()
        rows["deployments"] = extent.watch(rows["deployments"])
        rows["media"] = (_with_files(batch, paths) for batch in rows["media"])
        resources = []
        for name, batches in rows.items():
            columns = write_text(writer, f"{name}.csv", seen.watch(batches), dialect=Dialect())
            resources.append(rebuilt_resource(name, self._resources[name].get("schema"), columns))
        descriptor = rebuilt_descriptor(
            self._descriptor,
            resources,
            box=extent.box(),
            uncertainty_m=seen.uncertainty_m,
            days=seen.days,
            taxa=seen.taxa,
            redactor=self.redactor,
        )
        writer.write(DATAPACKAGE, json.dumps(descriptor, indent=2, ensure_ascii=False).encode() + b"\n")

    def _fitted(self, name: str, published: Published) -> Iterator[pl.DataFrame]:
        table = self._tables[name]
        return (fitted(name, table.columns, batch) for batch in published[table])


class _Seen:
    """What the descriptor says of the published rows."""

    def __init__(self) -> None:
        self.uncertainty_m = 0
        self.days: set[str] = set()
        self.taxa: set[str] = set()

    def watch(self, batches: Iterable[pl.DataFrame]) -> Iterator[pl.DataFrame]:
        for batch in batches:
            if "deploymentStart" in batch and OWN_UNCERTAINTY in batch:
                self.uncertainty_m = max([self.uncertainty_m, *batch[OWN_UNCERTAINTY].drop_nulls()])
                for column in batch["deploymentStart", "deploymentEnd"]:
                    self.days.update(as_text(column).str.extract(r"^\s*(\d{4}-\d\d-\d\d)").drop_nulls())
            if "scientificName" in batch:
                self.taxa.update(as_text(batch["scientificName"]).drop_nulls().unique().str.strip_chars())
            yield batch


def _with_files(batch: pl.DataFrame, paths: Mapping[str, str]) -> pl.DataFrame:
    """Points each row at its cleaned photo. Any other pseudonym becomes a path to a file that is not public."""
    given = pl.col("filePath").str.strip_chars()
    local = given.replace_strict(paths, default=None, return_dtype=pl.String)
    nowhere = local.is_null() & ~given.str.contains("/")
    changes = {
        "filePath": pl.when(nowhere).then("media/" + given).otherwise(local.fill_null(given)),
        "fileName": local.str.strip_prefix("media/").fill_null(pl.col("fileName")),
        "filePublic": pl.when(nowhere).then(pl.lit("false")).otherwise("filePublic"),
    }
    return batch.with_columns(change.alias(name) for name, change in changes.items() if name in batch)
