"""Timing for the benchmarks. Each figure is the best of several runs."""

import compileall
import os
import subprocess
import sys
import timeit
from pathlib import Path
from typing import NamedTuple

import hawksbill


class Timing(NamedTuple):
    seconds: float
    peak_mb: float | None = None  # of a command, where the system reports it


def time_call(call, *, repeat=5):
    return Timing(min(timeit.repeat(call, number=1, repeat=repeat)))


def time_command(command, *, repeat=3):
    """Time a command, which must succeed and be safe to run again. The peak is the highest of the runs."""
    return time_in_turns([command], repeat=repeat)[0]


def time_in_turns(commands, *, repeat):
    """The same for several commands, which take turns so that a busy spell slows them alike."""
    compileall.compile_dir(Path(hawksbill.__file__).parent, quiet=1)  # as pip does for the peers
    rounds = [[_run(command) for command in commands] for _ in range(repeat)]
    return [
        Timing(min(run.seconds for run in runs), max(run.peak_mb for run in runs) or None)
        for runs in zip(*rounds, strict=True)
    ]


def print_row(name, timing, *, ours=None, items=None):
    """One row of a table: the time, the time for each of `items`, the peak memory and the ratio to `ours`."""
    each = f"{timing.seconds / items * 1e9:,.0f} ns each" if items else ""
    memory = f"{timing.peak_mb:,.0f} MB" if timing.peak_mb else ""
    ratio = f"{timing.seconds / ours.seconds:.2f}× our time" if ours else ""
    print(f"{name:<40}{timing.seconds:9.3f} s{each:>18}{memory:>10}{ratio:>18}".rstrip())


# A child's peak starts at its parent's, so a small fresh interpreter starts the command.
_LAUNCHER = """
import os, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
seconds, peak = time.perf_counter() - start, 0
if os.name == "posix":
    import resource
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
print(seconds, peak / 1e6)
"""


def _run(command):
    launch = [sys.executable, "-c", _LAUNCHER, *map(os.fspath, command)]
    done = subprocess.run(launch, capture_output=True, encoding="utf-8", errors="replace")
    if done.returncode:
        raise RuntimeError(done.stderr)
    return Timing(*map(float, done.stdout.split()))
