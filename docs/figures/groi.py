"""Luo and Long's experiment on a file of places: python docs/figures/groi.py PLACES

It prints a table and draws groi.png beside itself. It needs Matplotlib.
"""

import sys
import time
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import polars as pl

import hawksbill as hb
from hawksbill.formats.locate import read_points
from hawksbill.queries.groi import Point, project
from hawksbill.queries.providers import PlaceIndex

EPSILONS_PER_KM = (0.1, 0.2, 0.4, 0.5, 0.6, 0.8, 1.0)
EDGES_M = (0, 800, 1800)
INTEREST_M = EDGES_M[-1]
USERS = 1000

# Each method gives the places shown, their distances as it reckons them, and how many it downloaded.


def plain(index, at, epsilon):
    """The paper's baseline: ask as if standing at the noisy point."""
    return _as_if_at(index, hb.perturb(*at, epsilon=epsilon, per="record"))


def projected(index, at, epsilon):
    """GROI's projection alone, at the paper's 800 m, and with the baseline's download."""
    noisy = Point(*hb.perturb(*at, epsilon=epsilon, per="record"))
    return _as_if_at(index, project(Point(*at), noisy, interest_m=EDGES_M[1], r0_m=0))


def groi(index, at, epsilon):
    return _cleaned(index, at, epsilon=epsilon, method="groi")


def default(index, at, epsilon):
    return _cleaned(index, at, epsilon=epsilon, key=hb.Key.generate())


def _as_if_at(index, centre):
    places, metres = index.retrieve(*centre, INTEREST_M).around(*centre, INTEREST_M)
    return places, metres, len(places)


def _cleaned(index, at, **options):
    answer = hb.nearby(at, index, interest=f"{INTEREST_M}m", **options)
    return answer.results, answer.distances_m, answer.downloaded


METHODS = {
    "Plain noise": (plain, "#777777", "s"),
    "GROI's projection alone (no guarantee)": (projected, "#e69f00", "v"),
    "GROI (no guarantee)": (groi, "#d55e00", "^"),
    "Hawksbill's default": (default, "#0072b2", "o"),
}
PANELS = {
    "near_error": "Relative error, 0–0.8 km (%)",
    "far_error": "Relative error, 0.8–1.8 km (%)",
    "recall": "Recall (%)",
    "downloaded": "Places downloaded",
    "ms": "CPU time a question (ms)",
}


def score(method, index, users, truths, epsilon):
    """A band's relative error is the sum of its counts' errors over the sum of its true counts."""
    wrong, wanted, recalled, downloaded, seconds = np.zeros(2), np.zeros(2), 0, 0, 0.0
    for at, (true_places, true_metres, _) in zip(users, truths, strict=True):
        start = time.process_time()
        places, metres, fetched = method(index, at, epsilon)
        seconds += time.process_time() - start
        counts, true_counts = (np.histogram(each, EDGES_M)[0] for each in (metres, true_metres))
        wrong += abs(counts - true_counts)
        wanted += true_counts
        recalled += len({place["id"] for place in places} & {place["id"] for place in true_places})
        downloaded += fetched
    figures = (
        *(100 * wrong / wanted),
        100 * recalled / wanted.sum(),
        downloaded / USERS,
        1000 * seconds / USERS,
    )
    return dict(zip(PANELS, figures, strict=True))


def measure(path):
    located = read_points(path)
    places = pl.DataFrame({"lat": located.lat, "lon": located.lon}).drop_nans().with_row_index("id")
    index = PlaceIndex(places)
    users = places.sample(USERS, seed=0, with_replacement=True).select("lat", "lon").rows()
    truths = [_as_if_at(index, at) for at in users]
    return pl.DataFrame(
        {"epsilon": epsilon, "method": name, **score(method, index, users, truths, f"{epsilon}/km")}
        for epsilon in EPSILONS_PER_KM
        for name, (method, *_) in METHODS.items()
    )


def draw(table, path):
    figure, axes = plt.subplots(2, 3, figsize=(11, 6.2), layout="constrained")
    *panels, spare = axes.flat
    for panel, (column, title) in zip(panels, PANELS.items(), strict=True):
        for name, (_, colour, marker) in METHODS.items():
            rows = table.filter(method=name)
            panel.plot(
                rows["epsilon"], rows[column], marker=marker, color=colour, label=name, fillstyle="none"
            )
        panel.set(title=title, xlabel="ε per km", yscale="log" if column == "downloaded" else "linear")
        panel.spines[["top", "right"]].set_visible(False)
    spare.axis("off")
    spare.legend(*panels[0].get_legend_handles_labels(), loc="center", frameon=False)
    figure.savefig(path, dpi=100)


def main():
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    table = measure(sys.argv[1])
    print(table.write_csv(separator="\t", float_precision=1))
    draw(table, Path(__file__).with_suffix(".png"))


if __name__ == "__main__":
    main()
