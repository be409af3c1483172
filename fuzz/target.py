from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

SECRET = "2.316123"
"""The true latitude in every seed."""

STRETCH = "\x01"
"""In a document, the byte after this one stands for a long run of itself, which shows up slow patterns."""


class Target(NamedTuple):
    check: Callable[[bytes], None]
    """It may raise only Hawksbill's own errors."""
    seeds: Callable[[], Iterable[bytes]]
    words: Sequence[str] = ()
    """What to put in place of a token, if the input is text."""
