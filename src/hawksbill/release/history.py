"""What earlier releases of the same data add to this one, from the ledger."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass

from hawksbill.core.guarantee import Guarantee
from hawksbill.core.key import Key
from hawksbill.core.units import counted, spoken
from hawksbill.release.methods import Method
from hawksbill.release.settings import Publish
from hawksbill.store.ledger import Event, open_ledger, read_events


@dataclass(frozen=True)
class History:
    earlier: int
    """How many earlier releases told something that this one does not."""
    combined_level: float | None
    """Of them all with this one, at `radius_m`. None where one of them has no formal guarantee."""
    radius_m: float | None

    @property
    def sentence(self) -> str | None:
        if not self.earlier:
            return None
        before = f"This data was released {counted(self.earlier, 'time')} before under other settings"
        if self.combined_level is None or self.radius_m is None:
            return f"{before}. Someone who holds them all is bound by no guarantee, since not all of them have one."
        return (
            f"{before} or draws. For someone who holds them all, the combined level is {self.combined_level:.3g} "
            f"at {spoken(self.radius_m)}, and their grids can be intersected."
        )


def record(
    methods: Sequence[Method], key: Key, *, dataset: str | None, own_key: bool, dry_run: bool
) -> History:
    """Enter a release in the ledger, and give its history."""
    methods = [method for method in methods if method.setting != Publish.WITHHOLD]
    guarantees = [method.setting for method in methods if isinstance(method.setting, Guarantee)]
    formal = bool(guarantees) and len(guarantees) == len(methods)
    entry = {
        "dataset": dataset,
        "key": key.fingerprint,
        "own_key": own_key,
        "settings": [method.label for method in methods],
        "epsilon_per_m": max(g.epsilon_per_m for g in guarantees) if formal else None,
        "fresh_draw": secrets.token_hex(8) if any(g.per == "record" for g in guarantees) else None,
    }
    if dry_run:
        events = read_events("release")
    else:
        with open_ledger() as ledger:
            events = ledger.events("release")
            ledger.append("release", sync=False, **entry)  # syncing would wait for the whole output
    same_data = [event for event in events if dataset is not None and event["dataset"] == dataset]
    if dry_run:  # its key is a throw-away one, so take the real one to be unchanged
        entry["key"] = same_data[-1]["key"] if same_data else None
    epsilons = list({_draw(event): event["epsilon_per_m"] for event in (*same_data, entry)}.values())
    radius_m = min((g.radius_m for g in guarantees), default=None)
    level = None if radius_m is None or None in epsilons else float(f"{sum(epsilons) * radius_m:.7g}")
    return History(len(epsilons) - 1, level, radius_m)


def _draw(event: Event) -> tuple[object, ...]:
    return event["key"], event["fresh_draw"], *event["settings"]
