"""Which rules of a policy match each row, taken by itself."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import polars as pl

from hawksbill.core.arrays import Floats, Ints, Mask
from hawksbill.core.grid import Generalisation
from hawksbill.core.guarantee import Guarantee
from hawksbill.core.key import Key
from hawksbill.core.mechanisms import PerPlace
from hawksbill.core.sphere import MAX_STRETCH
from hawksbill.errors import InputError
from hawksbill.formats.cells import as_numbers, as_text
from hawksbill.release.pipeline import Batch
from hawksbill.release.policy.rules import Policy, Rule
from hawksbill.release.policy.taxa import Identification, taxon_columns
from hawksbill.release.treatments import matching_columns
lazy from hawksbill.release.within import open_region

SILENT = -1
"""The rank of a row whose table has none of the columns that the rules ask about."""

_NO_ANIMAL = ["blank", "human", "vehicle"]  # as Camtrap DP's observationType


class Matcher:
    def __init__(self, policy: Policy, key: Key) -> None:
        self._default = policy.rank(policy.default)
        self._rules = [_RuleMatcher(rule, policy, key) for rule in policy.rules]

    def check(self, columns: Sequence[str]) -> None:
        """`columns` are those of every table in the release."""
        for number, rule in enumerate((matcher.rule for matcher in self._rules), 1):
            if rule.taxa and not taxon_columns(columns):
                raise InputError(f"Rule {number} names a taxon, but no column does. Head it scientificName.")
            if rule.column and not matching_columns(rule.column, columns):
                raise InputError(f"Rule {number} asks about the column {rule.column!r}, which is not there.")

    @property
    def unknown_rank(self) -> int:
        """For a row that nothing identifies, even through the rows that it is linked to."""
        return max([self._default, *(rule.rank for rule in self._rules if rule.reads_columns)])

    def ranks(self, batch: Batch) -> Ints:
        kinds = _Kinds(batch.rows)
        sure = np.full(len(batch.lat), SILENT)
        possible = sure.copy()
        asking = [rule for rule in self._rules if rule.reads_columns]
        for rule in self._rules:
            if rule.applies_to(batch.rows.columns):
                certain, perhaps = rule.match(batch, kinds)
                sure[certain] = np.maximum(sure[certain], rule.rank)
                possible[perhaps] = np.maximum(possible[perhaps], rule.rank)
        if not asking or any(rule.applies_to(batch.rows.columns) for rule in asking):
            sure[sure == SILENT] = self._default
        return np.maximum(sure, possible)

    def unmatched(self) -> list[str]:
        """The listed taxa, and the other rules, that no row matched."""
        missed = []
        for number, matcher in enumerate(self._rules, 1):
            missed += [entry.label for entry in matcher.rule.taxa if entry.spellings.isdisjoint(matcher.seen)]
            if not matcher.rule.taxa and not matcher.used:
                missed.append(f"rule {number}")
        return list(dict.fromkeys(missed))


class _Kinds:
    """The distinct identifications in a batch, and which one each row has."""

    def __init__(self, rows: pl.DataFrame) -> None:
        names = pl.DataFrame([as_text(rows[column]) for column in taxon_columns(rows.columns)])
        self.distinct: list[Identification] = []
        self.of_row = np.zeros(len(rows), np.intp)
        if names.width:
            _, first, self.of_row = np.unique(names.hash_rows(), return_index=True, return_inverse=True)
            self.distinct = [Identification(cells) for cells in names[first].iter_rows(named=True)]
        self.could_be_animal = np.ones(len(rows), np.bool_)
        for column in matching_columns("observationType", rows.columns):
            self.could_be_animal = ~as_text(rows[column]).is_in(_NO_ANIMAL).fill_null(False).to_numpy()

    def where(self, test: Callable[[Identification], Any]) -> Mask:
        return np.array([bool(test(kind)) for kind in self.distinct], np.bool_)[self.of_row]


class _RuleMatcher:
    def __init__(self, rule: Rule, policy: Policy, key: Key) -> None:
        self.rule, self.rank = rule, policy.rank(rule.setting)
        self.reads_columns = bool(rule.taxa or rule.column)
        self.used = False
        self.seen: set[tuple[str, ...]] = set()
        self._names = {name for entry in rule.taxa for name in entry.spellings}
        self._coarser = {name[:end] for name in self._names for end in range(len(name))}
        self._tightens, self._key = self.rank > policy.rank(policy.default), key
        if rule.region:
            self._region = open_region(rule.region, width=rule.width)

    def applies_to(self, columns: Sequence[str]) -> bool:
        has_column = not self.rule.column or matching_columns(self.rule.column, columns)
        return bool(has_column and (not self.rule.taxa or taxon_columns(columns)))

    def match(self, batch: Batch, kinds: _Kinds) -> tuple[Mask, Mask]:
        """The rows that match, and those that might: a blank name, or only the genus of a listed species."""
        rows = np.ones(len(batch.lat), np.bool_)
        if self.rule.column:
            columns = matching_columns(self.rule.column, batch.rows.columns)
            rows &= np.any([self._has_value(batch.rows[column]) for column in columns], axis=0)
        if self.rule.region:
            located = np.flatnonzero(rows & ~np.isnan(batch.lat))
            rows = np.zeros_like(rows)
            rows[located] = self._in_region(batch.lat[located], batch.lon[located])
        self.used |= bool(rows.any())
        if not self.rule.taxa:
            return rows, rows
        self.seen.update(*(kind.within & self._names for kind in kinds.distinct))
        perhaps = kinds.where(lambda kind: kind.finest & self._coarser or not kind.finest)
        return rows & kinds.where(
            lambda kind: kind.within & self._names
        ), rows & perhaps & kinds.could_be_animal

    def _has_value(self, column: pl.Series) -> Mask:
        """Without regard to case or spacing, and with 1 equal to 1.0."""
        wanted = pl.Series(self.rule.values)
        same_number = as_numbers(column).is_in(as_numbers(wanted).drop_nulls().implode()).fill_null(False)
        return (_folded(as_text(column)).is_in(_folded(wanted).implode()) | same_number).to_numpy()

    def _in_region(self, lat: Floats, lon: Floats) -> Mask:
        """Whole places count, or the rule that a record got would tell which side of the border it is on."""
        setting = self.rule.setting
        if self._tightens and isinstance(setting, Guarantee) and setting.per == "place":
            cells = PerPlace(setting, self._key).places.locate(lat, lon) if len(lat) else None
            centres = (cells.lat, cells.lon) if cells else (lat, lon)
            return self._region.touches(*centres, setting.cell_diagonal_m / 2 * MAX_STRETCH)
        if self._tightens and isinstance(setting, Generalisation):
            return self._region.touches(*setting(lat, lon), setting.uncertainty_m)
        return self._region.contains(lat, lon)


def _folded(text: pl.Series) -> pl.Series:
    return (
        text.fill_null("")
        .str.normalize("NFKC")
        .str.to_lowercase()
        .str.replace_all(r"\s+", " ")
        .str.strip_chars()
    )
