"""The public functions that can write a report: each is the job itself, with `report=PATH` added.

Each is made on first use, and the report's own code is loaded only when one is asked for.
"""

import inspect
import os
from collections.abc import Callable, Iterable, Mapping
from functools import wraps
from importlib import import_module
from pathlib import Path
from typing import Any

from hawksbill.errors import InputError
from hawksbill.store.staging import Staging

_JOBS = {"protect": "release", "audit": "auditing", "tune": "utility", "risk": "tracks"}
_OPTIONS = {"report": None, "force": False}
_WRITTEN = ("output", "crosswalk")


def __getattr__(name: str) -> Callable[..., Any]:
    if name not in _JOBS:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    globals()[name] = job = _with_report(getattr(import_module(f"hawksbill.{_JOBS[name]}.{name}"), name))
    return job


def _with_report(job: Callable[..., Any]) -> Callable[..., Any]:
    signature = inspect.signature(job)

    @wraps(job)
    def reporting(*args: Any, report: str | os.PathLike[str] | None = None, **options: Any) -> Any:
        force = options.get("force") if "force" in signature.parameters else options.pop("force", False)
        if report is None:
            return job(*args, **options)
        path, given = Path(report), signature.bind(*args, **options).arguments
        _check_apart(path, given)
        inputs = _paths(value for name, value in given.items() if name not in _WRITTEN)
        with Staging(force=bool(force), inputs=inputs) as staging:
            file = staging.create(path, private=True)
            result = job(*args, **options)
            file.write(import_module(f"hawksbill.report.{job.__name__}").render(result))
        return result

    added = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default)
        for name, default in _OPTIONS.items()
        if name not in signature.parameters
    ]
    vars(reporting)["__signature__"] = signature.replace(parameters=[*signature.parameters.values(), *added])
    reporting.__module__ = __name__  # where pickle looks for it
    reporting.__doc__ = (
        f"{inspect.getdoc(job)}\n\n`report` names a private HTML file to write, with maps and charts."
    )
    return reporting


def _check_apart(report: Path, given: Mapping[str, Any]) -> None:
    if report.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"The report is a web page, so {report} must end in .html.")
    for written in _paths(given.get(name) for name in _WRITTEN):
        if report.resolve().is_relative_to(written.resolve()):
            raise InputError(
                f"The report shows true locations, so it cannot go in {written}. Name another place."
            )


def _paths(values: Iterable[Any]) -> list[Path]:
    """Every argument that could name a file."""
    flat = (each for value in values for each in (value if isinstance(value, list | tuple) else [value]))
    return [Path(each) for each in flat if isinstance(each, str | os.PathLike) and str(each)]
