"""The iterative Bayesian update, stopped where it best predicts draws that it has not seen."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from hawksbill.core.arrays import Floats, Ints
from hawksbill.core.guarantee import Per
from hawksbill.utility.channel import Channel, Shares

# Limits on the work, and on rounding.
_FOLDS, _MOST_ROUNDS = 5, 500
_PATIENCE = 5  # rounds with no gain, after which the search stops
_LEAST_GAIN = 1e-5  # in mean held-out log likelihood
_TINY = 1e-8  # a smaller share is lost in the channel's rounding
_FLOOR = 1e-6  # of a blur's peak, which keeps its rounding out of ratios

# Empirical. docs/density.md shows how the error changes with each.
_FOCUS = 40  # the power to which the outline of the tightest colony is raised
_EVEN = 2  # times the bunching of evenly filled places, up to which records count as smooth
_VOTE = 0.1  # the power of its records by which a draw counts towards the middle of its colony
_STRAY = 1e-3  # the share of draws expected far from all others, so that a lone one decides nothing
_LONELY_RECORD = 0.2  # a draw's own part of the evidence around it, above which it starts to stay
_LONELY_PLACE = {0.5: 0.8, 2: 0.42, 4: 0.26}  # the same, by the side of a cell in units of 1/ε
_HANDOVER = 0.2  # the rise in that part over which a draw goes from shared out to left in place


def lonely_part(per: Per, side: float) -> float:
    """Sharing out a draw pays if its records fill several cells. A place's can, unless the cells are wide."""
    if per == "record":
        return _LONELY_RECORD
    return float(np.interp(side, list(_LONELY_PLACE), list(_LONELY_PLACE.values())))


def update(channel: Channel, estimate: Shares, observed: Shares, expected: Shares) -> Shares:
    """One round: each cell gets its posterior share of what was observed. `expected` is the estimate's spread."""
    better = channel.gather(observed / np.maximum(expected, _TINY))
    better *= estimate
    np.maximum(better, 0, out=better)
    return better


def unmix(channel: Channel, records: Ints, *, lonely: float) -> tuple[Shares, int]:
    """The true shares, and the rounds taken, from the number of records of each of the channel's draws.

    A draw that is over the `lonely` part of the evidence around it stays, for sharing it out only blurs it.
    """
    # A full place says more than a sparse one about where records are, but its draw is no more exact.
    evidence = np.sqrt(records)
    rounds = _best_rounds(channel, evidence)
    prior, _ = next(islice(_estimates(channel, evidence), rounds, None))
    votes = records.astype(np.float64) ** _VOTE
    around = channel.blur(channel.histogram(votes), 2)
    prior *= _focus(channel, evidence, around)
    own_parts = votes * (channel.meeting / np.maximum(around, _TINY)).take(channel.cells)
    shares = records / records.sum()
    unmoved = shares * ((own_parts - lonely) / _HANDOVER).clip(0, 1)
    moved = update(channel, prior, channel.histogram(shares - unmoved), channel.spread(prior))
    return moved + channel.histogram(unmoved), rounds + 1


def _focus(channel: Channel, evidence: Floats, around: Shares) -> Shares:
    """Weights that pull a tight colony to the middle of its draws, where more rounds would split it among them.

    Counts carry no noise. Where a few draws hold the evidence, the truth is tighter than those draws look.
    """
    total, squares = (channel.blur(channel.histogram(evidence**power), 2) for power in (1, 2))
    bunching = squares / (total + _FLOOR * total.max()) ** 2 - _EVEN * channel.place_cells
    tightness = (channel.meeting * bunching).clip(0, 1)  # about one over the number of draws nearby
    smooth = channel.blur(around, 1) + _FLOOR * around.max()
    weights: Shares = (smooth / channel.highest_near(smooth)) ** (_FOCUS * tightness) + _STRAY
    return weights.astype(np.float32)


def _estimates(channel: Channel, evidence: Floats) -> Iterator[tuple[Shares, Shares]]:
    """An even spread and then each round's estimate, with the published shares that it leads one to expect."""
    estimate, observed = channel.areas(), channel.histogram(evidence / evidence.sum())
    while True:
        expected = channel.spread(estimate)
        yield estimate, expected
        estimate = update(channel, estimate, observed, expected)


def _best_rounds(channel: Channel, evidence: Floats) -> int:
    """Whole draws are held out. Splitting a place's records would reward learning its noise by heart."""
    if len(evidence) < _FOLDS:
        return 0
    fold = np.random.default_rng(0).permutation(len(evidence)) % _FOLDS
    folds = [_scores(channel, evidence * (fold != each), evidence * (fold == each)) for each in range(_FOLDS)]
    best_score, best_rounds = -np.inf, 0
    for rounds in range(_MOST_ROUNDS):
        score = sum(map(next, folds)) / evidence.sum()
        if score > best_score + _LEAST_GAIN:
            best_score, best_rounds = score, rounds
        elif rounds >= best_rounds + _PATIENCE:
            break
    return best_rounds


def _scores(channel: Channel, seen: Floats, held_out: Floats) -> Iterator[float]:
    """The log likelihood of the draws held out, round by round."""
    unseen = channel.histogram(held_out)
    cells = np.flatnonzero(unseen)
    weights, floor = unseen.take(cells).astype(np.float64), _STRAY * channel.areas().take(cells)
    for _, expected in _estimates(channel, seen):
        yield float(weights @ np.log(expected.take(cells).clip(0) + floor))
