"""Public regions, and the moves that keep published points in them. Nothing here knows of tables."""

from typing import Literal

type Move = Literal["best", "nearest", "optimal"]
