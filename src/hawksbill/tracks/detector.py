"""The three-buffer stay detector: pure functions of a small state, for one fix or for a whole trace.

New fixes fill the *exit* buffer. When it is full, its centroid joins the *stay* buffer (the paper's
bufPoI) if that is near, and otherwise the *entry* buffer, where the next stay may be starting.
Python runs these functions as they stand, and Numba compiles the same ones for long traces.
Times are microseconds since 1970.
"""

import math
from collections.abc import Callable
from functools import cache
from importlib.util import find_spec
from typing import Any, NamedTuple

import numpy as np
lazy import numba
lazy from numba.extending import register_jitable

from hawksbill.core import units
from hawksbill.core.arrays import Floats, Ints
from hawksbill.core.sphere import MEAN_RADIUS_M
from hawksbill.errors import InputError
from hawksbill.tracks.durations import microseconds

PRESETS = {
    1: ("50m", "10min"),
    2: ("50m", "20min"),
    3: ("50m", "30min"),
    4: ("100m", "10min"),
    5: ("100m", "20min"),
    6: ("100m", "30min"),
}
"""The paper's Table 4.3."""

_METRES_PER_DEGREE = MEAN_RADIUS_M * math.pi / 180
_COMPILE_FROM = 100_000  # fixes: for fewer, Python is done before Numba has loaded


