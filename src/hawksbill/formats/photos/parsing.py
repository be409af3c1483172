"""Reading a photo's bytes without trusting the sizes that it states."""

from bisect import bisect_left

DAMAGED = "is damaged or cut short (copy or export it again)"


class Unfit(Exception):
    """Why a photo cannot be published, as a phrase that follows its name."""


def cut(data: bytes, start: int, size: int) -> bytes:
    if size < 0 or start + size > len(data):
        raise Unfit(DAMAGED)
    return data[start : start + size]


class Cursor:
    """Reads big-endian fields in turn."""

    def __init__(self, data: bytes, at: int = 0) -> None:
        self._data, self._at = data, at

    @property
    def left(self) -> int:
        return len(self._data) - self._at

    def take(self, size: int) -> bytes:
        self._at += size
        return cut(self._data, self._at - size, size)

    def number(self, size: int) -> int:
        return int.from_bytes(self.take(size))


class Budget:
    """Cuts the pieces that a photo points to. Pieces that overlap could otherwise fill the memory."""

    def __init__(self, data: bytes) -> None:
        self._left = 4 * len(data)
        self._spans: list[tuple[int, int]] = []
        self._forbidden: list[int] = []

    def cut(self, data: bytes, start: int, size: int) -> bytes:
        self._left -= max(size, 1)
        if self._left < 0:
            raise Unfit(DAMAGED)
        self._spans.append((start, start + size))
        return cut(data, start, size)

    def forbid(self, start: int) -> None:
        """Say where some metadata starts."""
        self._forbidden.append(start)

    def check_overlaps(self) -> None:
        """A piece whose size is overstated would carry the metadata after it into the copy."""
        marks = sorted(self._forbidden)
        if any(bisect_left(marks, start) < bisect_left(marks, end) for start, end in self._spans):
            raise Unfit(DAMAGED)
