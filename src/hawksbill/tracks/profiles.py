"""A profile counts how often someone moves from each of their places to each other. Moves can identify them."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise

from hawksbill.tracks.detector import Rule
from hawksbill.tracks.places import Visited, in_space
from hawksbill.tracks.stays import TrackStays, stays_of
from hawksbill.tracks.trace import Trace

type Point = Sequence[float]
type Move = tuple[Point, Point]
type Histogram = Mapping[tuple[int | None, int | None], int]

OFTEN = 3  # visits
FEWEST_MOVES = 5  # any handful of moves fits any profile
_NORMAL_95 = 1.6449
_UNSEEN_KINDS = 1000  # about how many other moves share the probability of the unseen


class Profile:
    def __init__(self, rule: Rule, stays: Iterable[TrackStays] = ()) -> None:
        self.places = Visited(rule)
        self.moves: Counter[tuple[int | None, int | None]] = Counter()
        for points, spans in stays:
            self.places.visit_all(points, spans)
            self.moves.update(self.histogram(moves_of(points.tolist(), self.places.reach_m)))

    def histogram(self, moves: Iterable[Move]) -> Histogram:
        """The moves between this profile's places. None is anywhere else."""
        return Counter((self.places.find(*start), self.places.find(*end)) for start, end in moves)

    def matches(self, histogram: Histogram) -> bool:
        """His_bin: most moves are the profile's own, and Pearson's test at 5% cannot tell them from it."""
        count, seen = sum(histogram.values()), {m: n for m, n in histogram.items() if m in self.moves}
        seen_count = sum(seen.values())
        if seen_count < max(FEWEST_MOVES, count / 2):
            return False
        scale = seen_count / self.moves.total()
        statistic = sum((seen.get(m, 0) - n * scale) ** 2 / (n * scale) for m, n in self.moves.items())
        expected_unseen = count * self._unseen_share()
        statistic += max(count - seen_count - expected_unseen, 0) ** 2 / expected_unseen
        return statistic <= _chi_square_95(len(self.moves))

    def log_likelihood(self, histogram: Histogram) -> float:
        unseen = self._unseen_share()
        each = (1 - unseen) / self.moves.total()
        return sum(n * math.log(self.moves[m] * each or unseen / _UNSEEN_KINDS) for m, n in histogram.items())

    def _unseen_share(self) -> float:
        """The Good-Turing chance of a new move, within bounds: a thinned trace skips stays, and so makes some."""
        once = sum(count == 1 for count in self.moves.values())
        return min(max(once / self.moves.total(), 0.1), 0.5)


def profiles_of(trace: Trace, rule: Rule) -> list[Profile]:
    return [Profile(rule, [stays]) for stays in stays_of(trace, rule)]


def moves_of(points: Sequence[Point], reach_m: float) -> list[Move]:
    """Pairs of consecutive stays that are too far apart to be one place."""
    return [(a, b) for a, b in pairwise(points) if math.dist(in_space(*a), in_space(*b)) > reach_m]


def anonymity(fits: Sequence[tuple[Profile, Histogram]]) -> float:
    """Deg_anonymity: the entropy of the posterior over the profiles that match, as a share of its greatest."""
    scores = [profile.log_likelihood(histogram) for profile, histogram in fits if profile.matches(histogram)]
    if len(scores) < 2:
        return 0.0 if scores else 1.0
    best = max(scores)
    weights = [math.exp(score - best) for score in scores]
    total = sum(weights)
    entropy = (
        math.log(total) - sum(w * (score - best) for w, score in zip(weights, scores, strict=True)) / total
    )
    return min(entropy / math.log(len(fits)), 1.0)


def _chi_square_95(freedom: int) -> float:
    """Wilson and Hilferty's approximation: 2.5% low at one degree of freedom, and closer above."""
    spread = 2 / (9 * freedom)
    return freedom * (1 - spread + _NORMAL_95 * math.sqrt(spread)) ** 3
