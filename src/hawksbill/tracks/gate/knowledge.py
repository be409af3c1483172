"""What a gate knows of its owner, and what each app has seen of it."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass

from hawksbill.errors import InputError
from hawksbill.tracks.detector import Rule
from hawksbill.tracks.gate.zones import Zone, Zones
from hawksbill.tracks.profiles import OFTEN, Point, Profile, anonymity, moves_of

WITHIN = "within the thresholds"


@dataclass(frozen=True)
class Thresholds:
    max_total: float = 0
    max_sensitive: float = 0
    min_anonymity: float | None = None
    """With None, what an app has seen may never match the profile."""

    def __post_init__(self) -> None:
        for name, share in vars(self).items():
            unset = share is None and name == "min_anonymity"
            if not unset and not (isinstance(share, int | float) and 0 <= float(share) <= 1):
                raise InputError(f"--{name.replace('_', '-')} must be a number from 0 to 1.")


class Knowledge:
    def __init__(self, rule: Rule, zones: Zones, thresholds: Thresholds, others: Sequence[Profile]) -> None:
        self.zones, self.profile = zones, Profile(rule)
        self._thresholds, self._others = thresholds, others
        self._last: dict[Hashable, Point] = {}
        self._often: set[int] = set()
        self._named: set[int] = set()
        self._seen: dict[str, set[int]] = defaultdict(set)
        self._verdicts: dict[tuple[str, tuple[Zone, ...]], str] = {}

    def add_stay(self, individual: Hashable, lat: float, lon: float) -> None:
        places, place = self.profile.places, self._add_place(lat, lon)
        places.visits[place] += 1
        if places.visits[place] >= OFTEN:
            self._often.add(place)
        moves = moves_of([self._last.get(individual, (lat, lon)), (lat, lon)], places.reach_m)
        self.profile.moves.update(self.profile.histogram(moves))
        self._last[individual] = (lat, lon)

    def add_named(self, lat: float, lon: float) -> None:
        self._named.add(self._add_place(lat, lon))

    def _add_place(self, lat: float, lon: float) -> int:
        place = self.profile.places.find_or_add(lat, lon)
        self.zones.cover(lat, lon, place)
        self._verdicts.clear()
        return place

    def show(self, app: str, zones: Sequence[Zone]) -> bool:
        """Count these zones' places as seen by the app, and say whether any is new to it."""
        seen = self._seen[app]
        before = len(seen)
        seen.update(*(zone.places for zone in zones))
        if len(seen) > before:
            self._verdicts.clear()
        return len(seen) > before

    def verdict(self, app: str, zones: Sequence[Zone]) -> str:
        """WITHIN, or why the app may not have an exact fix in these zones."""
        if not self._thresholds.max_total:
            return "near a known place"
        case = app, tuple(zones)
        if case not in self._verdicts:
            self._verdicts[case] = self._judge(app, {place for zone in zones for place in zone.places})
        return self._verdicts[case]

    def _judge(self, app: str, here: set[int]) -> str:
        limits, seen = self._thresholds, self._seen[app] | here
        if here & self._named:
            return "near a place that you named"
        if len(seen) / len(self.profile.places.visits) > limits.max_total:
            return "PoI_total would pass its threshold"
        if self._often and len(seen & self._often) / len(self._often) > limits.max_sensitive:
            return "PoI_sensitive would pass its threshold"
        # In time, the app would see every move between the places that it is given.
        moves = {move: count for move, count in self.profile.moves.items() if seen.issuperset(move)}
        if not self.profile.matches(moves):
            return WITHIN
        if limits.min_anonymity is None:
            return "the moves would match the profile"
        anchors = dict(enumerate(self.profile.places.anchors))
        made = [(anchors[a], anchors[b]) for (a, b), count in moves.items() for _ in range(count)]  # type: ignore[index]
        fits = [(self.profile, moves), *((other, other.histogram(made)) for other in self._others)]
        return WITHIN if anonymity(fits) >= limits.min_anonymity else "Deg_anonymity would pass its threshold"
