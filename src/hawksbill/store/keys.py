"""Where the key is kept. A key is never replaced unasked, and a replaced one is never lost."""

import json
import os
from pathlib import Path
from typing import Literal, NamedTuple

from hawksbill.core.key import Key
from hawksbill.errors import InputError
from hawksbill.store.home import home, locked
from hawksbill.store.ledger import read_events
from hawksbill.store.staging import Staging

VERSION = 1
type KeyLike = Key | bytes | str | os.PathLike[str] | None


class KeyInfo(NamedTuple):
    fingerprint: str
    path: Path
    retired: Path | None = None  # where the key that this one replaced is kept


def resolve_key(given: KeyLike) -> Key:
    """A key from itself, its bytes or its file. With none given, the user's own, made on first use."""
    if isinstance(given, Key):
        return given
    if isinstance(given, bytes):
        return Key(given)
    if given is not None:
        return _read(Path(given))
    path = _own_path()
    if not path.exists():
        with locked(path):
            if not path.exists():
                _refuse_if_lost(path)
                _write(Key.generate(), path)
    return _read(path)


def key(
    action: Literal["show", "export", "import", "replace"] = "show",
    file: str | os.PathLike[str] | None = None,
    *,
    force: bool = False,
) -> KeyInfo:
    """Show the user's key (or the one in `file`), export it to `file`, import one, or replace it."""
    if action == "show":
        return KeyInfo(resolve_key(file).fingerprint, Path(file or _own_path()))
    if action == "replace" and file is None:
        return _install(Key.generate(), force=force)
    if action not in ("export", "import") or file is None:
        raise InputError("The actions are show, replace, export FILE and import FILE.")
    if action == "import":
        return _install(_read(Path(file)), force=force)
    own = resolve_key(None)
    _write(own, Path(file), force=force)
    return KeyInfo(own.fingerprint, Path(file))


def key_paths(given: KeyLike) -> list[Path]:
    """The key files that no output may replace."""
    return [_own_path(), *([Path(given)] if isinstance(given, str | os.PathLike) else [])]


def _own_path() -> Path:
    return home() / "key.json"


def _refuse_if_lost(path: Path) -> None:
    if used := [event for event in read_events("release") if event["own_key"]]:
        raise InputError(
            f"Your key ({used[-1]['key']}) is missing from {path}, and the ledger shows releases made with it. "
            "A new key would give each published place a second draw. Restore it with `hawksbill key import "
            "FILE`, or accept that with `hawksbill key replace`."
        )


def _install(new: Key, *, force: bool) -> KeyInfo:
    path, retired = _own_path(), None
    with locked(path):
        if path.exists() and path.read_bytes() != _encode(new):
            if not force:
                raise InputError(
                    "You have a key already. Under another, everything that you publish again gets a second "
                    "draw, which an attacker can average with the first. Add --force to go ahead."
                )
            retired = path.with_name(f"key.retired-{os.urandom(4).hex()}.json")
            with Staging() as staging:
                staging.create(retired, private=True).write(path.read_bytes())
        _write(new, path, force=True)
    return KeyInfo(new.fingerprint, path, retired)


def _encode(key: Key) -> bytes:
    fields = {"format": "hawksbill key", "version": VERSION, "fingerprint": key.fingerprint}
    return json.dumps(fields | {"secret": key.secret.hex()}, indent=2).encode() + b"\n"


def _write(key: Key, path: Path, *, force: bool = False) -> None:
    with Staging(force=force) as staging:
        staging.create(path, private=True).write(_encode(key))


def _read(path: Path) -> Key:
    if not path.is_file():
        raise InputError(f"There is no key file at {path}. `hawksbill key export FILE` makes one.")
    try:
        with path.open("rb") as file:
            fields = json.loads(file.read(4096))
        newer = fields["version"] > VERSION
        if not newer and (key := Key(bytes.fromhex(fields["secret"]))).fingerprint == fields["fingerprint"]:
            return key
    except ValueError, KeyError, TypeError, RecursionError:
        newer = False
    if newer:
        raise InputError(f"The key in {path} is from a later version of Hawksbill. Upgrade to use it.")
    raise InputError(
        f"{path} is damaged, or is no key file. Restore your copy with `hawksbill key import FILE --force`."
    )
