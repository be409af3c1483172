"""`tune` on 10,000 rows, a round of `density` beside qif's, and a redraw of the map."""

import sys
import tempfile
from pathlib import Path

import numpy as np
import qif
from samples import sightings
from timing import Timing, print_row, time_call, time_command

import hawksbill as hb
from hawksbill.core.guarantee import Guarantee
from hawksbill.core.sphere import METRES_PER_DEGREE
from hawksbill.report import html
from hawksbill.utility.channel import Channel, Window
from hawksbill.utility.unmixing import update

SIDE, ROUNDS = 50, 100
REDRAW = """count => {
    const map = new Hawksbill.PointMap(document.body.appendChild(document.createElement("div")));
    const values = () => Float64Array.from({length: count}, () => Math.random() * 10);
    const layers = ["true", "published", "guess"].map(kind => ({kind, label: kind, lat: values(), lon: values()}));
    map.leaflet.fitBounds([[0, 0], [10, 10]]);
    const start = performance.now();
    map.setLayers(layers);
    return new Promise(done => requestAnimationFrame(() => setTimeout(() => done(performance.now() - start))));
}"""


def tune(folder):
    sightings(10_000).write_csv(folder / "in.csv")
    command = [sys.executable, "-m", "hawksbill", "tune", folder / "in.csv"]
    print_row("hawksbill tune, 10,000 rows", time_command(command, repeat=1))
    frame = sightings(100_000).select("latitude", "longitude")
    preview = time_call(lambda: hb.tune(frame, conclusion=["eoo", "aoo"], radius="1km", runs=1), repeat=3)
    print_row("one run of tune, 100,000 rows", preview)


def density():
    """Our window also holds a margin around the 2,500 cells, which qif's matrix does not."""
    rng, steps = np.random.default_rng(0), np.arange(SIDE) + 0.5
    lat, lon = (axis.ravel() / 100 for axis in np.meshgrid(steps, steps))
    channel = Channel(Window(lat, lon, 0.01, Guarantee.parse(radius="1km", per="record")))
    shares = rng.dirichlet(np.ones(SIDE**2))
    observed = channel.histogram(shares)

    def ours():
        estimate = channel.areas()
        for _ in range(ROUNDS):
            estimate = update(channel, estimate, observed, channel.spread(estimate))

    matrix = np.exp(-np.hypot(lat[:, None] - lat, lon[:, None] - lon) * METRES_PER_DEGREE / 1000)
    matrix = np.asfortranarray(matrix / matrix.sum(axis=1, keepdims=True))

    def theirs(rounds):
        call = qif.channel.iterative_bayesian_update
        return time_call(lambda: call(matrix, shares, max_diff=0, max_iter=rounds), repeat=3).seconds

    timing = time_call(ours)
    print_row(f"density, {ROUNDS} rounds on 2,500 cells", timing)
    print_row("  qif, less its set-up", Timing(theirs(ROUNDS + 1) - theirs(1)), ours=timing)


def redraw(folder):
    sys.path.append(str(Path(__file__).parents[1] / "tests"))
    from browser import launched

    (folder / "map.html").write_bytes(html.page("", ""))
    with launched() as browser:
        page = browser.new_page()
        page.goto((folder / "map.html").as_uri())
        print_row("map, 3 layers of 100,000 points", Timing(page.evaluate(REDRAW, 100_000) / 1000))


def main():
    with tempfile.TemporaryDirectory() as folder:
        tune(Path(folder))
        density()
        redraw(Path(folder))


if __name__ == "__main__":
    main()
