"""Draws within.png: Figures 2 and 3 of "Location Privacy in Conservation", plain and within a made-up region."""

from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import shapely

import hawksbill as hb

REEF = shapely.Point(0, 0).buffer(45).union(shapely.Point(25, 65).buffer(35))
BEACH = shapely.LineString([(-170, 100), (0, 0), (150, -130)]).buffer(12)
PANELS = [
    ("Ron's Reef", (-80.018, 26.689), "0.05/m", REEF),
    ("Ron's Reef", (-80.018, 26.689), "0.1/m", REEF),
    ("Padang Kemunting", (102.0704, 2.3161), "0.05/m", BEACH),
]


def draw(column, name, site, epsilon, shape):
    degree_m = 111_000 * np.array([np.cos(np.radians(site[1])), 1])
    region = shapely.transform(shape, lambda xy: xy / degree_m + site)
    for axes, within, label in zip(column, (None, region), ("plain", "within"), strict=True):
        lat, lon = hb.perturb([site[1]] * 512, [site[0]] * 512, epsilon=epsilon, per="record", within=within)
        axes.fill(*shape.exterior.xy, color="#eadfbf")
        axes.scatter(*((np.c_[lon, lat] - site) * degree_m).T, s=5, color="#14606e", linewidths=0)
        axes.plot(0, 0, "+", color="crimson", markersize=12)
        axes.set(title=f"{name}, ε = {epsilon}, {label}", xlim=(-150, 150), ylim=(-150, 150), aspect=1)


def main():
    plt.rcParams["font.size"] = 8
    figure, grid = plt.subplots(2, 3, figsize=(9, 6.2), sharex=True, sharey=True, layout="constrained")
    for column, panel in zip(grid.T, PANELS, strict=True):
        draw(column, *panel)
    figure.supxlabel("metres east of the true point (+)")
    figure.supylabel("metres north")
    figure.savefig(Path(__file__).with_suffix(".png"), dpi=110)


if __name__ == "__main__":
    main()
