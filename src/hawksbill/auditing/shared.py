"""The columns that a published table still has from the true one, as they are or as pseudonyms."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import polars as pl

from hawksbill.auditing.replay import Replay
from hawksbill.auditing.scene import Sheet
from hawksbill.core.arrays import sample
from hawksbill.formats.cells import as_numbers, as_text, is_missing
from hawksbill.formats.headers import squashed
from hawksbill.formats.locate.layout import named_column
from hawksbill.release import pseudonyms
from hawksbill.release.names import Role, meaning_of

_PROBE_ROWS = 1000


class Shared(NamedTuple):
    """One column of both tables, in a form in which a row's cells are equal."""

    name: str
    true: pl.Series
    published: pl.Series

    @property
    def is_id(self) -> bool:
        return meaning_of(self.name).role in (Role.ID, Role.SITE)


def shared_columns(truth: Sheet, published: Sheet, replays: Sequence[Replay]) -> list[Shared]:
    rewritten = (Role.UNCERTAINTY, Role.NOTE, Role.COORDINATES)
    alike = {squashed(name): name for name in truth.others}
    found: list[Shared] = []
    for name in published.others:
        true_name = name if name in truth.others else alike.get(squashed(name))
        if true_name and meaning_of(name).role not in rewritten:
            forms = _forms(truth, published, replays, true_name, name)
            found += islice((form for form in forms if _survives(form, truth, published)), 1)
    return found


def named_id(truth: Sheet, published: Sheet, replays: Sequence[Replay], name: str) -> Shared:
    true_name, our_name = (named_column(name, each.others, where=each.name) for each in (truth, published))
    return max(
        _forms(truth, published, replays, true_name, our_name), key=lambda form: _known_share(form, published)
    )


def needs_another_key(ids: Shared) -> bool:
    """Whether the published ids are pseudonyms that this key does not make, and so say nothing either way."""
    ours = as_text(ids.published).drop_nulls()
    return ours.str.contains(pseudonyms.SHAPE).any() and not ours.is_in(as_text(ids.true).implode()).any()


def _forms(
    truth: Sheet, published: Sheet, replays: Sequence[Replay], true_name: str, name: str
) -> Iterator[Shared]:
    """As pseudonyms or text, and then as numbers, which another tool may have written in its own way."""
    true, ours = as_text(truth.located.frame[true_name]), as_text(published.located.frame[name])
    renamings = [replay.method.pseudonyms for replay in replays]
    if renamings and ours.str.contains(pseudonyms.SHAPE).any():
        first = renamings[0](true)
        if len(renamings) > 1 and not ours.is_in(first.implode()).all():  # each setting has its own
            for other in (true, *(renaming(true) for renaming in renamings[1:])):
                names = pl.DataFrame({"old": other, "new": first}).drop_nulls().unique("old")
                ours = ours.replace(names["old"], names["new"])
        true = first
    yield Shared(name, true, ours)
    yield Shared(name, *(text.str.strip_chars().set(is_missing(text), None) for text in (true, ours)))
    if as_numbers(ours).count():
        yield Shared(name, as_numbers(true), as_numbers(ours))


def _known_share(column: Shared, published: Sheet) -> float:
    """How many of the published cells stand in the true column."""
    probe = column.published.gather(published.placed[sample(len(published.placed), _PROBE_ROWS)]).drop_nulls()
    known = column.true.filter(column.true.is_in(probe.implode()))
    return int(probe.is_in(known.unique().implode()).sum()) / max(len(probe), 1)


def _survives(column: Shared, truth: Sheet, published: Sheet) -> bool:
    blank, blank_before = (
        cells.is_null().to_numpy()[sheet.placed].mean()
        for cells, sheet in ((column.published, published), (column.true, truth))
    )
    return blank <= blank_before + 0.02 and _known_share(column, published) >= 0.99
