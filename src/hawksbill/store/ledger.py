"""The ledger: an append-only record of what was released. It holds no true coordinate."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from hawksbill.errors import InputError
from hawksbill.store.home import home, locked

VERSION = 1
_NAME = "ledger.jsonl"
type Event = dict[str, Any]


class Ledger:
    """One JSON object a line, each with `version`, `kind` and `time`."""

    def __init__(self, path: Path) -> None:
        self._path = path

    def events(self, kind: str | None = None) -> list[Event]:
        # A last line with no line end was cut short by a kill, before anything was released for it.
        *lines, _ = self._content().split(b"\n")
        events = (self._parse(line, number) for number, line in enumerate(lines, 1) if line.strip())
        return [event for event in events if kind in (None, event["kind"])]

    def append(self, kind: str, *, sync: bool = True, **fields: Any) -> None:
        """Record an event. With `sync` it outlasts a power cut, and without only a kill."""
        event = {"version": VERSION, "kind": kind, "time": datetime.now(UTC).isoformat(timespec="seconds")}
        whole = self._content().rfind(b"\n") + 1
        with open(self._path, "ab", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.truncate(whole)
            file.write(json.dumps(event | fields).encode() + b"\n")
            if sync:
                file.flush()
                os.fsync(file.fileno())

    def _content(self) -> bytes:
        return self._path.read_bytes() if self._path.exists() else b""

    def _parse(self, line: bytes, number: int) -> Event:
        with suppress(ValueError, KeyError, TypeError):
            event: Event = json.loads(line)
            if event["version"] <= VERSION and event["kind"]:
                return event
        raise InputError(
            f"{self._path}, line {number}: this is damaged, or from a later version of Hawksbill. "
            "Restore the ledger from a backup, or upgrade."
        )


@contextmanager
def open_ledger() -> Iterator[Ledger]:
    """The user's ledger, held against other processes so that a check and its append are one step."""
    path = home() / _NAME
    with locked(path):
        yield Ledger(path)


def read_events(kind: str) -> list[Event]:
    """What the ledger holds now, for a caller who will add nothing."""
    return Ledger(home() / _NAME).events(kind)


def dataset_name(data: Any, dataset: str | None) -> str | None:
    """What the ledger calls the data: the name given, or else its resolved path. A frame has no path."""
    if dataset is None and isinstance(data, str | os.PathLike):
        return str(Path(data).resolve())
    if dataset is None and isinstance(data, list | tuple):
        return " + ".join(sorted(str(dataset_name(path, None)) for path in data))
    return dataset
