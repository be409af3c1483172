"""A gate's state on disk: a ledger of its own, which holds true locations and is for its owner only."""

import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from hawksbill.errors import InputError
from hawksbill.store.home import locked
from hawksbill.store.ledger import Ledger


class Memory:
    """Events are only ever added, each on the disk before its answer goes out, so a kill forgets nothing."""

    def __init__(self, path: str | os.PathLike[str] | None, settings: Mapping[str, Any]) -> None:
        self._path, self._settings = None if path is None else Path(path), dict(settings)

    def replay(self, apply: Callable[..., object]) -> None:
        """Call `apply(kind, *values)` for each event so far."""
        if self._path is None:
            return
        if self._path.exists() and not self._is_state(self._path):
            raise InputError(f"{self._path} is no gate state. Name a new file, or one that a gate made.")
        with locked(self._path):
            ledger = Ledger(self._path)
            if not (events := ledger.events()):
                ledger.append("gate", private="This file holds true locations.", settings=self._settings)
                self._path.chmod(0o600)  # it may have been there, empty
                return
        if events[0].get("settings") != self._settings:
            raise InputError(
                f"{self._path} was made with another key, radius or level. A second set of zones would narrow "
                "down your places, so use the same settings, or else name a new state file."
            )
        try:
            for event in events[1:]:
                for values in event["items"]:
                    apply(event["kind"], *values)
        except LookupError, TypeError, ValueError:
            raise InputError(f"{self._path} is damaged. Restore it from a backup.") from None

    def record(self, kind: str, *items: object) -> None:
        if self._path and items:
            with locked(self._path):
                Ledger(self._path).append(kind, items=items)

    @staticmethod
    def _is_state(path: Path) -> bool:
        """Any other file is left alone. A first line may have been cut short by a kill."""
        if not path.is_file():
            return False
        with path.open("rb") as file:
            line = file.readline(1000)
        return b'"kind": "gate"' in line or b'{"version": 1, "kind": "gate"'.startswith(line)
