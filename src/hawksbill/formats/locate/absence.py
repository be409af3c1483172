"""How tables say that a row has no position."""

import numpy as np
import polars as pl

from hawksbill.core.arrays import Floats
from hawksbill.formats.cells import as_text, is_missing
from hawksbill.formats.locate.vocabulary import VOCABULARY

_WORDS = "|".join(VOCABULARY["cells"]["missing"])
_MISSING = rf"(?i)^(?:\D*\b)?(?:{_WORDS})(?:\b\D*)?$|^\s*-?(?:999|9999|99999)(?:[.,](?:0+|9+))?\s*$"


def says_missing(cells: pl.Series) -> pl.Series:
    """Blanks, words such as `no GPS`, and numbers such as -999."""
    text = as_text(cells)
    return is_missing(text) | text.str.contains(_MISSING)


def zero_is_no_fix(sizes: Floats, *, projected: bool) -> bool:
    """Whether these other points, as unsigned (y, x), show that the table is not about the spot at 0, 0.

    It may be if one is within about 100 km, or on a grid that spans the world: with a zero, or whole numbers.
    """
    near = sizes.max(axis=1) <= (100_000 if projected else 1)
    return bool(not near.any() and np.all(sizes) and (projected or np.any(sizes % 1)))
