"""The gate, run over a table of requests."""

import os
from collections import Counter, defaultdict, deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from hawksbill.errors import InputError
from hawksbill.formats.cells import as_text, is_missing
from hawksbill.formats.discretion import without_values
from hawksbill.formats.locate import Layout
from hawksbill.formats.locate.identity import first_called
from hawksbill.formats.locate.layout import named_column
from hawksbill.formats.opening import input_paths
from hawksbill.release import stamps
from hawksbill.release.guard import truth_of
from hawksbill.release.pseudonyms import Pseudonyms
from hawksbill.release.treatments import Choices
from hawksbill.store.keys import KeyLike, key_paths, resolve_key
from hawksbill.store.staging import Staging
from hawksbill.tracks.columns import passing, treated
from hawksbill.tracks.gate.keeper import TOO_RECENT, Answer, Gate
from hawksbill.tracks.trace import Reading, TimedTable, open_trace, timed_tables, trimmed

type PathLike = str | os.PathLike[str]

_APP = ("app", "appid", "appname", "application", "package", "packagename")
_FOREGROUND = ("foreground", "isforeground", "inforeground")
_YES = ["true", "t", "yes", "y", "1", "1.0", "foreground", "fg"]
_NO = ["false", "f", "no", "n", "0", "0.0", "background", "bg"]
_NO_FIX = Answer(None, None, "withheld", "no position, or no time")


@dataclass(frozen=True)
class Gated:
    decisions: Mapping[str, int]
    reasons: Sequence[str] = field(repr=False)
    """One for each row. They are for the owner, and so are not in the output."""
    places: int
    withheld_columns: Sequence[str]
    notes: Sequence[str]
    output: Path | None
    data: Any = field(repr=False)
    """The answered rows, where no output was named."""

    def as_dict(self) -> dict[str, Any]:
        return {
            "output": self.output and str(self.output),
            "rows": len(self.reasons),
            "decisions": dict(self.decisions),
            "reasons": dict(Counter(self.reasons)),
            "places": self.places,
            "withheld_columns": list(self.withheld_columns),
            "notes": list(self.notes),
        }

    def summary(self) -> str:
        counts = ", ".join(f"{count:,} {decision}" for decision, count in self.decisions.items())
        lines = [f"Requests: {len(self.reasons):,} ({counts}). Known places: {self.places:,}."]
        lines += [f"  {count:,}: {reason}" for reason, count in Counter(self.reasons).most_common()]
        if self.withheld_columns:
            lines.append(f"Withheld columns: {', '.join(map(repr, self.withheld_columns))}. See --keep.")
        return "\n".join([*lines, *self.notes, *([f"Wrote {self.output}."] if self.output else [])])


@without_values
def gate(
    requests: Any,
    output: PathLike | None = None,
    *,
    history: Any = None,
    keep: str | Sequence[str] = (),
    reasons: PathLike | None = None,
    time: str | None = None,
    individual: str | None = None,
    day_first: bool | None = None,
    lat: str | None = None,
    lon: str | None = None,
    crs: str | None = None,
    hemisphere: str | None = None,
    blank_bad_rows: bool = False,
    key: KeyLike = None,
    force: bool = False,
    **options: Any,
) -> Gated:
    """Answer each row of `requests` in order of time, and give back the rows in their own order, with `decision`.

    `radius` and the other options are those of `Gate`.
    """
    state = options.get("state")
    if history is None and not (state and Path(state).exists()) and options.get("sensitive") is None:
        raise InputError("Name a trace of the places to hide with --history, or an earlier --state.")
    reading = Reading(Layout(lat, lon, crs, hemisphere), time, individual, day_first, blank_bad_rows)
    source = open_trace(requests)
    tables, notes = timed_tables(source, reading)
    timed, *smaller = sorted(tables, key=lambda each: -len(each.rows))  # such as a GPX file's waypoints
    notes += [f"Left out {each.table.name}: only the longest table is answered." for each in smaller]
    choices = Choices.of(keep)
    for name in choices.keep:
        named_column(name, timed.table.columns, where=timed.table.name)
    output, reasons = (None if path is None else Path(path) for path in (output, reasons))
    given = (requests, history, state, options.get("sensitive"), options.get("others"))
    inputs = [path for data in given for path in input_paths(data)]
    if state and Path(state).resolve() in [path.resolve() for path in (output, reasons) if path]:
        raise InputError(f"{state} is named for the state and for an output.")

    with Staging(force=force, inputs=[*inputs, *key_paths(key)]) as staging:
        if output:
            source.check_output(output)
        for path in filter(None, (output, reasons)):
            staging.check(path)
        keeper = Gate(history, key=key, reading=reading, **options)
        answers = _answers(keeper, timed)
        keeper.save()
        pseudonym = Pseudonyms(resolve_key(key), f"gate {keeper.guarantee.setting}")
        rows = _published(timed, answers, choices, pseudonym, keeper.uncertainty_m)
        why = [answer.reason for answer in answers]
        if output:
            source.write({timed.table: [rows]}, output, staging)
        if reasons:
            numbers = [timed.table.row_number(index) for index in range(len(rows))]
            table = pl.DataFrame({"row": numbers, "decision": rows["decision"], "reason": why})
            table.write_csv(staging.create(reasons, private=True))
            notes.append(f"Wrote {reasons}. It is private: a reason can say what kind of place it is.")
        data = None if output else source.collect({timed.table: [rows]})
    counts = Counter(answer.decision for answer in answers)
    return Gated(
        decisions={decision: counts[decision] for decision in ("exact", "noisy", "withheld")},
        reasons=why,
        places=keeper.places,
        withheld_columns=[name for name in timed.table.columns if name not in rows.columns],
        notes=list(dict.fromkeys([*notes, *keeper.notes])),
        output=output,
        data=data,
    )


