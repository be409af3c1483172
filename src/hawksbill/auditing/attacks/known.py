"""The attacker who knows where one record truly is."""

from collections.abc import Iterator

import numpy as np

from hawksbill.auditing import space
from hawksbill.auditing.scene import Attack, Guesses, Scene
from hawksbill.core.arrays import sample
from hawksbill.core.sphere import length

_MOST_SITES = 20_000
_NEIGHBOURS = 8


def _known_record(scene: Scene) -> Iterator[Guesses]:
    """Only sites beyond the radius count: the known record points to nearer ones without any release."""
    rows = scene.distinct[:_MOST_SITES]
    known, sought = rows[::2], rows[1::2]
    if not len(sought):
        return
    ranks = range(1, min(_NEIGHBOURS, len(known)) + 1)
    near = known[space.tree(scene.true[known]).query(scene.true[sought], list(ranks))[1]]
    options = np.column_stack([near, np.roll(known, 1)[: len(sought)]])
    beyond = length(scene.true[options] - scene.true[sought, None]) > scene.radius_m
    usable = beyond.any(axis=1)
    if usable.any():
        known, sought = options[np.arange(len(sought)), beyond.argmax(axis=1)][usable], sought[usable]
    else:  # all of the data lies within the radius
        known = options[:, -1]
    at = scene.seen[sought] + scene.true[known] - scene.seen[known]
    yield Guesses(at, scene.true[sought], scene.draw[sought], pooled=not usable.any())


def _same_point(scene: Scene) -> Iterator[Guesses]:
    known = np.empty(len(scene.rows_of_draw), np.int64)
    known[scene.draw[scene.distinct]] = scene.distinct
    site = scene.truth.same_point[scene.record]
    sought = np.flatnonzero(site != site[known[scene.draw]])
    sought = sought[sample(len(sought), _MOST_SITES)]
    yield Guesses(scene.true[known[scene.draw[sought]]], scene.true[sought], scene.draw[sought], judged=False)


KNOWN_RECORD = Attack(
    "known_record",
    "Undoing one known record's move",
    "Someone who knows where one record is sees how it was moved, and moves the others back the same way.",
    "there is only one published point",
    _known_record,
)
SAME_POINT = Attack(
    "same_point",
    "Searching around a known record",
    "Someone who knows where one record is looks there for the others that share its published point. "
    "In a colony they will be close. No masking hides that, so this is reported and never fails a release.",
    "no two sites share a published point",
    _same_point,
)
