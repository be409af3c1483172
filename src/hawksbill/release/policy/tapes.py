"""Arrays that are too large for memory, in nameless temporary files that the system reclaims even after a kill."""

import weakref
from collections.abc import Iterator
from threading import Lock
from typing import Any
lazy import tempfile

import numpy as np
from numpy.typing import DTypeLike, NDArray

from hawksbill.core.arrays import Ints

type Records = NDArray[Any]

_IN_MEMORY_BYTES = 4_000_000
_SPAN = np.dtype([("start", "i8"), ("stop", "i8"), ("previous", "i8")])


class Tape:
    """A flat array that grows at its end, and is read and written in slices, from any thread."""

    def __init__(self, dtype: DTypeLike, records: Records | None = None) -> None:
        self.dtype, self._size, self._lock = np.dtype(dtype), 0, Lock()
        self._file = tempfile.SpooledTemporaryFile(_IN_MEMORY_BYTES)  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        if records is not None:
            self.append(records)

    def __reduce__(self) -> tuple[type, tuple[Any, Records]]:
        return Tape, (self.dtype, self[:])

    def __len__(self) -> int:
        return self._size

    def __getitem__(self, span: slice) -> Records:
        start, stop, _ = span.indices(self._size)
        records = np.empty(stop - start, self.dtype)
        with self._lock:
            self._file.seek(start * self.dtype.itemsize)
            self._file.readinto(records.view(np.uint8).data)
        return records

    def write(self, start: int, records: Records) -> None:
        with self._lock:
            self._file.seek(start * self.dtype.itemsize)
            self._file.write(np.ascontiguousarray(records, self.dtype).view(np.uint8).data)
            self._size = max(self._size, start + len(records))

    def append(self, records: Records) -> None:
        self.write(self._size, records)

    def blocks(self, size: int) -> Iterator[Records]:
        return (self[start : start + size] for start in range(0, self._size, size))


class Piles:
    """Records sorted into numbered piles. Memory holds only the place of the top of each."""

    def __init__(self, dtype: DTypeLike) -> None:
        self._records, self._spans = Tape(dtype), Tape(_SPAN)
        self._top: dict[int, int] = {}

    def add(self, piles: Ints, records: Records) -> None:
        """Each record to the pile of its number."""
        counts = np.bincount(piles)
        numbers = np.flatnonzero(counts).tolist()
        stops = len(self._records) + counts[numbers].cumsum()
        previous = [self._top.get(number, -1) for number in numbers]
        self._top.update((number, span) for span, number in enumerate(numbers, len(self._spans)))
        self._spans.append(records_of(_SPAN, stops - counts[numbers], stops, previous))
        order = piles.astype(np.min_scalar_type(len(counts))).argsort(kind="stable")
        self._records.append(records.take(order))

    def read(self, pile: int, size: float) -> Iterator[Records]:
        """The pile, in no order, in lots of about this size."""
        span, lot, count = self._top.get(pile, -1), [], 0
        while span >= 0:
            start, stop, span = self._spans[span : span + 1].item()
            lot.append(self._records[start:stop])
            count += stop - start
            if count >= size or span < 0:
                yield np.concatenate(lot)
                lot, count = [], 0


def records_of(dtype: np.dtype[Any], *fields: Any) -> Records:
    records = np.empty(len(fields[0]), dtype)
    for name, values in zip(dtype.names or (), fields, strict=True):
        records[name] = values
    return records
