"""The predictive mechanism of Chatzikokolakis, Palamidessi and Stronati, with a budget that outlasts a restart."""

import math
import random
from dataclasses import replace

import numpy as np

from hawksbill.core import sphere
from hawksbill.core.guarantee import Guarantee
from hawksbill.core.key import Key
from hawksbill.core.mechanisms import PerRecord
from hawksbill.errors import InputError
from hawksbill.store.home import home, locked
from hawksbill.store.ledger import Ledger

_TEST_SHARE = 0.5  # a test's ε, in draws
_NEAR = 4  # the distance that it tests for, in units of 1/ε


class Predictive:
    """Repeats the last report while a noisy test finds it near. Each individual has a budget, counted in levels."""

    def __init__(self, guarantee: Guarantee, key: Key, *, budget: float | None, dataset: str) -> None:
        if not (isinstance(budget, int | float) and guarantee.level <= float(budget) < math.inf):
            raise InputError("--method predictive needs a --budget, which is at least the level.")
        self._epsilon, self._budget_per_m = guarantee.epsilon_per_m, float(budget) / guarantee.radius_m
        self._draw = PerRecord(replace(guarantee, per="record"))
        self._names, self._random = key.derive("stream budgets").derive(dataset), random.SystemRandom()
        # A report further than this passes the test less than one time in 200.
        self.uncertainty_m = math.ceil(
            sphere.MAX_STRETCH * (_NEAR + math.log(100) / _TEST_SHARE) / self._epsilon
        )

    def point(self, lat: float, lon: float, individual: str) -> tuple[float, float] | None:
        """The point to report, or None once the individual's budget is spent."""
        path = home() / "streams" / f"{self._names.derive(individual).secret[:16].hex()}.jsonl"
        with locked(path):
            ledger = Ledger(path)
            events = ledger.events("report")
            cost = self._epsilon * _TEST_SHARE if events else 0.0
            spent = math.fsum(event["epsilon_per_m"] for event in events)
            if spent + cost + self._epsilon > self._budget_per_m * (1 + 1e-9):  # whatever the test would say
                return None
            if events and self._is_near(lat, lon, events[-1]["point"]):
                point = events[-1]["point"]
            else:
                point, cost = self._draw.point(lat, lon), cost + self._epsilon
            ledger.append("report", epsilon_per_m=cost, point=point)
        return point[0], point[1]

    def _is_near(self, lat: float, lon: float, last: list[float]) -> bool:
        apart_m = float(sphere.distance_m(*np.array([lat, lon, *last]), radius_m=sphere.RADIUS_M))
        noise = self._random.expovariate(_TEST_SHARE) - self._random.expovariate(_TEST_SHARE)
        return apart_m * self._epsilon < _NEAR + noise
