"""Averaging the noise away: over repeats, over clusters of sites, and over releases."""

from collections.abc import Iterator

import numpy as np
lazy from scipy.special import chdtri

from hawksbill.auditing import space
from hawksbill.auditing.attacks.linking import Groups, links
from hawksbill.auditing.result import NEAR
from hawksbill.auditing.scene import Attack, Guesses, Scene
from hawksbill.auditing.verdict import LUCK, MOST_DRAWS_BY_CHANCE
from hawksbill.core.arrays import Floats, Ints, Mask
from hawksbill.core.sphere import apart_m, length


def averages(seen: Floats, true: Floats, labels: Ints, radius_m: float) -> Iterator[tuple[Floats, Mask]]:
    """The mean and the median of each group of distinct published points, and where they are proven."""
    centres = space.means(seen, labels)
    steady = _steady(seen, labels, centres, NEAR * radius_m)
    for at in (centres, space.medians(seen, labels)):
        yield at, steady & gathered(at, true, labels, radius_m)


def gathered(at: Floats, true: Floats, labels: Ints, radius_m: float) -> Mask:
    """Whether each guess is near the truth behind more of its group's draws than one lucky site has."""
    near = np.bincount(labels, apart_m(at[labels], true) <= NEAR * radius_m)
    return (near > MOST_DRAWS_BY_CHANCE) & (near > LUCK * np.bincount(labels))


def _steady(seen: Floats, labels: Ints, centres: Floats, limit_m: float) -> Mask:
    """Whether the mean of as many fresh draws would be within the limit more often than not."""
    sizes = np.bincount(labels)
    squares = np.bincount(labels, length(seen - centres[labels]) ** 2)
    # An upper bound on the variance, allowing for the number of groups in which it could be low by chance.
    counts, which = np.unique(sizes, return_inverse=True)
    variance = 2 * squares / chdtri(2 * np.maximum(counts - 1, 1), 1 - 0.05 / len(sizes))[which]
    steady: Mask = np.log(2) * variance / sizes <= limit_m**2
    return steady


def targets(at: Floats, true: Floats, labels: Ints, proven: Mask) -> Ints:
    """The row on which each group's guess is scored: any one, or a near one where the guess is proven."""
    rows = np.empty(len(at), np.int64)
    rows[labels] = np.arange(len(labels))
    if len(sure := np.flatnonzero(proven[labels])):
        farthest_first = sure[np.argsort(-apart_m(at[labels[sure]], true[sure]))]
        count = np.bincount(labels[farthest_first], minlength=len(at))
        by_group = farthest_first[np.argsort(labels[farthest_first], kind="stable")]
        # The nearest quarter is within the limit by the proof, so its farthest is a fair figure.
        rows[proven] = by_group[(np.cumsum(count) - 1 - (count * LUCK).astype(np.int64))[proven]]
    return rows


def _pooled(scene: Scene, groups: Groups) -> Iterator[Guesses]:
    true = scene.true[groups.rows]
    for at, proven in averages(scene.seen[groups.rows], true, groups.labels, scene.radius_m):
        rows = groups.rows[targets(at, true, groups.labels, proven)]
        yield Guesses(at, scene.true[rows], scene.draw[rows], groups.columns, proven)


def _repeats(scene: Scene) -> Iterator[Guesses]:
    for groups in links(scene).repeats:
        yield from _pooled(scene, groups)


def _clusters(scene: Scene) -> Iterator[Guesses]:
    for groups in links(scene).clusters:
        yield from _pooled(scene, groups)


def _releases(scene: Scene) -> Iterator[Guesses]:
    """The attacker is taken to link records across files, as their dates and species usually allow."""
    if not scene.earlier:
        return
    scenes = [scene, *scene.earlier]
    site = scene.truth.same_point[np.concatenate([each.record for each in scenes])]
    seen, true = (np.concatenate([getattr(each, name) for each in scenes]) for name in ("seen", "true"))
    weights = np.concatenate([np.full(len(each.rows), each.noise_m**-2) for each in scenes])
    own = space.one_of_each(site[: len(scene.rows)])
    own = own[np.isin(site[own], site[len(scene.rows) :])]
    if not len(own):
        return
    label_of = np.full(site.max() + 1, -1)
    label_of[site[own]] = np.arange(len(own))
    once = space.one_of_each(space.codes(site, *seen.T))
    once = once[label_of[site[once]] >= 0]
    labels = label_of[site[once]]
    for at, proven in averages(seen[once], true[once], labels, scene.radius_m):
        yield Guesses(at, scene.true[own], scene.draw[own], proven=proven)
    yield Guesses(space.means(seen[once], labels, weights[once]), scene.true[own], scene.draw[own])


REPEATS = Attack(
    "repeats",
    "Averaging repeats",
    "Someone averages the records of one site. If each was moved afresh, the moves cancel out.",
    "no site repeats",
    _repeats,
)
CLUSTERS = Attack(
    "clusters",
    "Averaging clusters",
    "Someone goes to the middle of each cloud of published points, as many sites close together would leave.",
    "the published points form no cluster",
    _clusters,
)
RELEASES = Attack(
    "releases",
    "Averaging releases",
    "Someone collects every file that holds the same records, and averages them.",
    "needs two releases of the same records",
    _releases,
)