class Rule(NamedTuple):
    radius_m: float
    duration: int
    window: int  # what the exit buffer spans
    patience: int  # an absence no longer than this is scatter
    gap: int  # a longer silence ends a stay,
    gap_paces: int  # unless it is within so many of the trace's own intervals

    @classmethod
    def parse(
        cls,
        radius: str | None = None,
        duration: str | None = None,
        *,
        max_gap: str | None = None,
        preset: int | None = None,
    ) -> Rule:
        if preset is not None and (preset not in PRESETS or radius is not None or duration is not None):
            raise InputError("--preset is a number from 1 to 6, in place of a stay's radius and duration.")
        usual_radius, usual_duration = PRESETS[preset or 1]
        radius_m = units.metres(usual_radius if radius is None else radius, "A stay's radius")
        if not 0.1 <= radius_m <= 100_000:
            raise InputError("A stay's radius must be from 0.1 m to 100 km.")
        length = microseconds(usual_duration if duration is None else duration, "A stay's duration")
        gap = microseconds("13h" if max_gap is None else max_gap, "--max-gap")
        return cls(radius_m, length, length // 30, length // 4, gap, 3 if max_gap is None else 0)


class Buffer(NamedTuple):
    lat: float  # the centroid
    lon: float
    fixes: int
    start: int
    end: int


class State(NamedTuple):
    entry: Buffer
    stay: Buffer
    exit: Buffer
    pace: int  # from the start of the last exit buffer to the start of this one
    east: float  # the length of a degree of longitude here, in degrees of latitude


EMPTY = Buffer(0.0, 0.0, 0, 0, 0)
START = State(EMPTY, EMPTY, EMPTY, 0, 1.0)


def step(state: State, time: int, lat: float, lon: float, rule: Rule) -> tuple[State, Buffer]:
    """The state after one more fix, and the stay that has just ended, or EMPTY. An old fix is ignored."""
    entry, stay, newest, pace, east = state
    fix, ended = Buffer(lat, lon, 1, time, time), EMPTY
    if newest.fixes:
        silence = time - newest.end
        if silence <= 0:
            return state, EMPTY
        unbroken = silence <= max(rule.gap, rule.gap_paces * pace)
        if unbroken and time - newest.start < rule.window and _near(newest, fix, 2 * rule.radius_m, east):
            return State(entry, stay, _joined(newest, fix), pace, east), EMPTY
        indoors = pace > 0 and silence >= max(rule.duration, 10 * pace)
        if unbroken and indoors and _near(newest, fix, 4 * rule.radius_m, east):
            # The signal was lost at the door, and came back a short way from it.
            newest = Buffer(newest.lat, newest.lon, newest.fixes, newest.start, time)
        if unbroken:
            entry, stay, ended = _settled(entry, stay, newest, rule, east)
            if entry.fixes and _has_moved(entry, stay, fix, rule, east):
                # Ended now, so that no more than one stay is open if this fix is the last.
                entry, stay, ended = EMPTY, entry, _if_long(stay, rule)
        else:
            entry, stay, ended = EMPTY, EMPTY, ongoing(state, rule)
        pace = time - newest.start
    return State(entry, stay, fix, pace, math.cos(math.radians(lat))), ended


def ongoing(state: State, rule: Rule) -> Buffer:
    """The stay that would be the last if the trace ended here, or EMPTY."""
    _, stay, ended = _settled(state.entry, state.stay, state.exit, rule, state.east)
    return ended if ended.fixes else _if_long(stay, rule)


def _settled(
    entry: Buffer, stay: Buffer, full: Buffer, rule: Rule, east: float
) -> tuple[Buffer, Buffer, Buffer]:
    """The entry and stay buffers after taking in a full exit buffer, and any stay that this ends."""
    if not stay.fixes:
        return EMPTY, full, EMPTY
    if _near(stay, full, rule.radius_m, east):
        return EMPTY, _joined(stay, full), EMPTY
    entry = _joined(entry, full) if entry.fixes and _near(entry, full, rule.radius_m, east) else full
    if full.end - stay.end <= rule.patience:
        return entry, stay, EMPTY
    return EMPTY, entry, _if_long(stay, rule)


def _has_moved(entry: Buffer, stay: Buffer, fix: Buffer, rule: Rule, east: float) -> bool:
    """Whether a fix makes a stay of the entry buffer."""
    long = fix.end - entry.start >= rule.duration - rule.window
    return long and _near(entry, fix, rule.radius_m, east) and not _near(stay, fix, rule.radius_m, east)


def _if_long(stay: Buffer, rule: Rule) -> Buffer:
    return stay if stay.end - stay.start >= rule.duration else EMPTY


def _near(a: Buffer, b: Buffer, metres: float, east: float) -> bool:
    north, across, reach = b.lat - a.lat, _wrapped(b.lon - a.lon) * east, metres * (1 / _METRES_PER_DEGREE)
    return north * north + across * across <= reach * reach


def _joined(a: Buffer, b: Buffer) -> Buffer:
    fixes = a.fixes + b.fixes
    share = b.fixes / fixes
    lon = _wrapped(a.lon + _wrapped(b.lon - a.lon) * share)
    return Buffer(a.lat + (b.lat - a.lat) * share, lon, fixes, a.start, b.end)


def _wrapped(lon: float) -> float:
    return lon if abs(lon) <= 180 else lon - math.copysign(360.0, lon)


def _scan(times: Any, lat: Any, lon: Any, rule: Rule, points: Floats, spans: Ints) -> int:
    state, count = START, 0
    for index in range(len(times) + 1):
        if index < len(times):
            state, stay = step(state, times[index], lat[index], lon[index], rule)
        else:
            stay = ongoing(state, rule)
        if stay.fixes:
            points[count, 0], points[count, 1] = stay.lat, stay.lon
            spans[count, 0], spans[count, 1] = stay.start, stay.end
            count += 1
    return count


@cache
def _compiled_scan() -> Callable[..., int]:
    for function in (step, ongoing, _settled, _has_moved, _if_long, _near, _joined, _wrapped):
        register_jitable(forceinline=True, error_model="numpy")(function)
    scan: Callable[..., int] = numba.njit(cache=True, nogil=True)(_scan)
    return scan


def worth_compiling(fixes: int) -> bool:
    return fixes >= _COMPILE_FROM and find_spec("numba") is not None


def scan(times: Ints, lat: Floats, lon: Floats, rule: Rule, *, compiled: bool) -> tuple[Floats, Ints]:
    """The (lat, lon) and the (start, end) of each stay of one individual, whose fixes are in order."""
    points, spans = np.empty((len(times), 2)), np.empty((len(times), 2), np.int64)
    if compiled:
        count = _compiled_scan()(*map(_read_only, (times, lat, lon)), rule, points, spans)
    else:
        count = _scan(times.tolist(), lat.tolist(), lon.tolist(), rule, points, spans)
    return points[:count].copy(), spans[:count].copy()


def _read_only(values: Any) -> Any:
    """Numba compiles afresh for each mix of writable and read-only arrays."""
    view = values.view()
    view.flags.writeable = False
    return view
