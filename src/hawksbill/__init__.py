"""Share sensitive locations safely, with a stated guarantee."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from hawksbill.errors import CheckFailed as CheckFailed
from hawksbill.errors import HawksbillError as HawksbillError
from hawksbill.errors import InputError as InputError

if TYPE_CHECKING:
    from hawksbill.core.guarantee import Guarantee as Guarantee
    from hawksbill.core.key import Key as Key
    from hawksbill.release.perturb import perturb as perturb
    from hawksbill.release.protect import protect as protect
    from hawksbill.release.result import Release as Release
    from hawksbill.store.keys import key as key

__version__ = "0.1.0"

# Each name is imported on first use, so that a program pays only for the libraries that it needs.
_MODULES = {
    "Guarantee": "core.guarantee",
    "Key": "core.key",
    "Release": "release.result",
    "Gate": "tracks.gate",
    "audit": "auditing.audit",
    "count": "queries.count",
    "density": "utility.density",
    "gate": "tracks.gate",
    "nearby": "queries.nearby",
    "retrieval_radius": "queries.usefulness",
    "epsilon_for_download": "queries.usefulness",
    "risk": "tracks.risk",
    "stays": "tracks.stays",
    "stream": "tracks.stream",
    "tune": "utility.tune",
    "ui": "web.ui",
    "PlaceIndex": "queries.providers",
    "key": "store.keys",
    "perturb": "release.perturb",
    "protect": "release.protect",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'hawksbill' has no attribute {name!r}")
    globals()[name] = value = getattr(import_module(f"hawksbill.{_MODULES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return sorted({*_MODULES, "CheckFailed", "HawksbillError", "InputError"})
