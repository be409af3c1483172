"""Live fixes: JSON lines in, and protected JSON lines out."""

from hawksbill.tracks.stream.relay import stream

__all__ = ["stream"]
