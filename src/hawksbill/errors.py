"""The errors that users see. A message names the file, row and column, and never a cell's value."""

import re
import traceback
from importlib import import_module
from pathlib import Path
from types import ModuleType

# Control characters, those that turn the direction of text, and halves of characters.
_OBEYED = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


class HawksbillError(Exception):
    """Anything that Hawksbill refuses to do, with the exit code of the command line."""

    exit_code = 2

    def __str__(self) -> str:
        return printable_lines(super().__str__())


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


def printable(text: str) -> str:
    """Users' text on one line, with the characters that a terminal would obey spelt out, as in `\\x1b`."""
    return _OBEYED.sub(lambda match: ascii(match[0])[1:-1], text)


def printable_lines(message: str) -> str:
    """The same for a whole message, which keeps its line ends."""
    return "\n".join(map(printable, message.split("\n")))


def fault(error: Exception) -> str:
    """An unexpected error's type and place. Its own message could quote a cell."""
    frame = traceback.extract_tb(error.__traceback__)[-1]
    return f"Hawksbill has a fault ({type(error).__name__} at {Path(frame.filename).name}:{frame.lineno})."


def require(module: str, *, extra: str) -> ModuleType:
    """Import a library that belongs to an optional extra, or say how to install it."""
    try:
        return import_module(module)
    except ImportError:
        raise HawksbillError(
            f'This needs {module.partition(".")[0]}. In the Hawksbill folder, run: python -m pip install ".[{extra}]"'
        ) from None
