"""The iterative Bayesian update, stopped where it best predicts draws that it has not seen."""

import numpy as np

from hawksbill.core.arrays import Floats, Ints, Mask
from hawksbill.utility.channel import Channel

MOST_ROUNDS = 500
FOLDS = 5
_PATIENCE = 5
_LEAST_GAIN = 1e-5  # in held-out log likelihood for each record
_STRAY = 1e-3  # the share of draws expected far from all others, so that a lone one decides nothing


def update(channel: Channel, estimate: Floats, observed: Floats, expected: Floats) -> Floats:
    """One round: each cell gets its posterior share of what was observed. `expected` is the estimate's spread."""
    better = channel.gather(observed / np.maximum(expected, 1e-14), seen_only=True)
    better *= estimate
    better /= better.sum()
    return better


def unmix(channel: Channel, cells: Ints, records: Ints) -> tuple[Floats, int]:
    """The true shares, and the rounds taken. Each draw has a cell and a number of records."""
    # The best predictor of other draws is the prior. One more round applies it to the records in hand.
    rounds = _best_rounds(channel, cells, records) + 1
    estimate, observed = channel.areas(), _shares(channel, cells, records)
    for _ in range(rounds):
        estimate = update(channel, estimate, observed, channel.spread(estimate, seen_only=True))
    return estimate, rounds


def _best_rounds(channel: Channel, cells: Ints, records: Ints) -> int:
    """Whole draws are held out. Splitting a place's records would reward learning its noise by heart."""
    if len(cells) < FOLDS:
        return 0
    fold = np.random.default_rng(0).permutation(len(cells)) % FOLDS
    fits = [_Fit(channel, cells, records, held_out=fold == each) for each in range(FOLDS)]
    best_score, best_rounds = -np.inf, 1
    for rounds in range(1, MOST_ROUNDS + 1):
        score = sum(fit.advance() for fit in fits) / records.sum()
        if score > best_score + _LEAST_GAIN:
            best_score, best_rounds = score, rounds
        elif rounds >= best_rounds + _PATIENCE:
            break
    return best_rounds


class _Fit:
    def __init__(self, channel: Channel, cells: Ints, records: Ints, *, held_out: Mask) -> None:
        self._channel, self._estimate = channel, channel.areas()
        self._expected = channel.spread(self._estimate, seen_only=True)
        self._observed = _shares(channel, cells[~held_out], records[~held_out])
        unseen = np.bincount(cells[held_out], records[held_out])
        self._cells = np.flatnonzero(unseen)
        self._records, self._floor = unseen[self._cells], _STRAY * self._estimate[self._cells]

    def advance(self) -> float:
        """Take one round, and give the log likelihood of the draws held out."""
        self._estimate = update(self._channel, self._estimate, self._observed, self._expected)
        self._expected = self._channel.spread(self._estimate, seen_only=True)
        return float((self._records * np.log(self._expected[self._cells] + self._floor)).sum())


def _shares(channel: Channel, cells: Ints, records: Ints) -> Floats:
    shares: Floats = (
        np.bincount(cells, records, minlength=channel.shape[0] * channel.shape[1]) / records.sum()
    )
    return shares
