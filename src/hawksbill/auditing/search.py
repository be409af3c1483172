"""The search of every byte of a release for true coordinates, besides its published points."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property

import numpy as np
import polars as pl

from hawksbill.auditing import notations
from hawksbill.auditing.contents import contents
from hawksbill.auditing.matching import Secrets, fewest_decimals, rounded
from hawksbill.auditing.notations import Content, Notation
from hawksbill.auditing.publication import Publication
from hawksbill.auditing.result import Leak
from hawksbill.auditing.scene import Sheet
from hawksbill.core.arrays import Floats, Ints, Mask
from hawksbill.formats.cells import as_text

_FARTHEST_PARTNER = 3  # numbers apart, for a latitude and a longitude to count as one point
_FEWEST_DECIMALS_ALONE = 5


class _Seeker:
    """Looks for the true points in one notation."""

    def __init__(self, notation: Notation, true: Floats, published: Floats, radius_m: float) -> None:
        self.notation, self._published = notation, published
        true, most = notation.write(true), notation.most_decimals
        self._ranges = [(max(float(axis.min()) - 1, 1e-3), float(axis.max()) + 1) for axis in true]
        self._pairs = Secrets(
            true, block_deg=0.1, places=range(min(fewest_decimals(radius_m), most), most + 1)
        )
        self._alone = Secrets(
            true.reshape(1, -1), block_deg=1, places=range(_FEWEST_DECIMALS_ALONE, most + 1)
        )

    def find(self, content: Content) -> Floats:
        """The numbers in it that are true coordinates."""
        pairs, alone = [np.empty((2, 0))], [np.empty(0)]
        for run in self.notation.read(content):
            at = np.flatnonzero(self._fits(run, 0) | self._fits(run, 1))
            if not len(at):
                continue
            values = run[at].astype(np.float64)
            unexplained = ~pl.Series(rounded(values, self._places)).is_in(self._known).to_numpy()
            alone.append(values[unexplained])
            for gap in range(1, _FARTHEST_PARTNER + 1):
                near = (at[gap:] - at[:-gap] <= _FARTHEST_PARTNER) & (unexplained[gap:] | unexplained[:-gap])
                both = np.stack([values[:-gap][near], values[gap:][near]])
                pairs += [
                    pair[:, self._fits(pair[0], 0) & self._fits(pair[1], 1)] for pair in (both, both[::-1])
                ]
        points, numbers = np.hstack(pairs), np.hstack(alone)
        found = points[:, self._pairs.among(points)].ravel()
        return found if len(found) or not self.notation.alone else numbers[self._alone.among(numbers[None])]

    def _fits(self, numbers: Floats, axis: int) -> Mask:
        low, high = self._ranges[axis]
        return (numbers >= low) & (numbers <= high)

    @property
    def _places(self) -> int:
        return min(self.notation.most_decimals, 8)

    @cached_property
    def _known(self) -> pl.Series:
        return (
            pl.Series(rounded(self.notation.write(self._published).ravel(), self._places)).unique().implode()
        )


def search(
    truths: Sequence[Sheet], shown: Mapping[Sheet, Ints], publication: Publication, radius_m: float
) -> list[Leak]:
    """`shown` holds the true rows that are published exactly on purpose."""
    seekers = [
        _Seeker(notation, true, published, radius_m)
        for view, written in ((_degrees, notations.DEGREES), (_projected, notations.PROJECTED))
        for true, published in [(_gathered(truths, view, shown), _gathered(publication.sheets, view, {}))]
        if true.size
        for notation in written
    ]
    leaks: list[Leak] = []
    opaque = publication.path is None
    for label, data in contents(publication.path) if publication.path else ():
        content = Content(data)
        opaque |= content.binary
        leaks += _leaks(label, content, seekers, publication)
    if opaque and not leaks:  # a binary format can compress or split its cells, so they are searched as read
        for sheet in publication.sheets:
            cells = pl.DataFrame([as_text(sheet.located.frame[column]) for column in sheet.others])
            text = cells.write_csv(separator="|", quote_style="never") if cells.width else ""
            leaks += _leaks(sheet.name, Content(text.encode()), seekers, publication)
    return leaks


def _leaks(label: str, content: Content, seekers: list[_Seeker], publication: Publication) -> Iterator[Leak]:
    for seeker in seekers:
        if len(found := seeker.find(content)):
            columns = [name for sheet in publication.sheets for name in _holding(sheet, seeker, found)]
            yield Leak("present", label, tuple(dict.fromkeys(columns)), "true coordinates are written here.")
            return


def _holding(sheet: Sheet, seeker: _Seeker, found: Floats) -> Iterator[str]:
    for column in sheet.others:
        content = Content(as_text(sheet.located.frame[column]).unique().str.join("\n").item().encode())
        if any(np.isin(run, found).any() for run in seeker.notation.read(content)):
            yield column


def _gathered(
    sheets: Sequence[Sheet], view: Callable[[Sheet], list[Floats]], but: Mapping[Sheet, Ints]
) -> Floats:
    forms = [np.delete(form, but.get(sheet, []), axis=1) for sheet in sheets for form in view(sheet)]
    points = np.hstack([np.empty((2, 0)), *forms])
    return points.compress(np.isfinite(points).all(axis=0), axis=1)


def _degrees(sheet: Sheet) -> list[Floats]:
    """In WGS 84, and as written if that differs."""
    wgs84, position = np.stack([sheet.located.lat, sheet.located.lon]), sheet.located.position
    return (
        [wgs84, _as_written(sheet)]
        if position.wraps or (position.crs and not position.projected)
        else [wgs84]
    )


def _projected(sheet: Sheet) -> list[Floats]:
    return [_as_written(sheet)] if sheet.located.position.projected else []


def _as_written(sheet: Sheet) -> Floats:
    return np.stack([reading.values for reading in sheet.located.position.readings(sheet.located.frame)])
