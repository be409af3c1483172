"""Every command on a small and a large input, from the command line and from Python.

The floor of a command is starting Python with Polars and reading its input.
"""

import io
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import polars as pl
from samples import sightings
from timing import time_call, time_command

import hawksbill as hb

AT = "2.0,102.0"


def trace(rows):
    """A fix every 30 s, from someone who rests and travels by turns."""
    rng = np.random.default_rng(0)
    moving = np.arange(rows) // 40 % 2
    lat, lon = (rng.normal(0, 1e-3, (2, rows // 40 + 1)).repeat(40, axis=1)[:, :rows] * moving).cumsum(axis=1)
    times = pl.from_epoch(pl.Series(1_700_000_000 + 30 * np.arange(rows))).dt.strftime("%Y-%m-%dT%H:%M:%SZ")
    return pl.DataFrame({"time": times, "lat": (2 + lat).round(6), "lon": (102 + lon).round(6)})


def jobs():
    """Each command's first arguments and its options."""
    out = {"output": "out.csv", "force": True}
    return {
        "protect": (["table.csv"], {"output": "public.csv", "force": True, "radius": "1km"}),
        "audit": (["table.csv", "public.csv"], {}),
        "tune": (["table.csv"], {"conclusion": "aoo"}),
        "density": (["public.csv"], out),
        "count": (
            ["table.csv"],
            {"cell": "1deg", "individual": "animal_id", "budget": 99, "refresh": True} | out,
        ),
        "nearby": ([], {"at": AT, "places": "table.csv", "interest": "300m", "radius": "200m"}),
        "stays": (["trace.csv"], out),
        "risk": (["trace.csv"], {}),
        "gate": (["trace.csv"], {"history": "trace.csv", "radius": "500m"} | out),
    }


def measure(rows):
    sightings(rows).write_csv("table.csv")
    trace(rows).write_csv("trace.csv")
    floor = time_command([sys.executable, "-c", "import polars; polars.read_csv('table.csv')"])
    print(f"{rows:,} rows; the floor is {floor.seconds:.2f} s\n{'':<12}{'command':>10}{'Python':>10}")
    for name, (arguments, options) in jobs().items():
        flags = [f"--{key}" if value is True else f"--{key}={value}" for key, value in options.items()]
        command = time_command([sys.executable, "-m", "hawksbill", name, *arguments, *flags], repeat=2)
        call = time_call(lambda: getattr(hb, name)(*arguments, **options), repeat=2)  # noqa: B023
        print(f"  {name:<10}{command.seconds:8.2f} s{call.seconds:8.2f} s", flush=True)
    lines = trace(rows).write_ndjson()
    stream = [sys.executable, "-m", "hawksbill", "stream", "--radius", "1km"]
    command = time_call(
        lambda: subprocess.run(stream, input=lines.encode(), capture_output=True, check=True), repeat=1
    )
    call = time_call(lambda: hb.stream(io.BytesIO(lines.encode()), io.StringIO(), radius="1km"), repeat=1)
    print(f"  {'stream':<10}{command.seconds:8.2f} s{call.seconds:8.2f} s")


def main():
    print(f"--help: {time_command([sys.executable, '-m', 'hawksbill', '--help'], repeat=5).seconds:.2f} s")
    with tempfile.TemporaryDirectory() as folder:
        os.environ["HAWKSBILL_HOME"], start = str(Path(folder, "home")), Path.cwd()
        os.chdir(folder)
        measure(100)
        measure(100_000)
        os.chdir(start)


if __name__ == "__main__":
    main()
