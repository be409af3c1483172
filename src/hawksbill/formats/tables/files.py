"""File names, gzip, and failures to read."""

import gzip
import os
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import IO, cast

from hawksbill.errors import InputError

type Opener = Callable[[], IO[bytes]]
"""Opens the same bytes from their start, each time that it is called."""

DELIMITED = (".csv", ".tsv", ".txt", ".tab", ".csv.gz", ".tsv.gz", ".txt.gz", ".tab.gz")
JSON_LINES = (".jsonl", ".ndjson", ".jsonl.gz", ".ndjson.gz")
PARQUET = (".parquet", ".pq")
WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
_GZIP = b"\x1f\x8b"


def has_suffix(path: Path, suffixes: Sequence[str]) -> bool:
    return path.name.lower().endswith(tuple(suffixes))


def check_suffix(path: Path, suffixes: Sequence[str], *, kind: str) -> None:
    """Refuse an output name that promises anything but this kind. A name with no suffix promises nothing."""
    if path.suffix and not has_suffix(path, suffixes):
        raise InputError(
            f"The output is {kind}, as the input is, so it cannot be named {path.name}. "
            f"End its name in one of: {', '.join(suffixes)}."
        )


def open_bytes(path: Path) -> IO[bytes]:
    """The file's bytes, unpacked if they are gzipped."""
    with path.open("rb") as file:
        packed = file.read(2) == _GZIP
    return cast(IO[bytes], gzip.open(path)) if packed else path.open("rb")


def unpacked_size(path: Path) -> int:
    """About how many bytes `open_bytes` gives. gzip records the size only up to 4 GB."""
    with reading(path.name), path.open("rb") as file:
        packed, size = file.read(2) == _GZIP, file.seek(0, os.SEEK_END)
        file.seek(max(size - 4, 0))
        return max(size, int.from_bytes(file.read(), "little")) if packed else size


def packing(file: IO[bytes], path: Path) -> AbstractContextManager[IO[bytes]]:
    """Writes to the file, through gzip if the name ends in .gz. The gzip header has no name or time."""
    if not has_suffix(path, [".gz"]):
        return nullcontext(file)
    return cast(IO[bytes], gzip.GzipFile(filename="", mode="wb", fileobj=file, mtime=0, compresslevel=4))


@contextmanager
def reading(name: str) -> Iterator[None]:
    """Rewords the failures of reading and unpacking bytes."""
    try:
        yield
    except EOFError, zlib.error, gzip.BadGzipFile:
        raise InputError(f"{name} is damaged or cut short. Copy or export it again.") from None
    except OSError as error:
        raise InputError(f"{name} cannot be read: {error.strerror or 'the system refused'}.") from None
