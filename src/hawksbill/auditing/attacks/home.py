"""A track keeps coming back to its nest, den or home."""

from collections.abc import Iterator

import numpy as np

from hawksbill.auditing import space
from hawksbill.auditing.attacks.averaging import averages
from hawksbill.auditing.result import NEAR
from hawksbill.auditing.scene import Attack, Guesses, Scene
from hawksbill.core.arrays import Floats, Ints, sample
from hawksbill.core.sphere import length

_FEWEST_FIXES = 20
_MOST_FIXES = 3000
_MOST_TRACKS = 200
_AT_HOME = 0.1  # the least share of a track's fixes that makes a spot its home


def _home(scene: Scene) -> Iterator[Guesses]:
    homes, draws, guesses, proofs = [], [], [], []
    for rows in _tracks(scene):
        true = scene.true[rows]
        home = space.busiest(true, NEAR * scene.radius_m / 4)
        at_home = length(true - home) <= NEAR * scene.radius_m
        if at_home.mean() >= _AT_HOME:
            homes.append(true[length(true - home).argmin()])
            draws.append(np.bincount(scene.draw[rows[at_home]]).argmax())
            guess, proof = zip(*_estimates(scene, rows), strict=True)
            guesses.append(guess)
            proofs.append(proof)
    if homes:
        for at, proven in zip(np.swapaxes(guesses, 0, 1), np.transpose(proofs), strict=True):
            yield Guesses(at, np.array(homes), np.array(draws), proven=proven)


def _tracks(scene: Scene) -> Iterator[Ints]:
    sizes = np.bincount(scene.individual)
    longest = np.argsort(-sizes, kind="stable")[:_MOST_TRACKS]
    longest = longest[sizes[longest] >= _FEWEST_FIXES]
    if len(sizes) > 1 or scene.published.time:
        candidates = np.flatnonzero(np.isin(scene.individual, longest))
        who = scene.individual[candidates]
        for individual in longest:
            rows = candidates[who == individual]
            yield rows[sample(len(rows), _MOST_FIXES)]


def _estimates(scene: Scene, rows: Ints) -> Iterator[tuple[Floats, bool]]:
    """The busiest spot, the middle of the track, and the middle of the published points around the first."""
    seen = scene.seen[rows]
    busiest = space.busiest(seen, scene.noise_m)
    yield busiest, False
    yield seen.mean(axis=0), False
    yield space.medians(seen, np.zeros(len(rows), np.int64))[0], False
    distance = length(seen - busiest)
    around = rows[distance <= max(2.5 * scene.noise_m, distance.min())]
    around = around[np.unique(scene.draw[around], return_index=True)[1]]
    for at, proven in averages(scene.seen[around], scene.true[around], np.zeros_like(around), scene.radius_m):
        yield at[0], bool(proven[0])


HOME = Attack(
    "home",
    "Finding the nest, den or home",
    "Someone looks for the spot that each animal or person keeps coming back to.",
    "no track keeps returning to one spot",
    _home,
)
