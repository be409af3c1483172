"""`nearby` beside a plain query of the same area, and `count` beside a plain Polars group-by."""

import os
import tempfile
from pathlib import Path

import numpy as np
import polars as pl
from samples import sightings
from timing import print_row, time_call

import hawksbill as hb
from hawksbill.queries.providers import PlaceIndex

QUESTIONS = 500


def compare_nearby(side_km):
    rng = np.random.default_rng(0)
    lat, lon = rng.uniform(0, side_km / 111, (2, 1_000_000))
    places = sightings(1_000_000).select("record_id", "species", "count", lat=lat, lon=lon)
    index, key = PlaceIndex(places), hb.Key.generate()
    users = places.sample(QUESTIONS, seed=0).select("lat", "lon").rows()

    def private():
        return [hb.nearby(at, index, interest="300m", radius="200m", key=key) for at in users]

    answers = private()
    areas = [(*answer.reported, answer.retrieval_radius_m) for answer in answers]

    def as_frames():
        return [(found := index.retrieve(*area)).frame[found.rows] for area in areas]

    downloaded = np.mean([answer.downloaded for answer in answers])
    print(f"1M indexed places in a {side_km} km square, {downloaded:,.0f} in each retrieval area")
    ours = time_call(private, repeat=3)
    print_row("  hb.nearby", ours, items=QUESTIONS)
    plain = time_call(lambda: [len(index(*area)) for area in areas], repeat=3)
    print_row("  plain query, as sorted dicts too", plain, ours=ours, items=QUESTIONS)
    print_row(
        "  plain query, as an unsorted frame", time_call(as_frames, repeat=3), ours=ours, items=QUESTIONS
    )


def compare_count(title, data, scan):
    options = {"cell": "0.1deg", "individual": "animal_id", "budget": 100, "dataset": title, "refresh": True}
    cells = [(pl.col(name) / 0.1).floor() for name in ("latitude", "longitude")]
    print(title)
    ours = time_call(lambda: hb.count(data, **options), repeat=3)
    print_row("  hb.count", ours)
    print_row("  hb.count, max_cells=3", time_call(lambda: hb.count(data, **options, max_cells=3), repeat=3))
    for name, total in (("rows", pl.len()), ("distinct individuals", pl.col("animal_id").n_unique())):
        print_row(
            f"  Polars group-by, {name}",
            time_call(scan.group_by(cells).agg(total).collect, repeat=3),
            ours=ours,
        )


def main():
    compare_nearby(50)
    compare_nearby(200)
    columns = "latitude", "longitude", "animal_id", "species"
    rows = pl.concat([sightings(1_000_000, seed=seed).select(columns) for seed in range(10)], rechunk=True)
    with tempfile.TemporaryDirectory() as folder:
        os.environ["HAWKSBILL_HOME"] = str(Path(folder, "home"))
        compare_count("10M rows of 5,000 individuals, in memory", rows, rows.lazy())
        rows.write_csv(path := Path(folder, "sightings.csv"))
        compare_count("The same, from a CSV file", path, pl.scan_csv(path))


if __name__ == "__main__":
    main()
