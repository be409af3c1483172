"""The errors that users see. A message names the file, row and column, and never a cell's value."""

from importlib import import_module
from types import ModuleType


class HawksbillError(Exception):
    """Anything that Hawksbill refuses to do, with the exit code of the command line."""

    exit_code = 2


class InputError(HawksbillError, ValueError):
    """Bad input or usage."""


class PositionNotFound(InputError):
    """A table has no columns that could be its coordinates."""


class AmbiguousPosition(InputError):
    """Several pairs of columns could be the coordinates."""

    def __init__(self, message: str, candidates: tuple[tuple[str, str], ...] = ()) -> None:
        super().__init__(message)
        self.candidates = candidates  # (latitude column, longitude column)


class CheckFailed(HawksbillError):
    """The input was understood, and a check on it failed."""

    exit_code = 1


def require(module: str, *, extra: str) -> ModuleType:
    """Import a library that belongs to an optional extra, or say how to install it."""
    try:
        return import_module(module)
    except ImportError:
        raise HawksbillError(
            f'This needs {module.partition(".")[0]}. In the Hawksbill folder, run: python -m pip install ".[{extra}]"'
        ) from None
