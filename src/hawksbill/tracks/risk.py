"""What someone could learn from the fixes that they collected, judged against the full trace."""

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np

from hawksbill.errors import InputError
from hawksbill.formats.discretion import without_values
from hawksbill.formats.locate import Layout
from hawksbill.tracks.detector import Rule
from hawksbill.tracks.durations import seconds
from hawksbill.tracks.named import named_places
from hawksbill.tracks.places import Index
from hawksbill.tracks.profiles import OFTEN, Point, Profile, anonymity, moves_of, profiles_of
from hawksbill.tracks.scores import Metrics, Risk
from hawksbill.tracks.stays import stays_of
from hawksbill.tracks.trace import Reading, Trace, Track, open_trace, read_trace

INTERVALS = ("10s", "1min", "5min", "10min", "30min", "1h", "2h", "4h", "12h")


@without_values
def risk(
    trace: Any,
    collected: Any = None,
    *,
    others: Any = None,
    sensitive: Any = None,
    person: str | None = None,
    interval: str | Sequence[str] = (),
    radius: str | None = None,
    duration: str | None = None,
    preset: int | None = None,
    max_gap: str | None = None,
    time: str | None = None,
    individual: str | None = None,
    day_first: bool | None = None,
    lat: str | None = None,
    lon: str | None = None,
    crs: str | None = None,
    hemisphere: str | None = None,
    blank_bad_rows: bool = False,
) -> Risk:
    """Score the `collected` fixes, by default all of `trace`. Each input is a path or a frame.

    Every individual in `trace` and `others` is a profile that the adversary holds. `sensitive` is a table
    of places to report on. The options are those of `hawksbill risk`.
    """
    rule = Rule.parse(radius, duration, max_gap=max_gap, preset=preset)
    reading = Reading(Layout(lat, lon, crs, hemisphere), time, individual, day_first, blank_bad_rows)
    typed = [interval] if isinstance(interval, str) else interval or INTERVALS
    intervals_s = sorted({seconds(each, "--interval") for each in typed})
    named = named_places(sensitive, hemisphere=hemisphere)
    full = _filled(trace, reading, "The full trace")
    seen = full if collected is None else read_trace(open_trace(collected), reading)
    profiles = dict(zip(full.names, profiles_of(full, rule), strict=True))
    strangers = [] if others is None else profiles_of(_filled(others, reading, "--others"), rule)
    everyone = [*profiles.values(), *strangers]
    seen, owners = _attributed(seen, list(profiles), person)

    def score(tracks: Sequence[Track]) -> list[Metrics]:
        stays = stays_of(seen._replace(tracks=tracks), rule)
        pairs = zip(owners, stays, strict=True)
        return [_metrics(points.tolist(), profiles[name], everyone, named) for name, (points, _) in pairs]

    scores = score(seen.tracks)
    return Risk(
        collected=Metrics.mean(scores),
        by_interval={s: Metrics.mean(score([_thinned(t, s) for t in seen.tracks])) for s in intervals_s},
        individuals=dict(zip(owners, scores, strict=True)),
        places=sum(len(profiles[name].places.visits) for name in owners),
        profiles=len(everyone),
        notes=list(dict.fromkeys([*full.notes, *seen.notes])),
    )


def _filled(data: Any, reading: Reading, what: str) -> Trace:
    trace = read_trace(open_trace(data), reading)
    if not trace.tracks:
        raise InputError(f"{what} has no fix with a time and a position.")
    return trace


def _attributed(seen: Trace, known: list[str], person: str | None) -> tuple[Trace, list[str]]:
    """The collected tracks to score, and whose they are in the full trace."""
    if person is not None and str(person) not in known:
        raise InputError(
            "--person names nobody in the full trace. Check it against the column of individuals."
        )
    if not seen.tracks:  # nothing was collected
        nothing = Track(np.empty(0, np.int64), np.empty(0), np.empty(0))
        owners = known if person is None else [str(person)]
        return seen._replace(tracks=[nothing] * len(owners)), owners
    owners = seen.names
    if len(owners) == 1 and (person is not None or len(known) == 1):
        return seen, [known[0] if person is None else str(person)]
    if person is not None and str(person) in owners:
        return seen._replace(tracks=[seen.tracks[owners.index(str(person))]]), [str(person)]
    if person is not None or not set(owners) <= set(known):
        raise InputError(
            "The collected fixes name individuals who are not in the full trace. "
            "Use the same names in both, as --keep does for a release or a gate's answers, or give one "
            "individual's fixes with --person NAME."
        )
    return seen, owners


def _thinned(track: Track, interval_s: float) -> Track:
    """The first fix in each interval."""
    slots = (track.times - track.times[:1]) // max(1, round(interval_s * 1e6))
    first = np.flatnonzero(np.diff(slots, prepend=-1))
    return Track(track.times[first], track.lat[first], track.lon[first])


def _metrics(
    stays: list[Point], own: Profile, everyone: Sequence[Profile], named: Sequence[Point]
) -> Metrics:
    places = own.places
    found = {places.find(*point) for point in stays}
    often = {place for place, visits in enumerate(places.visits) if visits >= OFTEN}
    index: Index[None] = Index(places.reach_m)
    for lat, lon in stays if named else ():
        index.add(lat, lon, None)
    moves = moves_of(stays, places.reach_m)
    return Metrics(
        poi_total=_share(range(len(places.visits)), found),
        poi_sensitive=_share(often, found),
        poi_rare=_share(set(range(len(places.visits))) - often, found),
        poi_named=sum(bool(index.around(*point)) for point in named) / len(named) if named else None,
        his_bin=float(own.matches(own.histogram(moves))),
        deg_anonymity=anonymity([(profile, profile.histogram(moves)) for profile in everyone]),
    )


def _share(places: Collection[int], found: Collection[int | None]) -> float | None:
    return sum(place in found for place in places) / len(places) if places else None
