"""Photos among a package's members."""

import re
from collections.abc import Iterable, Mapping
from functools import partial

import polars as pl

from hawksbill.formats.packages.members import Members, Writer
from hawksbill.formats.photos.table import LARGEST_BYTES, Photo, PhotoTable


def photos_of(members: Members, names: Mapping[str, str]) -> list[Photo]:
    """`names` gives the member for each name that a photo goes by."""
    read = partial(members.read, max_bytes=LARGEST_BYTES)
    return [Photo(name, partial(read, member), members.path_of(member)) for name, member in names.items()]


def write_photos(
    table: PhotoTable, batches: Iterable[pl.DataFrame], writer: Writer, *, folder: str
) -> dict[str, str]:
    """Write cleaned copies under their pseudonyms. Gives each one's path, by its old name and by its pseudonym."""
    paths, taken = {}, set()
    for number, (photo, file_id, data) in enumerate(table.cleaned(batches), 1):
        stem = file_id if file_id and re.fullmatch(r"[\w-]+", file_id) and file_id not in taken else number
        taken.add(file_id)
        paths[photo.name] = paths[file_id or photo.name] = f"{folder}/{stem}{photo.suffix}"
        writer.write(paths[photo.name], data)
    return paths
