"""The matrix with the least expected loss under geo-indistinguishability (Bordenabe et al. 2014)."""

import numpy as np

from hawksbill.core.arrays import Floats, Ints, Mask
from hawksbill.errors import CheckFailed, require

TOTAL = 2**52
"""Each row of a matrix is whole numbers with this sum, so the matrix that is verified is the one sampled."""

_EXACT_UP_TO = 60  # inputs
_DILATION = 1.05  # beyond that
_DEVEX = 1  # the default pricing works out its weights afresh whenever constraints are added
_SPARE = 1e-4  # of ε, given up to leave room for the repair


def solve(apart: Floats, cost: Floats) -> Ints:
    """`apart` is ε times the distance between inputs. `cost` is prior times loss, by input and output."""
    dilation = 1 + 1e-4 if len(apart) <= _EXACT_UP_TO else _DILATION
    tight = apart * (1 - _SPARE)
    edges, lengths = _spanner(tight, dilation)
    return _repaired(_optimum(edges, lengths, cost / (cost.mean() or 1)), tight, apart)


def is_private(counts: Ints, apart: Floats) -> bool:
    """The definition itself, for every two inputs and every output."""
    if (counts <= 0).any() or (counts.sum(axis=1) != TOTAL).any():
        return False
    logs = np.log(counts)
    return all(((row - logs).max(axis=1) <= limit).all() for row, limit in zip(logs, apart, strict=True))


def _spanner(apart: Floats, dilation: float) -> tuple[Mask, Floats]:
    """Pairs and shortened lengths for them, such that some path is no longer than each distance."""
    paths, edges = np.where(np.eye(len(apart)), 0, np.inf), np.zeros(apart.shape, np.bool_)
    for a, b in zip(*np.unravel_index(np.argsort(apart, None, "stable"), apart.shape), strict=True):
        if paths[a, b] > dilation * apart[a, b]:
            edges[a, b] = edges[b, a] = True
            through = paths[:, a, None] + apart[a, b] + paths[b]
            paths = np.minimum(paths, np.minimum(through, through.T))
    return edges, apart / max(1, (paths / (apart + 1e-300)).max())


def _optimum(edges: Mask, lengths: Floats, cost: Floats) -> Floats:
    """Start from the constraints that stop a column falling away from its output, and add any that are broken."""
    highs = require("highspy", extra="optimal").Highs()
    highs.silent()
    highs.setOptionValue("simplex_dual_edge_weight_strategy", _DEVEX)
    inputs, outputs = cost.shape
    cells = np.arange(cost.size).reshape(cost.shape)
    highs.addVars(cost.size, np.zeros(cost.size), np.full(cost.size, np.inf))
    highs.changeColsCost(cost.size, cells.ravel(), cost.ravel())
    highs.addRows(
        inputs, np.ones(inputs), np.ones(inputs), cost.size, cells[:, 0], cells.ravel(), np.ones(cost.size)
    )
    high, low = np.nonzero(edges & (lengths < 18))  # the repair sees to smaller ratios
    ratio = np.exp(-lengths[high, low])
    away = lengths[(cost / (cost.sum(axis=1, keepdims=True) + 1e-300)).argmin(axis=0)].T
    wanted = away[low] - away[high] > 0.95 * lengths[high, low, None]
    added = np.zeros_like(wanted)
    while True:
        edge, output = np.nonzero(wanted)
        count = len(edge)
        index = np.stack([cells[high[edge], output], cells[low[edge], output]], axis=1).ravel()
        values = np.stack([ratio[edge], -np.ones(count)], axis=1).ravel()
        highs.addRows(
            count, np.full(count, -np.inf), np.zeros(count), 2 * count, 2 * np.arange(count), index, values
        )
        highs.run()
        matrix = np.array(highs.getSolution().col_value).reshape(inputs, outputs)
        added |= wanted
        wanted = (ratio[:, None] * matrix[high] - matrix[low] > 1e-7) & ~added
        if not wanted.any():
            return matrix


def _repaired(matrix: Floats, tight: Floats, apart: Floats) -> Ints:
    """A solver leaves zeros beside non-zeros. Raise them, then mix in as little of a constant row as verifies."""
    matrix = np.stack([(matrix.clip(0) * ratio[:, None]).max(axis=0) for ratio in np.exp(-tight)])
    matrix /= matrix.sum(axis=1, keepdims=True)
    for share in np.logspace(-8, 0, 17):
        counts: Ints = (((1 - share) * matrix + share / matrix.shape[1]) * TOTAL).astype(np.int64)
        counts[np.arange(len(counts)), counts.argmax(axis=1)] += TOTAL - counts.sum(axis=1)
        if is_private(counts, apart):
            return counts
    raise CheckFailed("The optimal mechanism could not be verified. Use --move best.")
