"""Share sensitive locations safely, with a stated guarantee."""

from hawksbill.errors import CheckFailed, HawksbillError, InputError
lazy from hawksbill.core.guarantee import Guarantee
lazy from hawksbill.core.key import Key
lazy from hawksbill.queries.count import count
lazy from hawksbill.queries.nearby import nearby
lazy from hawksbill.queries.providers import PlaceIndex
lazy from hawksbill.queries.usefulness import epsilon_for_download, retrieval_radius
lazy from hawksbill.release.perturb import perturb
lazy from hawksbill.release.result import Release
lazy from hawksbill.report.jobs import audit, protect, risk, tune
lazy from hawksbill.store.keys import key
lazy from hawksbill.tracks.gate import Gate, gate
lazy from hawksbill.tracks.stays import stays
lazy from hawksbill.tracks.stream import stream
lazy from hawksbill.utility.density import density
lazy from hawksbill.web.ui import ui

__version__ = "0.1.0"
__all__ = [
    "CheckFailed",
    "Gate",
    "Guarantee",
    "HawksbillError",
    "InputError",
    "Key",
    "PlaceIndex",
    "Release",
    "audit",
    "count",
    "density",
    "epsilon_for_download",
    "gate",
    "key",
    "nearby",
    "perturb",
    "protect",
    "retrieval_radius",
    "risk",
    "stays",
    "stream",
    "tune",
    "ui",
]
