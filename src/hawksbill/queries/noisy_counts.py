"""Discrete Laplace noise for counts, drawn and accounted for by OpenDP."""

import math

import numpy as np
import polars as pl

from hawksbill.errors import require
from hawksbill.queries.question import Question

COVERAGE = 0.95


class CountNoise:
    """It is set up from the question alone, and never looks at the data to do so."""

    def __init__(self, question: Question) -> None:
        # OpenDP's prelude takes seconds to import.
        mod, domains, metrics, measurements = (
            require(f"opendp.{name}", extra="count") for name in ("mod", "domains", "metrics", "measurements")
        )
        mod.enable_features("contrib")
        whole = domains.atom_domain(T="i64")
        total = question.max_cells * question.max_sightings
        self.scale = float(total / question.level) * (1 + 1e-12)  # so that rounding never passes the level
        self.threshold: int | None = None
        self.delta = 0.0
        if question.has_public_rows:
            space = domains.vector_domain(whole), metrics.l1_distance(T="i64")
            self._measure = measurements.make_laplace(*space, scale=self.scale)
            self.level: float = self._measure.map(total)
            return
        space = domains.map_domain(whole, whole), metrics.l01inf_distance(metrics.absolute_distance(T="i64"))
        # The chance that any of a lone individual's groups gets noise of `spare` or more is at most δ.
        tail = question.delta / question.max_cells * (1 + math.exp(-1 / self.scale))
        spare = math.ceil(-self.scale * math.log(tail))
        self.threshold = question.max_sightings + spare
        most_hidden = self.threshold - 1
        self._measure = measurements.make_laplace_threshold(*space, scale=self.scale, threshold=most_hidden)
        self.level, claimed = self._measure.map((question.max_cells, total, question.max_sightings))
        self.delta = max(question.delta, claimed)

    @property
    def margin(self) -> int:
        """The noise is at most this, either way, with probability `COVERAGE`."""
        beyond = (1 - COVERAGE) * (1 + math.exp(-1 / self.scale)) / 2
        return max(0, math.ceil(-self.scale * math.log(beyond)) - 1)

    def __call__(self, exact: pl.DataFrame) -> pl.DataFrame:
        """The rows that may be shown, in an order that says nothing, with noisy counts and their ranges."""
        counts = exact["count"].to_list()
        if self.threshold is None:
            noisy = dict(enumerate(self._measure(counts)))
        else:
            noisy = self._measure(dict(enumerate(counts))) if counts else {}
        groups = exact.drop("count")[np.fromiter(noisy, np.int64)]
        count = pl.Series(list(noisy.values()), dtype=pl.Int64)
        ranges = {"count": count, "count_low": count - self.margin, "count_high": count + self.margin}
        return groups.with_columns(**{name: n.clip(0) for name, n in ranges.items()}).sort(groups.columns)
