"""The gate for apps: one request in, one answer out."""

import math
import os
from collections import defaultdict, deque
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import Any, Literal, NamedTuple

import numpy as np

from hawksbill.core.guarantee import Guarantee
from hawksbill.core.sphere import MAX_STRETCH
from hawksbill.errors import InputError
from hawksbill.formats.discretion import without_values
from hawksbill.store.keys import KeyLike, resolve_key
from hawksbill.tracks import detector
from hawksbill.tracks.detector import Buffer, Rule
from hawksbill.tracks.durations import microseconds, spoken_time
from hawksbill.tracks.gate.knowledge import WITHIN, Knowledge, Thresholds
from hawksbill.tracks.gate.memory import Memory
from hawksbill.tracks.gate.zones import Zones
from hawksbill.tracks.named import named_places
from hawksbill.tracks.profiles import profiles_of
from hawksbill.tracks.stays import stays_of
from hawksbill.tracks.trace import Reading, open_trace, read_trace

_EPOCH, _TICK = datetime(1970, 1, 1, tzinfo=UTC), timedelta(microseconds=1)
_LATEST_S = 1e11  # a larger number is in milliseconds
_NUMBER = (float, int, np.floating, np.integer)
_AS_FOUND = Reading()
_NO_PLACES = (
    "No place was known at the start, so every fix went out exact until a stay was seen. "
    "Check the history with `hawksbill stays`, or name places with --sensitive."
)


class Answer(NamedTuple):
    lat: float | None
    lon: float | None
    decision: Literal["exact", "noisy", "withheld"]
    reason: str
    """For the owner, and never for the app: it can say what kind of place this is."""

    def __repr__(self) -> str:
        return f"Answer({self.decision!r}, {self.reason!r})"


TOO_RECENT = Answer(None, None, "withheld", "the delay has not passed")


