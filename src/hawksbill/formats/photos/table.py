"""Photos as a table with a row each, and their cleaned copies made from the published rows."""

import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path, PurePath
from typing import Any, NamedTuple

import polars as pl

from hawksbill.core.threads import in_threads
from hawksbill.formats.photos import exif, jpeg, tags
from hawksbill.formats.photos.bare import bare
from hawksbill.formats.photos.exiftool import ExifTool, ExifTools, Tags
from hawksbill.formats.photos.parsing import Unfit
from hawksbill.formats.source import Table
from hawksbill.formats.terms import UNCERTAINTY

FILE_ID = "photoID"
LARGEST_BYTES = 1_000_000_000
_HANDLE = "\0photo"
_SCHEMA = pl.Schema(
    {_HANDLE: pl.Int64(), FILE_ID: pl.String()}
    | dict.fromkeys([tags.LAT, tags.LON, UNCERTAINTY], pl.Float64())
    | dict.fromkeys([tags.TIME, tags.PLACE, *tags.TEXTS], pl.String())
)


class Photo(NamedTuple):
    name: str
    """Its path within the folder or package. The suffix must match the format."""
    read: Callable[[], bytes]
    path: Path | None = None
    """Where it is an ordinary file."""

    @property
    def suffix(self) -> str:
        return PurePath(self.name).suffix.lower()


class Cleaned(NamedTuple):
    photo: Photo
    file_id: str | None
    """The published form of the photo's name: its pseudonym, unless the user kept or dropped it."""
    data: bytes


class _Facts(NamedTuple):
    row: dict[str, Any]
    looks: Tags


type _Task[T] = tuple[Photo, Callable[[ExifTool], T]]


class PhotoTable(Table):
    """Reads every photo at once. One that cannot be published gets no row, and is listed in `unfit`."""

    declared_position = (tags.LAT, tags.LON)
    declared_ids = (FILE_ID,)
    needs_position = False
    handle = _HANDLE

    def __init__(self, name: str, photos: Iterable[Photo]) -> None:
        self.name, self.columns = name, list(_SCHEMA)
        self.unfit: dict[str, str] = {}
        """Names, each with a phrase that says why. `cleaned` can add more."""
        self.photos: list[Photo] = []
        self._looks: list[Tags] = []
        self._rows: list[dict[str, Any]] = []
        self._exiftools = ExifTools()
        for photo, found in self._each((photo, partial(_facts, photo)) for photo in photos):
            file_id = photo.name.encode("utf-8", "backslashreplace").decode()
            self._rows.append({_HANDLE: len(self.photos), FILE_ID: file_id, **found.row})
            self._looks.append(found.looks)
            self.photos.append(photo)

    @property
    def left_out(self) -> list[str]:
        return [f"{name}, which {reason}" for name, reason in self.unfit.items()]

    def batches(self, columns: Sequence[str] | None = None) -> Iterator[pl.DataFrame]:
        yield pl.DataFrame(self._rows, _SCHEMA)[list(columns or self.columns)]

    def expected_rows(self) -> int:
        return len(self._rows)

    def cleaned(self, published: Iterable[pl.DataFrame]) -> Iterator[Cleaned]:
        """A verified copy for each published row. Without the coordinate columns, it gets no geotag."""
        with tempfile.TemporaryDirectory() as folder:  # a kill can leave it, so it only ever has bare copies
            rows = (row for batch in published for row in batch.iter_rows(named=True))
            tasks = ((self.photos[row[_HANDLE]], partial(self._clean, row, Path(folder))) for row in rows)
            yield from (cleaned for _, cleaned in self._each(tasks))

    def _each[T](self, tasks: Iterable[_Task[T]]) -> Iterator[tuple[Photo, T]]:
        """The results for the photos that are fit, in order. They are worked out side by side."""

        def attempt(task: _Task[T]) -> tuple[Photo, T | Unfit]:
            photo, work = task
            with self._exiftools.borrow() as exiftool:
                try:
                    return photo, work(exiftool)
                except Unfit as reason:
                    return photo, reason

        for photo, result in in_threads(attempt, tasks):
            if isinstance(result, Unfit):
                self.unfit[photo.name] = str(result)
            else:
                yield photo, result

    def _clean(self, row: dict[str, Any], folder: Path, exiftool: ExifTool) -> Cleaned:
        number = row[_HANDLE]
        photo, own = self.photos[number], self._rows[number]
        changed = [name for name in tags.TEXTS if row.get(name) != own[name]]  # a pseudonym is no credit
        wanted = self._looks[number] | tags.tags_of(row | dict.fromkeys(changed))
        data, draft = bare(photo.read(), name=photo.name), folder / f"{number}{photo.suffix}"
        if jpeg.is_one(data):
            draft.write_bytes(jpeg.with_exif(data, exif.block(wanted)) if wanted else data)
        else:
            draft.write_bytes(data)
            if wanted:
                exiftool.write(draft, wanted)
        data = draft.read_bytes()
        found = exiftool.read(data, tags.CHECK_OPTIONS, path=draft)
        draft.unlink()
        tags.verify(found, wanted)
        return Cleaned(photo, row.get(FILE_ID), data)


def _facts(photo: Photo, exiftool: ExifTool) -> _Facts:
    data = photo.read()
    bare(data, name=photo.name)
    found = exiftool.read(data, tags.READ_OPTIONS, path=photo.path)
    return _Facts(tags.row_of(found), tags.looks_of(found))
