"""Files that appear whole or not at all."""

import os
import secrets
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from pathlib import Path
from types import TracebackType
from typing import BinaryIO, Self
lazy import shutil
lazy import tempfile

from hawksbill.errors import InputError

_PRIVATE, _PUBLIC = 0o600, 0o666


class Staging:
    """Collects output files, and puts them in place when its `with` block ends without an error.

    Until then they have no name in any folder, so the system reclaims them even after a kill.
    They are placed in the reverse order of their creation: the first one marks a complete set.
    """

    def __init__(self, *, force: bool = False, inputs: Iterable[Path] = ()) -> None:
        self._force = force
        self._inputs = [path for path in inputs if path.exists()]
        self._files: dict[Path, tuple[BinaryIO, int]] = {}
        self._folders: dict[Path, Path] = {}
        self._open = ExitStack()

    def check(self, path: Path) -> None:
        """Refuse a path that must not be written, before any work is spent on it."""
        for source in self._inputs:
            within = source.resolve() in path.resolve().parents or path.resolve() in source.resolve().parents
            if within or (path.exists() and path.samefile(source)):
                raise InputError(f"{path} overlaps an input, which is never changed. Choose another output.")
        if any(path.resolve() == other.resolve() for other in self._files):
            raise InputError(f"{path} is named for two outputs.")
        if path.exists() and not self._force and not _is_empty_folder(path):
            raise InputError(f"{path} exists already. Add --force to replace it.")

    def create(self, path: Path, *, private: bool = False) -> BinaryIO:
        """An open, seekable file that will become `path`. A private one is for its owner only."""
        self.check(path)
        if path.exists() and not path.is_file():
            raise InputError(f"{path} is not an ordinary file. Name a file to write.")
        folder = next(parent for parent in path.resolve().parents if parent.exists())
        mode = _PRIVATE if private else _PUBLIC
        file = self._open.enter_context(_nameless(folder, mode))
        self._files[path] = (file, mode)
        return file

    def create_folder(self, path: Path) -> Path:
        """A hidden folder that will become `path`. A kill can leave it, so put only what is safe in it."""
        draft = self._add_folder(path, _hidden_beside(path))
        self._open.callback(shutil.rmtree, draft, ignore_errors=True)
        return draft

    def resume_folder(self, path: Path) -> Path:
        """The same, but it outlasts a failure, and is given again to the next run for that path."""
        return self._add_folder(path, path.resolve().with_name(f".{path.resolve().name}.unfinished"))

    def _add_folder(self, path: Path, draft: Path) -> Path:
        self.check(path)
        if (
            path.exists()
            and not _is_empty_folder(path)
            and not (path.is_dir() and statement_path(path).exists())
        ):
            raise InputError(f"{path} is not an earlier release, so it is not replaced. Name a new folder.")
        draft.mkdir(parents=True, exist_ok=True)
        self._folders[path] = draft
        return draft

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        with self._open:
            if kind is None:
                self._place()

    def _place(self) -> None:
        """Put every file beside its destination, and only then rename any: a full disk changes nothing."""
        copies = {path: _hidden_beside(path) for path in reversed(self._files)}
        try:
            for path, copy in copies.items():
                path.parent.mkdir(parents=True, exist_ok=True)
                _give_name(*self._files[path], copy)
            for path, copy in copies.items():
                copy.replace(path)
            for path, draft in self._folders.items():
                if path.exists():
                    self._open.callback(shutil.rmtree, path.resolve().rename(_hidden_beside(path)))
                draft.rename(path.resolve())
        finally:
            for copy in copies.values():
                with suppress(OSError):
                    copy.unlink()


def statement_path(output: Path) -> Path:
    """Where the statement of a release goes."""
    named = output if output.name not in ("", "..") else output.resolve()
    return named.parent / f"{named.name}.statement.md"


def _nameless(folder: Path, mode: int) -> BinaryIO:
    with suppress(AttributeError, OSError):  # only Linux makes a file that can be given a name later
        return os.fdopen(os.open(folder, os.O_TMPFILE | os.O_RDWR, mode), "w+b")
    return tempfile.TemporaryFile(dir=folder)


def _give_name(file: BinaryIO, mode: int, path: Path) -> None:
    file.flush()
    try:
        # Naming a folder makes Python use linkat, which follows the link to the open file.
        os.link(f"/proc/self/fd/{file.fileno()}", path, src_dir_fd=file.fileno(), follow_symlinks=True)
    except OSError, NotImplementedError:
        file.seek(0)
        with open(path, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as copy:
            shutil.copyfileobj(file, copy, 1 << 20)
    if mode == _PRIVATE:  # keys and state must outlast a power cut; a release can be made again
        with path.open("ab") as named:
            os.fsync(named.fileno())


def _hidden_beside(path: Path) -> Path:
    return path.parent / f".{secrets.token_hex(8)}.partial"


def _is_empty_folder(path: Path) -> bool:
    return path.is_dir() and not any(path.iterdir())
