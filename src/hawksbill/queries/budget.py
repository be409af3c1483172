"""A dataset's privacy budget, and the answers that it has paid for."""

import secrets
from fractions import Fraction
from pathlib import Path
from typing import Any

import polars as pl

from hawksbill.errors import CheckFailed, InputError
from hawksbill.queries.question import Question
from hawksbill.store.home import home
from hawksbill.store.ledger import Event, Ledger
from hawksbill.store.staging import Staging


class Account:
    """Use it only while its ledger is open. Levels and budgets are written as exact fractions."""

    def __init__(self, ledger: Ledger, dataset: str, budget: Fraction | None, *, raise_budget: bool) -> None:
        self._ledger, self._dataset = ledger, dataset
        events = [event for event in ledger.events() if event.get("dataset") == dataset]
        self._counts = [event for event in events if event["kind"] == "count"]
        budgets = [Fraction(event["budget"]) for event in events if event["kind"] == "budget"]
        self._recorded = budgets[-1] if budgets else None
        standing = budget if self._recorded is None else self._recorded
        if standing is None:
            raise InputError(
                "Give --budget: the most that this dataset's levels may ever add up to, such as 3."
            )
        self._standing = max(standing, budget) if budget and raise_budget else standing
        self.budget = min(self._standing, budget or self._standing)
        self.raise_refused = budget is not None and budget > self._standing

    @property
    def spent(self) -> Fraction:
        return sum((Fraction(event["level"]) for event in self._counts), Fraction())

    @property
    def spent_delta(self) -> float:
        return float(sum(Fraction(event["delta"]) for event in self._counts))

    def stored(self, question: Question) -> tuple[Event, pl.DataFrame] | None:
        """The latest answer to this question that is still on the disk."""
        digest = question.digest
        for event in reversed(self._counts):
            if event["question"] == digest and (path := _answer_path(event["answer"])).exists():
                return event, pl.read_parquet(path.read_bytes())
        return None

    def check(self, level: Fraction) -> None:
        if self.spent + level > self.budget:
            raise CheckFailed(
                f"The budget of {self._dataset} cannot pay for this: {float(self.spent):g} of "
                f"{float(self.budget):g} is spent, and the level is {float(level):g}. Earlier questions are still "
                "free. A larger --budget takes effect only with --raise-budget, which weakens the guarantee."
            )

    def record_budget(self) -> None:
        if self._standing != self._recorded:
            self._ledger.append("budget", dataset=self._dataset, budget=str(self._standing))
            self._recorded = self._standing

    def pay(self, question: Question, answer: pl.DataFrame, *, delta: float, **facts: Any) -> Event:
        """The cost is on the disk before the answer is."""
        self.check(question.level)
        self.record_budget()
        cost = {"level": str(question.level), "delta": repr(delta)}
        event: dict[str, Any] = {
            "dataset": self._dataset,
            "question": question.digest,
            "answer": secrets.token_hex(16),
        }
        event |= cost | facts
        self._ledger.append("count", **event)
        self._counts.append(event)
        with Staging() as staging:
            answer.write_parquet(staging.create(_answer_path(event["answer"]), private=True))
        return event


def _answer_path(name: str) -> Path:
    return home() / "counts" / f"{name}.parquet"
