"""One photo, or a folder of photos with its subfolders."""

import os
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from hawksbill.errors import InputError
from hawksbill.formats.photos import SUFFIXES
from hawksbill.formats.photos.bare import kind_named
from hawksbill.formats.photos.parsing import Unfit
from hawksbill.formats.photos.table import LARGEST_BYTES, Cleaned, Photo, PhotoTable
from hawksbill.formats.source import Published, Source
from hawksbill.formats.tables import files
from hawksbill.store.staging import Staging

_NOT_A_PHOTO = "is not a JPEG, TIFF, HEIC or PNG photo"


class Photos(Source):
    def __init__(self, path: Path) -> None:
        self._path, self._is_folder = path, path.is_dir()
        paths = sorted(_walk(path)) if self._is_folder else [path]
        names = [file.relative_to(path).as_posix() if self._is_folder else file.name for file in paths]
        photos = [Photo(name, partial(_read, file), file) for name, file in zip(names, paths, strict=True)]
        self._table = PhotoTable(str(path), photos)
        self.tables = [self._table]
        if not self._table.photos:
            raise self._refusal()

    @property
    def left_out(self) -> Sequence[str]:  # type: ignore[override]
        return self._table.left_out

    def check_output(self, path: Path) -> None:
        if not self._is_folder and (kind := kind_named(self._path.name)):
            files.check_suffix(path, kind.suffixes, kind=f"a {kind.name} photo")
        elif files.has_suffix(path, (*SUFFIXES, *files.DELIMITED, ".zip")):
            raise InputError(f"The output is a folder, as the input is, so it cannot be named {path.name}.")

    def write(self, published: Published, path: Path, staging: Staging) -> None:
        folder = staging.create_folder(path) if self._is_folder else None
        unfit_before, count = len(self._table.unfit), 0
        for count, cleaned in enumerate(self._table.cleaned(published.get(self._table, ())), 1):
            if folder:
                _save(cleaned, folder, number=count)
            else:
                staging.create(path).write(cleaned.data)
        if not count and len(self._table.unfit) > unfit_before:
            raise self._refusal()
        if not count and not folder:
            raise InputError(f"{self._path} is withheld, so there is nothing to write.")

    def _refusal(self) -> InputError:
        if not self._is_folder:
            return InputError(f"{self._path} {self._table.unfit[self._path.name]}.")
        first = f" It has {self.left_out[0]}." if self.left_out else ""
        return InputError(f"{self._path} holds no photo that can be published.{first}")


def _walk(folder: Path) -> Iterator[Path]:
    """Everything but the folders that can be entered. Links to folders are not followed."""
    with files.reading(str(folder)):
        paths = list(folder.iterdir())
    for path in paths:
        if path.is_dir() and not path.is_symlink() and os.access(path, os.R_OK | os.X_OK):
            yield from _walk(path)
        else:
            yield path


def _read(path: Path) -> bytes:
    try:
        if not kind_named(path.name) or not path.is_file():
            raise Unfit(_NOT_A_PHOTO)
        if path.stat().st_size > LARGEST_BYTES:
            raise Unfit("is larger than the limit of 1 GB")
        return path.read_bytes()
    except OSError as error:
        raise Unfit(f"cannot be read ({error.strerror})") from None


def _save(cleaned: Cleaned, folder: Path, *, number: int) -> None:
    """Names can say where, so a file is named by its pseudonym unless the user kept its name."""
    photo = cleaned.photo
    stem = cleaned.file_id if (cleaned.file_id or "").isidentifier() else number
    path = folder / (photo.name if cleaned.file_id == photo.name else f"{stem}{photo.suffix}")
    if path.exists():
        path = path.with_stem(f"{path.stem}-{number}")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(cleaned.data)
