"""What `risk` gives back. It holds shares and counts, and no location."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, fields
from statistics import fmean
from typing import Any, Self

from hawksbill.tracks.durations import spoken_time

TITLES = {
    "poi_total": "Places found (PoI_total)",
    "poi_sensitive": "Often visited (PoI_sensitive)",
    "poi_rare": "Seldom visited",
    "poi_named": "Named by you",
    "his_bin": "Profile matches (His_bin)",
    "deg_anonymity": "Anonymity (Deg_anonymity)",
}


@dataclass(frozen=True)
class Metrics:
    """Each is from 0 to 1. A share is None where there is no such place to find."""

    poi_total: float | None
    poi_sensitive: float | None
    poi_rare: float | None
    poi_named: float | None
    his_bin: float
    deg_anonymity: float
    """The only one for which higher is safer."""

    @classmethod
    def mean(cls, several: Sequence[Self]) -> Self:
        means: dict[str, Any] = {}
        for field in fields(cls):
            values = [value for each in several if (value := getattr(each, field.name)) is not None]
            means[field.name] = fmean(values) if values else None
        return cls(**means)


@dataclass(frozen=True)
class Risk:
    collected: Metrics
    """Of the collected fixes as they are. With several individuals, this and `by_interval` are means."""
    by_interval: Mapping[float, Metrics]
    """With at most one collected fix in so many seconds, from the shortest interval to the longest."""
    individuals: Mapping[str, Metrics]
    places: int
    profiles: int
    notes: Sequence[str] = ()

    def as_dict(self) -> dict[str, Any]:
        return asdict(self.collected) | {
            "places": self.places,
            "profiles": self.profiles,
            "individuals": {name: asdict(metrics) for name, metrics in self.individuals.items()},
            "by_interval": [{"interval_s": s} | asdict(metrics) for s, metrics in self.by_interval.items()],
            "notes": list(self.notes),
        }

    def summary(self) -> str:
        columns = {"As is": self.collected} | {spoken_time(s): m for s, m in self.by_interval.items()}
        lines = [
            f"Places in the full trace: {self.places:,}. Individuals scored: {len(self.individuals):,}. "
            f"Profiles compared: {self.profiles:,}.",
            f"{'With at most one fix in':<30}" + "".join(f"{title:>8}" for title in columns),
        ]
        for name, title in TITLES.items():
            if getattr(self.collected, name) is not None:
                lines.append(f"{title:<30}" + "".join(f"{getattr(m, name):8.2f}" for m in columns.values()))
        lines.append("Lower is safer, except for anonymity.")
        if not self.places:
            lines.append("The full trace shows no stay, so these scores say nothing. Try a larger --radius.")
        elif self.profiles == 1:
            lines.append("With one profile, a match leaves no anonymity. Add other people's with --others.")
        return "\n".join([*lines, *self.notes])
