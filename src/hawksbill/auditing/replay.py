"""Making a release's points and pseudonyms again, with the key, to find which true row each came from."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from hawksbill.auditing.publication import Stated
from hawksbill.auditing.scene import Sheet
from hawksbill.core.arrays import Floats, LatLon, sample
from hawksbill.core.grid import Generalisation
from hawksbill.core.guarantee import Guarantee
from hawksbill.core.key import Key
from hawksbill.core.lattice import Lattice
from hawksbill.release.methods import Method, method_for
from hawksbill.release.settings import Publish
from hawksbill.release.within import Within
from hawksbill.store.keys import KeyLike, key_paths, resolve_key

_PROBE_ROWS = 100
_REWRITING_DEG = 2e-6  # how far a format or a projection can move a point as it is written and read


@dataclass(frozen=True)
class Replay:
    method: Method

    @property
    def fresh(self) -> bool:
        """Whether the noise was drawn once and for all, so that it cannot be made again."""
        return isinstance(self.method.setting, Guarantee) and self.method.setting.per == "record"

    @property
    def masks(self) -> bool:
        return self.method.setting != Publish.EXACT

    def draw(self, lat: Floats, lon: Floats) -> LatLon:
        return self.settle(*self.method.move(lat, lon))

    def settle(self, lat: Floats, lon: Floats) -> LatLon:
        """Published points as the method gave them, and NaN for any that it cannot give."""
        setting = self.method.setting
        if isinstance(setting, Generalisation):
            new_lat, new_lon = setting(lat, lon)
        elif isinstance(setting, Guarantee) and setting.per != "dataset" and not self.method.confined:
            new_lat, new_lon = Lattice(setting.lattice_step_m).snap(lat, lon)
        else:
            new_lat, new_lon = lat.round(6), lon.round(6)
        same = (np.abs(new_lat - lat) <= _REWRITING_DEG) & (np.abs(new_lon - lon) <= _REWRITING_DEG)
        return np.where(same, new_lat + 0.0, np.nan), np.where(same, new_lon + 0.0, np.nan)

    def makes(self, source: Sheet, made: Sheet) -> bool:
        """Whether most points of one table, when masked, are points of the other."""
        if self.fresh or not self.masks:
            return False
        rows = source.placed[sample(len(source.placed), _PROBE_ROWS)]
        drawn = self.draw(source.located.lat[rows], source.located.lon[rows])
        settled = self.settle(made.located.lat, made.located.lon)
        return all(2 * np.isin(*axis).sum() > len(rows) for axis in zip(drawn, settled, strict=True))


def existing_key(given: KeyLike) -> Key:
    """An audit never makes the user a key. Without one, a throw-away key pairs nothing."""
    return resolve_key(given) if given is not None or key_paths(None)[0].exists() else Key.generate()


def replays(
    stated: Sequence[Stated],
    truths: Sequence[Sheet],
    key: Key,
    *,
    region: dict[str, Any],
    dataset: str | None,
) -> list[Replay]:
    """`region` holds --within and its options, or nothing, in which case the statement may name them."""
    sizes = np.abs(np.concatenate([truth.located.lat[truth.placed] for truth in truths]))
    found = []
    for setting, _, move, stated_region in stated:
        options: dict[str, Any] = region or stated_region or {}
        within = Within(**options, move=move) if move and options else None
        if setting != Publish.WITHHOLD:
            latitudes = float(sizes.min()), float(sizes.max())
            found.append(
                Replay(method_for(setting, key, within=within, dataset=dataset or "", latitudes=latitudes))
            )
    return found
