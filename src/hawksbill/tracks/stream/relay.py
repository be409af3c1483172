"""Passing a stream on, and counting what became of its lines."""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import IO, Any, Literal, TextIO

from hawksbill.core.guarantee import Guarantee
from hawksbill.errors import InputError
from hawksbill.formats.locate import Layout
from hawksbill.formats.locate.crs import open_crs
from hawksbill.release.treatments import Choices
from hawksbill.store.keys import KeyLike, resolve_key
from hawksbill.tracks.durations import seconds
from hawksbill.tracks.stream.lines import Line, arrivals, writer
from hawksbill.tracks.stream.predictive import Predictive
from hawksbill.tracks.stream.protector import OVER_BUDGET, Outcome, Protector


@dataclass
class Streamed:
    released: int = 0
    malformed: int = 0
    over_budget: int = 0
    withheld_fields: set[str] = field(default_factory=set, repr=False)

    def as_dict(self) -> dict[str, Any]:
        return vars(self) | {"withheld_fields": len(self.withheld_fields)}  # a stray name could be a value

    def summary(self) -> str:
        return (
            f"Released: {self.released:,}. Dropped as malformed: {self.malformed:,}. "
            f"Over budget: {self.over_budget:,}. Fields withheld: {len(self.withheld_fields):,} (see --keep)."
        )


def stream(
    source: IO[Any],
    sink: TextIO,
    *,
    radius: str | None = None,
    level: float | None = None,
    epsilon: str | None = None,
    method: Literal["place", "predictive"] = "place",
    budget: float | None = None,
    dataset: str = "stream",
    delay: str | None = None,
    keep: str | Sequence[str] = (),
    individual: str | None = None,
    lat: str | None = None,
    lon: str | None = None,
    crs: str | None = None,
    hemisphere: str | None = None,
    key: KeyLike = None,
    warn: Callable[[str], object] = lambda _: None,
) -> Streamed:
    """Protect each line of an open file as it arrives, and flush it to `sink`. `warn` hears of dropped lines.

    The options are those of `hawksbill stream`.
    """
    if not (hasattr(source, "readline") and hasattr(sink, "write")):
        raise InputError("The source and the sink must be open files, and not paths.")
    guarantee = Guarantee.parse(radius=radius, level=level, epsilon=epsilon)
    if method not in ("place", "predictive") or (method == "place" and budget is not None):
        raise InputError("--method is place, which spends no budget, or predictive with a --budget.")
    delay_s = None if delay is None else seconds(delay, "--delay")
    layout, choices = Layout(lat, lon, crs, hemisphere), Choices.of(keep)
    open_crs(crs)  # a wrong one is refused here, and not taken for a fault in every line
    secret, result = resolve_key(key), Streamed()
    predictive = None if method == "place" else Predictive(guarantee, secret, budget=budget, dataset=dataset)
    protector = Protector(
        guarantee, secret, predictive=predictive, layout=layout, choices=choices, individual=individual
    )
    with writer(sink, delay_s) as write:
        for lines, outcome in _outcomes(source, protector):
            if isinstance(outcome, str):
                result.over_budget += outcome == OVER_BUDGET
                result.malformed += outcome != OVER_BUDGET
                warn(f"Line {lines[0].number} was dropped: {outcome}")
            else:
                write("\n".join(map(json.dumps, outcome)) + "\n")
                result.released += len(outcome)
                result.withheld_fields.update(lines[0].record.keys() - outcome[0].keys())
    return result


def _outcomes(source: IO[Any], protector: Protector) -> Iterator[tuple[list[Line], Outcome]]:
    for arrived in arrivals(source):
        for _, alike in groupby(arrived, key=lambda line: tuple(line.record)):
            yield from protector(list(alike))
