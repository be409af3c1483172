"""Telling a leak from a lucky draw. The rule is argued in docs/audit.md."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
lazy from scipy.special import bdtrc

from hawksbill.auditing import space
from hawksbill.auditing.result import NEAR, AttackResult, Leak
from hawksbill.auditing.scene import Attack, Guesses, Scene
from hawksbill.core.arrays import Floats
from hawksbill.core.sphere import apart_m
from hawksbill.core.units import counted, spoken, two_figures

LUCK = 0.25
"""The most that luck may bring within the limit: twice the share of a place that lies within it."""

SURPRISE = 2e-4
"""A result that luck gives less often than this is systematic."""

MOST_DRAWS_BY_CHANCE = 4
"""The places, and so the draws, that one site can straddle."""

_FINEST = 0.001  # radii: rounded coordinates can be equal by chance, so no miss counts as less
_MOST_SPACED = 5000


@dataclass(frozen=True, eq=False, repr=False)
class _Score:
    scene: Scene
    guesses: Guesses
    miss_m: Floats
    leak: str | None


def run_attack(attack: Attack, scenes: Sequence[Scene]) -> tuple[AttackResult, list[Leak]]:
    """The strongest form of the attack on any of the scenes, and a leak for each file that it breaks."""
    scenes = [scene for scene in scenes if len(scene.rows) or not attack.on_masked_rows]
    scores = [_score(scene, guesses) for scene in scenes for guesses in attack.run(scene) if len(guesses.at)]
    if not scores:
        return AttackResult(attack.name, attack.title, attack.explanation, skipped=attack.needs), []
    scores.sort(key=lambda score: (score.leak is None, np.median(score.miss_m)))
    best, leaks = scores[0], {}
    for score in reversed(scores):
        if score.leak:
            file, columns = score.scene.published.name, score.guesses.columns or score.scene.position_columns
            leaks[file] = Leak(attack.name, file, columns, f"{attack.title.lower()} {score.leak}.")
    median_m, far_m = np.quantile(best.miss_m, [0.5, 0.9])
    result = AttackResult(
        attack.name,
        attack.title,
        attack.explanation,
        leak=bool(leaks),
        file=best.scene.published.name,
        guesses=len(best.miss_m),
        miss_m=float(f"{round(median_m, 1):.3g}"),
        area_m2=two_figures(round(math.pi * far_m**2)),
        near_share=round(float(np.mean(best.miss_m <= NEAR * best.scene.radius_m)), 3),
        guessed=space.to_spots(best.guesses.at),
        true=space.to_spots(best.guesses.true),
    )
    return result, list(leaks.values())


def _score(scene: Scene, guesses: Guesses) -> _Score:
    miss_m = apart_m(guesses.at, guesses.true)
    leak = guesses.leak or (_systematic(scene, guesses, miss_m) if guesses.judged else None)
    return _Score(scene, guesses, miss_m, leak)


def _systematic(scene: Scene, guesses: Guesses, miss_m: Floats) -> str | None:
    limit_m = NEAR * scene.radius_m
    if guesses.proven is not None and (found := guesses.proven & (miss_m <= limit_m)).any():
        return _found(int(found.sum()), float(miss_m[found].max()))
    trials = _independent(scene, guesses, miss_m)
    near_m = np.sort(trials[trials <= limit_m]).clip(min=_FINEST * scene.radius_m)
    luck = LUCK * (near_m / limit_m) ** (1 if guesses.narrow or scene.confined else 2)
    chance = bdtrc(np.arange(len(near_m)), len(trials), luck)  # of at least so many, at least so near
    if (chance < SURPRISE).any():
        return f"{_found(len(near_m), float(near_m[-1]))} out of {len(trials):,}, which luck does not explain"
    return None


def _independent(scene: Scene, guesses: Guesses, miss_m: Floats) -> Floats:
    """The misses of guesses that do not share their luck."""
    trials = space.one_of_each(guesses.draw)
    if guesses.pooled:
        shared = scene.rows_of_draw[guesses.draw[trials]] > 1
        crowded = trials[shared][:_MOST_SPACED]
        if len(crowded):
            crowded = crowded[space.spaced(guesses.true[crowded], 2 * scene.radius_m)]
        trials = np.concatenate([trials[~shared], crowded])
    return miss_m[trials]


def _found(count: int, within_m: float) -> str:
    return f"finds {counted(count, 'site')} to within {spoken(max(within_m, 1))}"
