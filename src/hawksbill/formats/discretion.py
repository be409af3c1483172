"""Keeping cell values out of errors."""

from collections.abc import Callable
from functools import wraps

import polars as pl

from hawksbill.errors import InputError


def without_values[**P, T](job: Callable[P, T]) -> Callable[P, T]:
    """For every public function that reads tables: Polars' own errors quote cells, so none gets out."""

    @wraps(job)
    def discreet(*args: P.args, **options: P.kwargs) -> T:
        try:
            return job(*args, **options)
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
            kind = type(error).__name__
        raise InputError(f"The table could not be processed ({kind}). Check that each column holds one type.")

    return discreet
