"""`hawksbill audit` beside the `protect` that it checks, and how often it fails a default release.

With no arguments it times both. `audit.py KEYS [FILE...]` counts false alarms over that many keys, on
made-up data or on the files.
"""

import os
import sys
import tempfile
from collections import Counter
from pathlib import Path

import polars as pl
from samples import sightings
from timing import print_row, time_command

import hawksbill as hb
from hawksbill.formats.locate import read_points

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from masking import forager, nests, wanderer


def made_up():
    return {
        "one nest, 200 visits": nests(1, visits=200, scatter_m=10),
        "a colony of 200 nests, 1 km across": nests(200, across_m=1000),
        "40 nests, 20 visits each": nests(40, visits=20, scatter_m=10),
        "2,000 sites, 30 km across": nests(2000, across_m=30_000),
        "6 foragers from one colony": pl.concat(
            [forager(trips=5, seed=n, individual=str(n)) for n in range(6)]
        ),
        "a random walk of 3,000 fixes": wanderer(),
    }


def false_alarms(name, true, keys):
    alarms = Counter()
    for number in range(keys):
        key = number.to_bytes(32)
        result = hb.audit(true, hb.protect(true, radius="1km", key=key), key=key)
        alarms.update({leak.check for leak in result.leaks} | ({"any"} if result.leaks else set()))
    print(f"{name:<40}{alarms.pop('any', 0):>4} of {keys} keys  {dict(alarms) or ''}", flush=True)


def speed(title, table, folder):
    source, output = folder / "in.csv", folder / "out.csv"
    table.write_csv(source)
    command = [sys.executable, "-m", "hawksbill"]
    protect = time_command(
        [*command, "protect", source, "-o", output, "--radius", "1km", "--force"], repeat=2
    )
    print(title)
    print_row("  hawksbill protect", protect)
    print_row("  hawksbill audit", time_command([*command, "audit", source, output], repeat=2), ours=protect)


def main():
    with tempfile.TemporaryDirectory() as folder:
        os.environ["HAWKSBILL_HOME"] = folder
        if len(sys.argv) == 1:
            speed("1M rows", sightings(1_000_000), Path(folder))
            return
        tables = {Path(path).name: read_points(path).frame for path in sys.argv[2:]} or made_up()
        for name, true in tables.items():
            false_alarms(name, true, int(sys.argv[1]))


if __name__ == "__main__":
    main()
