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


def shapes(rows):
    """Tables of other shapes, each of about as many bytes as `rows` sightings."""
    rng = np.random.default_rng(1)
    narrow, few = sightings(rows // 10), sightings(rows // 25)
    words = np.array(
        [
            "nest",
            "tracks",
            "tide",
            "line",
            "seen",
            "near",
            "the",
            "old",
            "log",
            "at",
            "dawn",
            "under",
            "a",
            "large",
            "tree",
        ]
    )
    texts = pl.Series([" ".join(rng.choice(words, 400)) for _ in range(500)])
    spots = rng.integers(0, 50, rows)
    return {
        "wide: 160 more columns": narrow.with_columns(
            pl.Series(f"q{number}", rng.normal(50, 9, len(narrow)).round(1)) for number in range(160)
        ),
        "long text": few.with_columns(remarks=texts.gather(rng.integers(0, 500, len(few)))),
        "an individual for each row": sightings(rows).with_columns(animal_id="T" + pl.col("record_id")),
        "dense: 50 sites": sightings(rows).with_columns(
            latitude=(2 + spots / 100 + rng.normal(0, 1e-4, rows)).round(6),
            longitude=(102 + spots / 70 + rng.normal(0, 1e-4, rows)).round(6),
        ),
        "sorted by latitude": sightings(rows).sort("latitude"),
    }
