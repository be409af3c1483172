"""Related files, published side by side: each in its own format, under its own name."""

import re
from collections.abc import Collection, Iterable, Sequence
from pathlib import PurePath
from typing import NamedTuple

from hawksbill.formats.packages.credit import DOWNLOAD_KEY, look_located
from hawksbill.formats.packages.members import Writer
from hawksbill.formats.packages.package import Package, unused_name
from hawksbill.formats.packages.pictures import write_photos
from hawksbill.formats.packages.redaction import CUT, Redactor
from hawksbill.formats.packages.relations import relate
from hawksbill.formats.photos.table import Photo, PhotoTable
from hawksbill.formats.source import Published, Source
from hawksbill.formats.tables import files
from hawksbill.formats.tables.delimited import DelimitedTable
from hawksbill.store.staging import Staging

_PHOTOS = "photos"


class Part(NamedTuple):
    name: str
    content: Source | DelimitedTable
    """A table that stands alone is streamed straight into its member."""


class Bundle(Package):
    def __init__(
        self, parts: Sequence[Part], *, photos: Sequence[Photo], zipped: bool, left_out: Iterable[str] = ()
    ) -> None:
        super().__init__(zipped=zipped)
        self._parts, self._left_out = parts, list(left_out)
        self._photos = PhotoTable(_PHOTOS, photos) if photos else None
        contents = [part.content for part in parts]
        self.tables = [
            table for each in contents for table in (each.tables if isinstance(each, Source) else [each])
        ]
        packaged = {table for each in contents if isinstance(each, Package) for table in each.tables}
        relate(
            [table for table in self.tables if table not in packaged and not isinstance(table, PhotoTable)]
        )
        if self._photos:
            self.tables.append(self._photos)
        names: list[str] = []
        for table in self.tables:
            table.name, table.needs_position = unused_name(table.name, "", names), False
            names.append(table.name)

    def withhold_names(self, place_names: Collection[str]) -> None:
        super().withhold_names(place_names)
        for part in self._parts:
            if isinstance(part.content, Package):
                part.content.withhold_names(place_names)

    def omitted(self) -> list[str]:
        said = [*self._left_out, *(self._photos.left_out if self._photos else ())]
        for name, content in self._parts:
            if isinstance(content, Source):
                said += (f"in {name}, {phrase}" for phrase in content.left_out)
            elif content.layout.title_rows:
                said.append(f"in {name}, the rows above the header")
        return said

    def fill(self, published: Published, writer: Writer) -> None:
        names = []
        if self._photos:
            write_photos(self._photos, published[self._photos], writer, folder=_PHOTOS)
            names.append(_PHOTOS)
        for name, content in self._parts:
            names.append(_output_name(name, names, self.redactor if self.zipped else Redactor()))
            if isinstance(content, DelimitedTable):
                with writer.create(names[-1]) as stream:
                    content.write_to(stream, published[content])
            elif own := {table: published[table] for table in content.tables if table in published}:
                with writer.folder() as folder, Staging() as staging:
                    content.write(own, folder / names[-1], staging)


def _output_name(name: str, taken: Sequence[str], redactor: Redactor) -> str:
    """The file's own name, without its folders or anything that tells the place or leads to the records."""
    base = PurePath(name).name
    suffix = found[0] if (found := re.search(r"(?i)\.[a-z]\w{1,9}(\.gz)?$", base)) else ""
    stem = base.removesuffix(suffix)
    located = look_located([stem, stem.replace("_", " ")]).any()
    if located or DOWNLOAD_KEY.search(stem):
        stem = "records"
    stem = redactor.redacted(stem).replace(CUT, "withheld")  # brackets are wildcards to many readers
    return unused_name(stem, ".xlsx" if suffix.lower() in files.WORKBOOKS else suffix, taken)