def _answers(keeper: Gate, timed: TimedTable) -> list[Answer]:
    """With a delay, a background row waits for a fix of its individual that is so much later."""
    app = first_called(_APP, timed.table.columns)
    requests = timed.fixes.with_row_index().with_columns(
        trimmed(as_text(timed.fixes["individual"])).fill_null(""),
        app=trimmed(as_text(timed.rows[app])).fill_null("") if app else pl.lit(""),
        foreground=_in_foreground(timed),
    )
    requests = requests.filter(pl.col("time").is_not_null() & pl.col("lat").is_not_nan())
    answers = [_NO_FIX] * len(timed.rows)
    waiting: dict[str, deque[tuple[int, int, tuple[float, float, str, bool]]]] = defaultdict(deque)
    for row, who, time, lat, lon, name, foreground in requests.sort("time", maintain_order=True).iter_rows():
        keeper.observe(lat, lon, time, who)
        queue = waiting[who]
        if not keeper.delay or keeper.trusts(foreground):
            answers[row] = keeper.decide(lat, lon, name, foreground)
        else:
            answers[row] = TOO_RECENT
            queue.append((time + keeper.delay, row, (lat, lon, name, foreground)))
        while queue and queue[0][0] <= time:
            _, due, request = queue.popleft()
            answers[due] = keeper.decide(*request)
    return answers


def _in_foreground(timed: TimedTable) -> pl.Series:
    if (column := first_called(_FOREGROUND, timed.table.columns)) is None:
        return pl.repeat(False, len(timed.rows), eager=True)
    text = as_text(timed.rows[column]).str.strip_chars().str.to_lowercase()
    if len(bad := (~is_missing(text) & ~text.is_in(_YES + _NO)).arg_true()):
        where = f"{timed.table.name}, row {timed.table.row_number(bad[0])}, column {column!r}"
        raise InputError(f"{where}: this must be true or false.")
    return text.is_in(_YES).fill_null(False)


def _published(
    timed: TimedTable, answers: Sequence[Answer], choices: Choices, pseudonym: Pseudonyms, uncertainty_m: int
) -> pl.DataFrame:
    table, rows, position = timed.table, timed.rows, timed.position
    own = [first_called(names, table.columns) for names in (_APP, _FOREGROUND)]
    kept = choices.kept(table.columns) | {name for name in own if name}
    truth = truth_of(position, rows, timed.fixes["lat"].to_numpy(), timed.fixes["lon"].to_numpy())
    decided = passing(position, kept=kept, individual=timed.individual, times=timed.time.columns)
    columns = {name: treated(rows[name], decision, pseudonym, truth) for name, decision in decided.items()}
    if table.handle:
        columns[table.handle] = rows[table.handle]
    lat = np.array([answer.lat for answer in answers], np.float64)
    lon = np.array([answer.lon for answer in answers], np.float64)
    columns |= {column.name: column for column in position.write(lat, lon)}
    uncertainty = stamps.spelling(stamps.UNCERTAINTY, table.columns)
    metres = [uncertainty_m if answer.decision == "noisy" else None for answer in answers]
    columns[uncertainty] = pl.Series(uncertainty, metres, pl.Int64)
    columns["decision"] = pl.Series("decision", [answer.decision for answer in answers], pl.String)
    return pl.DataFrame(
        [columns[name] for name in dict.fromkeys([*table.columns, *columns]) if name in columns]
    )
