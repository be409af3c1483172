"""Share sensitive locations safely, with a stated guarantee."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from hawksbill.errors import CheckFailed as CheckFailed
from hawksbill.errors import HawksbillError as HawksbillError
from hawksbill.errors import InputError as InputError

if TYPE_CHECKING:
    from hawksbill.core.guarantee import Guarantee as Guarantee
    from hawksbill.core.key import Key as Key
    from hawksbill.queries.count import count as count
    from hawksbill.queries.nearby import nearby as nearby
    from hawksbill.queries.providers import PlaceIndex as PlaceIndex
    from hawksbill.queries.usefulness import epsilon_for_download as epsilon_for_download
    from hawksbill.queries.usefulness import retrieval_radius as retrieval_radius
    from hawksbill.release.perturb import perturb as perturb
    from hawksbill.release.result import Release as Release
    from hawksbill.report.jobs import audit as audit
    from hawksbill.report.jobs import protect as protect
    from hawksbill.report.jobs import risk as risk
    from hawksbill.report.jobs import tune as tune
    from hawksbill.store.keys import key as key
    from hawksbill.tracks.gate import Gate as Gate
    from hawksbill.tracks.gate import gate as gate
    from hawksbill.tracks.stays import stays as stays
    from hawksbill.tracks.stream import stream as stream
    from hawksbill.utility.density import density as density
    from hawksbill.web.ui import ui as ui

__version__ = "0.1.0"

# Each name is imported on first use, so that a program pays only for the libraries that it needs.
_MODULES = {
    "Gate": "tracks.gate",
    "Guarantee": "core.guarantee",
    "Key": "core.key",
    "PlaceIndex": "queries.providers",
    "Release": "release.result",
    "audit": "report.jobs",
    "count": "queries.count",
    "density": "utility.density",
    "epsilon_for_download": "queries.usefulness",
    "gate": "tracks.gate",
    "key": "store.keys",
    "nearby": "queries.nearby",
    "perturb": "release.perturb",
    "protect": "report.jobs",
    "retrieval_radius": "queries.usefulness",
    "risk": "report.jobs",
    "stays": "tracks.stays",
    "stream": "tracks.stream",
    "tune": "report.jobs",
    "ui": "web.ui",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'hawksbill' has no attribute {name!r}")
    globals()[name] = value = getattr(import_module(f"hawksbill.{_MODULES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return sorted({*_MODULES, "CheckFailed", "HawksbillError", "InputError"})
