"""Made-up tables for the benchmarks."""

import numpy as np
import polars as pl

SPECIES = ["Eretmochelys imbricata", "Chelonia mydas", "Caretta caretta", "Dermochelys coriacea"]


def sightings(rows, *, seed=0):
    """A field table: ids, taxon, time, scattered points, a count, a measurement, a place and a remark."""
    rng = np.random.default_rng(seed)

    def pick(values):
        return pl.Series(values).gather(rng.integers(0, len(values), rows))

    seconds = pl.Series(rng.integers(1_400_000_000, 1_750_000_000, rows))
    return pl.DataFrame(
        {
            "record_id": "R" + pl.int_range(seed * rows, (seed + 1) * rows, eager=True).cast(pl.String),
            "species": pick(SPECIES),
            "timestamp": pl.from_epoch(seconds).dt.strftime("%Y-%m-%dT%H:%M:%S"),
            "latitude": rng.uniform(-10, 10, rows).round(6),
            "longitude": rng.uniform(95, 125, rows).round(6),
            "animal_id": pick([f"T{number}" for number in range(5000)]),
            "count": rng.integers(1, 12, rows),
            "mass_kg": rng.normal(60, 9, rows).round(1),
            "locality": pick([f"Survey beach {number}" for number in range(300)]),
            "remarks": pick(["seen from the boat", "tracks only, near the tree line", None]),
        }
    )
