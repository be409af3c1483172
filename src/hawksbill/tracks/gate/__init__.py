"""The gate between a person's fixes and their apps: `Gate` for one request, and `gate` for a table of them."""

from hawksbill.tracks.gate.keeper import Gate
from hawksbill.tracks.gate.table import gate

__all__ = ["Gate", "gate"]
