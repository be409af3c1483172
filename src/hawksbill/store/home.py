"""The user's data folder."""

import os
from contextlib import AbstractContextManager
from pathlib import Path

import platformdirs
lazy from filelock import FileLock


def home() -> Path:
    """`HAWKSBILL_HOME`, or the platform's place for user data. It may not exist yet."""
    chosen = os.environ.get("HAWKSBILL_HOME")
    return Path(chosen).expanduser() if chosen else platformdirs.user_data_path("hawksbill", appauthor=False)


def locked(path: Path) -> AbstractContextManager[object]:
    """Hold off other processes that want to change `path`, making its folder if need be."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    return FileLock(path.with_name(f"{path.name}.lock"), mode=0o600)
