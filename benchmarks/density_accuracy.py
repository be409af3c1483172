"""The table of docs/density.md: the error of the raw histogram beside that of `density`.

python benchmarks/density_accuracy.py [FILE...]
"""

import sys
from pathlib import Path

import numpy as np

from hawksbill.formats.locate import Layout
from hawksbill.utility.study import Records

sys.path.extend(str(Path(__file__).parents[1] / folder) for folder in ("tests", "tests/utility"))
from test_density import colonies, errors

RELEASES = 10
WIDTHS_DEG = {"0.2": 0.002, "0.9": 0.008, "2.2": 0.02, "6.7": 0.06}
COLUMNS = [(per, cell) for per in ("place", "record") for cell in (None, "0.02deg")]


def datasets(paths):
    for km, width_deg in WIDTHS_DEG.items():
        yield f"Colonies, σ = {km} km", colonies(20_000, width_deg=width_deg, span_deg=0.3)
    yield "100 scattered records", colonies(100, count=100, width_deg=0.06, span_deg=0.3)
    for path in paths:
        points = Records.read(path, Layout()).points
        yield Path(path).name, (points.lat, points.lon)


def figure(points, per, cell):
    keys = (number.to_bytes(32) for number in range(RELEASES))
    ours, raw = np.mean([errors(*points, cell, key=key, radius="1km", per=per) for key in keys], axis=0)
    return f"{raw:.2f} → {ours:.2f}"


if __name__ == "__main__":
    print("| Data |", " | ".join(f"Per {per}, {cell or 'default'}" for per, cell in COLUMNS), "|")
    for name, points in datasets(sys.argv[1:]):
        print(f"| {name} |", " | ".join(figure(points, *column) for column in COLUMNS), "|", flush=True)
