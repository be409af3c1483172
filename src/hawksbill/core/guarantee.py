"""What a mechanism promises. The argument is in docs/promise.md."""

import math
from dataclasses import dataclass
from functools import cached_property
from numbers import Real
from typing import Any, Literal, Self, get_args

from hawksbill.core import sphere, units
from hawksbill.core.noise import distance_quantile
from hawksbill.core.places import REACH
from hawksbill.errors import InputError

type Per = Literal["place", "record", "dataset"]

FORMAT_VERSION = 1
"""Of the map from key, settings and place to point. Another map gives users a second draw of
everything that they have published, so it is pinned by test vectors."""

MIN_RADIUS_M, MAX_RADIUS_M = 1.0, 500_000.0
MIN_SCALE_M, MAX_SCALE_M = 0.1, 1_000_000.0  # of 1/ε
COVERAGE = 0.99


@dataclass(frozen=True)
class Guarantee:
    """Geo-indistinguishability at `epsilon_per_m`, between places, records or whole datasets."""

    radius_m: float
    epsilon_per_m: float
    per: Per = "place"

    def __post_init__(self) -> None:
        if self.per not in get_args(Per.__value__):
            raise InputError("--per must be place, record or dataset.")
        if not MIN_RADIUS_M <= self.radius_m <= MAX_RADIUS_M:
            raise InputError("The radius must be from 1 m to 500 km. With --epsilon, it is 1/epsilon.")
        if not 1 / MAX_SCALE_M <= self.epsilon_per_m <= 1 / MIN_SCALE_M:
            raise InputError(
                "The radius divided by --level, which is 1/epsilon, must be from 0.1 m to 1,000 km."
            )

    @classmethod
    def parse(
        cls,
        *,
        radius: str | None = None,
        level: float | None = None,
        epsilon: str | None = None,
        per: Per = "place",
    ) -> Self:
        """From the options as users give them. Equal settings in other units give an equal guarantee."""
        if epsilon is not None:
            if level is not None or radius is not None:
                raise InputError("Give either --epsilon, or --radius with an optional --level.")
            epsilon_per_m = units.per_metre(epsilon)
            return cls(_canonical(1 / epsilon_per_m), _canonical(epsilon_per_m), per)
        if radius is None:
            raise InputError("Say how much to hide, for example with --radius 1km.")
        if level is not None and not (isinstance(level, Real) and 0 < level < 1e300):
            raise InputError("--level must be a number above zero. Smaller is more private.")
        radius_m = units.metres(radius)
        return cls(_canonical(radius_m), _canonical(float(level or 1) / radius_m), per)

    @property
    def level(self) -> float:
        return float(f"{self.epsilon_per_m * self.radius_m:.7g}")  # the factors are rounded to nine figures

    @property
    def setting(self) -> str:
        """The label from which this setting's subkeys are derived."""
        return f"v{FORMAT_VERSION} per={self.per} radius={self.radius_m:.9g} epsilon={self.epsilon_per_m:.9g}"

    @property
    def cell_side_m(self) -> float:
        return 2 * self.radius_m if self.per == "place" else 0.0

    @property
    def cell_diagonal_m(self) -> float:
        """A bound on twice the way from a point to its cell's centre, anywhere on the sphere."""
        return 2 * REACH * self.cell_side_m

    @property
    def lattice_step_m(self) -> float:
        return 1 / (20 * self.epsilon_per_m)

    @property
    def slack(self) -> float:
        """Bounds the total variation from ideal noise: finite randomness, floating point, the antipode."""
        far = self.epsilon_per_m * math.pi * sphere.RADIUS_M - 1
        return 2e-9 + 2e-7 / self.lattice_step_m + (1 + far) * math.exp(-far)

    def loss_at(self, metres: float) -> float:
        """The most that a published point can shift the log-odds between two true points this far apart."""
        return self.epsilon_per_m * (metres + self.cell_diagonal_m)

    def delta_at(self, metres: float) -> float:
        """The δ that goes with `loss_at`."""
        return min(1.0, (1 + math.exp(min(self.loss_at(metres), 50))) * self.slack)

    def displacement_bound_m(self, probability: float) -> float:
        """A distance from the truth that a published point is within, with at least this probability."""
        noise_m = distance_quantile(probability) / self.epsilon_per_m
        return sphere.MAX_STRETCH * (noise_m + self.cell_diagonal_m / 2 + self.lattice_step_m)

    @cached_property
    def uncertainty_m(self) -> int:
        """The constant added to every record's uncertainty: the 99% bound, rounded up to two figures."""
        return rounded_up(self.displacement_bound_m(COVERAGE))

    def as_dict(self) -> dict[str, Any]:
        return {
            "mechanism": "planar Laplace",
            "version": FORMAT_VERSION,
            "per": self.per,
            "radius_m": self.radius_m,
            "level": self.level,
            "epsilon_per_m": self.epsilon_per_m,
            "cell_side_m": self.cell_side_m,
            "uncertainty_m": self.uncertainty_m,
        }


def rounded_up(metres: float) -> int:
    """To two figures."""
    unit: int = 10 ** max(0, math.floor(math.log10(metres)) - 1)
    return math.ceil(metres / unit) * unit


def _canonical(value: float) -> float:
    return float(f"{value:.9g}")
