"""One release, from its tables to the scenes that attacks work on, and the true locations that it holds."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from hawksbill.auditing import unmasked
from hawksbill.auditing.pairing import Pairs, pair
from hawksbill.auditing.publication import Publication
from hawksbill.auditing.replay import Replay
from hawksbill.auditing.result import Leak, PairedTable, Spots
from hawksbill.auditing.scene import Scene, Sheet
from hawksbill.auditing.unpaired import unpaired_leaks
from hawksbill.core.arrays import Ints, Mask
from hawksbill.errors import InputError
from hawksbill.release import stamps
from hawksbill.release.names import Role, meaning_of
from hawksbill.release.settings import Publish

_UNJUDGED = (Role.PLACE, Role.TERRAIN, Role.MOVEMENT, Role.LINK, Role.TEXT)


@dataclass(repr=False)
class Examination:
    truths: Sequence[Sheet]
    radius_m: float
    id: str | None
    allow_exact: bool
    region: Any
    scenes: list[Scene] = field(default_factory=list)
    tables: list[PairedTable] = field(default_factory=list)
    leaks: list[Leak] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    unpaired: list[InputError] = field(default_factory=list)

    def add(self, publication: Publication, replays: Sequence[Replay]) -> dict[Sheet, Ints]:
        """Gives the true rows that this release means to show exactly."""
        shown: dict[Sheet, Ints] = {}
        confined = any(stated.move for stated in publication.stated)
        if not any(len(sheet.placed) for sheet in publication.sheets):
            self.unpaired.append(InputError(f"{publication.sheets[0].name} has no positions to audit."))
        for index, sheet in enumerate(publication.sheets):
            if not len(sheet.placed):
                continue
            try:
                truth, pairs = self._pair(sheet, index, replays)
            except InputError as error:
                self.unpaired.append(error)
                self._swapped(sheet, sheet.placed)
                for truth in filter(lambda truth: len(truth.placed), self.truths):
                    self.leaks += unpaired_leaks(truth, sheet, self.radius_m, confined=confined)
                continue
            exact = unmasked.at_own_point(truth, sheet, pairs, self.radius_m)
            meant = self._meant(publication, truth, sheet, pairs, exact)
            self._flag(sheet, np.flatnonzero(exact & ~meant), "at the true location")
            foreign = sheet.placed[~(exact | pairs.drawn)[sheet.placed]]
            if not (exact & ~meant).any():
                self._swapped(sheet, foreign)
            if columns := unmasked.unmoved_columns(truth, sheet, pairs, foreign):
                self.leaks.append(Leak("present", sheet.name, columns, "this coordinate was not moved."))
            shown[truth] = np.union1d(shown.get(truth, np.empty(0, np.int64)), pairs.true_row[meant])
            self._record(truth, sheet, pairs, int(meant.sum()))
            earlier = [scene for scene in self.scenes if scene.truth is truth and len(scene.rows)]
            scene = Scene(truth, sheet, pairs.true_row, exact, self.radius_m, self.region, confined, earlier)
            self.scenes.append(scene)
        return shown

    def _pair(self, sheet: Sheet, index: int, replays: Sequence[Replay]) -> tuple[Sheet, Pairs]:
        for truth in (*self.truths[index:], *self.truths[:index]):
            id = (
                self.id if len(self.truths) == 1 or self.id in set(truth.others) & set(sheet.others) else None
            )
            if len(truth.placed) and (pairs := pair(truth, sheet, replays, id=id, radius_m=self.radius_m)):
                return truth, pairs
        raise InputError(
            f"The rows of {sheet.name} cannot be paired with the true ones, so it was not audited. Give --id a "
            "column that both files have. For a Hawksbill release, keep its statement beside it, and give the "
            "--key-file and --within that made it. Check too that the true file comes first, and is the right one."
        )

    def _meant(self, publication: Publication, truth: Sheet, sheet: Sheet, pairs: Pairs, exact: Mask) -> Mask:
        """The exact rows that are open on purpose. One that shows a masked record's point never is."""
        if not self.allow_exact and all(stated.setting != Publish.EXACT for stated in publication.stated):
            return np.zeros_like(exact)
        site = truth.same_point[pairs.true_row]
        meant = exact & ~np.isin(site, site[(pairs.true_row >= 0) & ~exact])
        if not self.allow_exact:  # a row whose uncertainty says that it is masked
            added_m = min(
                (each.uncertainty_m for each in publication.stated if each.uncertainty_m), default=np.inf
            )
            now_m, own_m = (
                stamps.own_uncertainty_m(each.located.frame, stamps.uncertainty_columns(each.others))
                for each in (sheet, truth)
            )
            meant &= now_m < own_m[pairs.true_row] + added_m
        return meant

    def _swapped(self, sheet: Sheet, rows: Ints) -> None:
        if len(rows):
            self._flag(
                sheet, unmasked.at_any_point(self.truths, sheet, rows, self.radius_m), "at a true location"
            )

    def _flag(self, sheet: Sheet, rows: Ints, where: str) -> None:
        if len(rows):
            first = f"row {sheet.located.table.row_number(int(rows[0]))}"
            what = f"{first} is" if len(rows) == 1 else f"{len(rows):,} rows, from {first}, are"
            self.leaks.append(Leak("present", sheet.name, sheet.located.position.columns, f"{what} {where}."))

    def _record(self, truth: Sheet, sheet: Sheet, pairs: Pairs, open_rows: int) -> None:
        rows = np.flatnonzero(pairs.true_row >= 0)
        true = Spots(truth.located.lat[pairs.true_row[rows]], truth.located.lon[pairs.true_row[rows]])
        seen = Spots(sheet.located.lat[rows], sheet.located.lon[rows])
        self.tables.append(PairedTable(sheet.name, pairs.how, len(rows), true, seen))
        if strays := len(sheet.placed) - len(rows):
            self.notes.append(
                f"{sheet.name}: rows with no true counterpart, which were not attacked: {strays:,}."
            )
        if open_rows:
            self.notes.append(f"{sheet.name}: rows that are exact on purpose: {open_rows:,}.")
        frame = sheet.located.frame
        if names := [c for c in sheet.others if meaning_of(c).role in _UNJUDGED and frame[c].count()]:
            self.notes.append(
                f"{sheet.name}: read {', '.join(map(repr, names))} yourself. The audit cannot tell what "
                "names, remarks, links or terrain say to someone with a map."
            )