class Gate:
    """Decides which fixes each app may have. Use it from one thread. The options are those of `hawksbill gate`."""

    @without_values
    def __init__(
        self,
        history: Any = None,
        *,
        radius: str | None = None,
        level: float | None = None,
        epsilon: str | None = None,
        otherwise: Literal["noise", "nothing"] = "noise",
        gate_foreground: bool = False,
        delay: str | None = None,
        sensitive: Any = None,
        max_total: float = 0,
        max_sensitive: float = 0,
        min_anonymity: float | None = None,
        others: Any = None,
        stay_radius: str | None = None,
        stay_duration: str | None = None,
        state: str | os.PathLike[str] | None = None,
        key: KeyLike = None,
        reading: Reading = _AS_FOUND,
    ) -> None:
        self.guarantee = Guarantee.parse(radius=radius, level=level, epsilon=epsilon)
        self._rule = rule = Rule.parse(stay_radius, stay_duration)
        thresholds = Thresholds(max_total, max_sensitive, min_anonymity)
        if otherwise not in ("noise", "nothing"):
            raise InputError("--otherwise must be noise or nothing.")
        self._gives_noise, self._gate_foreground = otherwise == "noise", gate_foreground
        self.delay = 0 if delay is None else microseconds(delay, "--delay")
        if 0 < self.delay < 2 * rule.duration:
            least = spoken_time(2 * rule.duration / 1e6)
            raise InputError(
                f"--delay must be at least {least}, or fixes go out before a stay is recognised."
            )
        trace = None if history is None else read_trace(open_trace(history), reading)
        self.notes = list(trace.notes) if trace else []
        named = named_places(sensitive, hemisphere=reading.layout.hemisphere)
        strangers = [] if others is None else profiles_of(read_trace(open_trace(others), reading), rule)

        secret = resolve_key(key)
        zones = Zones(self.guarantee, secret, scatter_m=rule.radius_m)
        self.uncertainty_m = self.guarantee.uncertainty_m + math.ceil(MAX_STRETCH * zones.margin_m)
        self._known = Knowledge(rule, zones, thresholds, strangers)
        self._recorded: set[tuple[Any, ...]] = set()
        self._detectors: dict[str, detector.State] = {}
        # For each individual, the start of the last stay that was learnt, and of the last that was under way.
        self._staying: dict[str, int] = {}
        self._lingering: dict[str, int] = {}
        self._held: dict[str, deque[tuple[int, float, float]]] = defaultdict(deque)
        self._memory = Memory(state, {"setting": self.guarantee.setting, "key": secret.fingerprint})
        self._memory.replay(self._apply)
        if trace:
            for name, (points, spans) in zip(trace.names, stays_of(trace, rule), strict=True):
                stays = zip(spans[:, 0].tolist(), points.tolist(), strict=True)
                self._learn("stay", *((name, start, *point) for start, point in stays))
        self._learn("named", *named)
        if not self.places:
            self.notes.append(_NO_PLACES)

    @property
    def places(self) -> int:
        """How many places are known."""
        return len(self._known.profile.places.visits)

    def request(
        self,
        lat: float,
        lon: float,
        time: datetime | str | float | None = None,
        *,
        app: str = "",
        foreground: bool = False,
        individual: str = "",
    ) -> Answer:
        """Learn from a true fix, and answer the app that asked for it. Give the app only `lat` and `lon`.

        `time` is a datetime or ISO text (UTC if it has no zone) or seconds since 1970, and by default now.
        With a delay, a background app is answered with the newest fix that is at least so old.
        """
        if not (isinstance(lat, _NUMBER) and isinstance(lon, _NUMBER) and abs(lat) <= 90 and abs(lon) <= 180):
            raise InputError("lat must be a number from -90 to 90, and lon one from -180 to 180.")
        if foreground not in (True, False, None):  # "false" and NaN would count as true
            raise InputError("foreground must be True or False.")
        lat, lon, moment = float(lat), float(lon), _moment(time)
        app, individual = str(app), str(individual)  # as a table and the state have them
        self.observe(lat, lon, moment, individual)
        if self.delay:
            held = self._held[individual]
            while held and held[-1][0] - moment > self._rule.duration:  # the clock was wrong
                held.pop()
            if not held or moment > held[-1][0]:
                held.append((moment, lat, lon))
            while len(held) > 1 and held[1][0] <= moment - self.delay:
                held.popleft()
            if not self.trusts(foreground):
                then, lat, lon = held[0]
                if then > moment - self.delay:
                    return TOO_RECENT
        return self.decide(lat, lon, app, foreground)

    def trusts(self, foreground: bool) -> bool:
        return foreground and not self._gate_foreground

    def observe(self, lat: float, lon: float, moment: int, individual: str) -> None:
        """The first half of `request`, for a valid fix whose time is in microseconds."""
        before = self._detectors.get(individual, detector.START)
        if before.exit.end - moment > self._rule.duration:  # the clock was wrong, then or now
            before = detector.START
            self._staying.pop(individual, None)
        state, ended = detector.step(before, moment, lat, lon, self._rule)
        self._detectors[individual] = state
        if ended.fixes:
            self._stay(individual, ended)
        start = state.stay.start
        if state.exit.end - start >= self._rule.duration and self._staying.get(individual) != start:
            self._stay(individual, detector.ongoing(state, self._rule))
        if state.stay.end - start > self._rule.patience and self._lingering.get(individual) != start:
            self._lingering[individual] = start
            self._memory.record("detector", (individual, *state))

    def decide(self, lat: float, lon: float, app: str, foreground: bool) -> Answer:
        """The second half of `request`."""
        zones = self._known.zones.at(lat, lon)
        if self.trusts(foreground):
            reason = "in the foreground"
        elif not zones:
            reason = "away from known places"
        elif (reason := self._known.verdict(app, zones)) != WITHIN:
            if self._gives_noise:
                return Answer(*zones[0].noisy, "noisy", reason)
            return Answer(None, None, "withheld", reason)
        if zones and self._known.show(app, zones):
            self._memory.record("shown", (app, lat, lon))
        return Answer(lat, lon, "exact", reason)

    def save(self) -> None:
        """Before a planned stop, also keep the last few minutes, in which a stay may be starting."""
        self._memory.record("detector", *((name, *state) for name, state in self._detectors.items()))

    def _stay(self, individual: str, stay: Buffer) -> None:
        if stay.fixes and self._staying.get(individual) != stay.start:
            self._staying[individual] = stay.start
            self._learn("stay", (individual, stay.start, stay.lat, stay.lon))

    def _learn(self, kind: str, *items: tuple[Any, ...]) -> None:
        """Each item ends in a point. Stays of unnamed people can share a start, so the place must be known too."""
        find = self._known.profile.places.find
        new = [item for item in items if item[:2] not in self._recorded or find(*item[-2:]) is None]
        self._memory.record(kind, *new)
        for item in new:
            self._apply(kind, *item)

    def _apply(self, kind: str, *values: Any) -> None:
        if kind == "stay":
            self._recorded.add(values[:2])
            self._known.add_stay(values[0], *values[2:])
        elif kind == "named":
            self._recorded.add(values)
            self._known.add_named(*values)
        elif kind == "shown":
            self._known.show(values[0], self._known.zones.at(*values[1:]))
        else:
            individual, entry, stay, newest, pace, east = values
            self._detectors[individual] = detector.State(
                Buffer(*entry), Buffer(*stay), Buffer(*newest), pace, east
            )


def _moment(time: datetime | str | float | None) -> int:
    time = datetime.now(UTC) if time is None else time
    if isinstance(time, str):
        with suppress(ValueError):
            time = datetime.fromisoformat(time)
    if isinstance(time, datetime) and time == time:  # pandas' NaT is a datetime too
        return ((time if time.tzinfo else time.replace(tzinfo=UTC)) - _EPOCH) // _TICK
    if isinstance(time, _NUMBER) and abs(float(time)) < _LATEST_S:
        return round(float(time) * 1e6)
    raise InputError("time must be a datetime, ISO text, or seconds since 1970.")
