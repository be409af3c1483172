"""A zip's member, held in memory: unpacked on disk, its true locations would outlive a kill."""

import io
from pathlib import Path, PurePosixPath
from typing import IO, Literal

MAX_HELD_BYTES = 2_000_000_000


class HeldFile:
    """It reads as a `Path` does."""

    def __init__(self, label: str, data: bytes) -> None:
        self.name, self.suffix, self._data = label, PurePosixPath(label).suffix, data

    def __str__(self) -> str:
        return self.name

    def open(self, mode: Literal["rb"]) -> IO[bytes]:
        return io.BytesIO(self._data)

    def read_bytes(self) -> bytes:
        return self._data


type InputFile = Path | HeldFile


def size_of(file: InputFile) -> int:
    return file.stat().st_size if isinstance(file, Path) else len(file.read_bytes())
