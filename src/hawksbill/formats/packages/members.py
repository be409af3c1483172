"""The files inside a zip or a folder, read safely and written afresh."""

import io
import shutil
import stat
import tempfile
import zipfile
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property, partial
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import IO, cast

from hawksbill.errors import InputError
from hawksbill.formats.held import MAX_HELD_BYTES, HeldFile, InputFile, size_of
from hawksbill.formats.tables.files import Opener, open_bytes, reading
from hawksbill.store.staging import Staging

MAX_MEMBERS = 1_000_000
MAX_UNPACKED_BYTES = 200_000_000_000
MAX_EXPANSION = 200  # times the size of the zip, once it unpacks to more than SMALL_BYTES
SMALL_BYTES = 50_000_000

_CLUTTER = ("__MACOSX", ".DS_Store", "Thumbs.db", "desktop.ini")
_METHODS = (
    zipfile.ZIP_STORED,
    zipfile.ZIP_DEFLATED,
    zipfile.ZIP_BZIP2,
    zipfile.ZIP_LZMA,
    zipfile.ZIP_ZSTANDARD,
)


class Members(ABC):
    """Files under relative names with forward slashes, without any folder that wraps them all."""

    path: InputFile
    names: list[str]
    zipped: bool

    @abstractmethod
    def open(self, name: str) -> IO[bytes]:
        """The member's bytes from their start. Damage raises InputError, as it is read."""

    def path_of(self, name: str) -> Path | None:
        """Where the member is an ordinary file."""
        return None

    def file(self, name: str) -> InputFile:
        """The member, for the adapter of its format."""
        return self.path_of(name) or HeldFile(self.label(name), self.read(name, max_bytes=MAX_HELD_BYTES))

    def label(self, name: str) -> str:
        """What messages call the member."""
        return f"{self.path.name or Path.cwd().name}/{name}"

    def read(self, name: str, *, max_bytes: int = SMALL_BYTES) -> bytes:
        with reading(self.label(name)), self.open(name) as stream:
            data = stream.read(max_bytes + 1)
        if len(data) > max_bytes:
            raise InputError(f"{self.label(name)} is over {max_bytes // 10**6} MB, which is the limit.")
        return data

    def opener(self, name: str) -> Opener:
        """For reading a table. In a folder, it may be gzipped."""
        path = self.path_of(name)
        return partial(open_bytes, path) if path else partial(self.open, name)

    def verify(self, name: str) -> None:
        """Refuse a damaged member."""
        with reading(self.label(name)), self.open(name) as stream:
            while stream.read(1 << 20):
                pass

    def find(self, reference: str) -> str | None:
        """The member that a package's metadata means, in any case and with either slash."""
        name = PurePosixPath(reference.strip().replace("\\", "/")).as_posix()
        return self._spellings.get(name) or self._spellings.get(name.lower())

    @cached_property
    def _spellings(self) -> dict[str, str]:
        return {name.lower(): name for name in self.names} | {name: name for name in self.names}


def open_members(path: InputFile) -> Members:
    return _Folder(path) if isinstance(path, Path) and path.is_dir() else _Zip(path)


def leaves(name: str) -> bool:
    """Whether a path would lead out of its package, on any system."""
    path = PureWindowsPath(name)
    return bool(path.anchor) or ".." in path.parts


def _unwrapped(names: Iterable[str]) -> dict[str, str]:
    """The names that are not a file manager's clutter, under what they are without a wrapping folder."""
    parts = {name: PureWindowsPath(name).parts for name in names}
    parts = {
        name: path
        for name, path in parts.items()
        if path and not path[-1].startswith("._") and not any(part in _CLUTTER for part in path)
    }
    wrapped = len({path[0] for path in parts.values()}) == 1 and all(path[1:] for path in parts.values())
    return {"/".join(path[wrapped:]): name for name, path in parts.items()}


def _check_count(path: InputFile, count: int) -> None:
    if count > MAX_MEMBERS:
        raise InputError(f"{path} holds more than {MAX_MEMBERS:,} files. Split it.")


def _link_error(path: InputFile, name: str) -> InputError:
    return InputError(f"{path}: {name!r} is a link or a device. Put the file itself in its place.")


class _Folder(Members):
    path: Path
    zipped = False

    def __init__(self, path: Path) -> None:
        self.path = path
        with reading(str(path)):
            self._files = _unwrapped(list(self._walk()))
        self.names = sorted(self._files)

    def _walk(self) -> Iterator[str]:
        folders, count = [self.path], 0
        while folders:
            for entry in folders.pop().iterdir():
                name, mode = entry.relative_to(self.path).as_posix(), entry.lstat().st_mode
                _check_count(self.path, count := count + 1)
                if stat.S_ISREG(mode):
                    yield name
                elif not stat.S_ISDIR(mode):
                    raise _link_error(self.path, name)
                elif not entry.name.startswith("."):
                    folders.append(entry)

    def open(self, name: str) -> IO[bytes]:
        return self.path_of(name).open("rb")

    def path_of(self, name: str) -> Path:
        return self.path / self._files[name]


class _Zip(Members):
    zipped = True

    def __init__(self, path: InputFile) -> None:
        self.path = path
        with _unpacking(str(path)):
            self._zip = zipfile.ZipFile(path if isinstance(path, Path) else path.open("rb"))
        entries = [entry for entry in self._zip.infolist() if not entry.filename.endswith(("/", "\\"))]
        _check_count(path, len(entries))
        for entry in entries:
            self._check(entry)
        allowed = min(max(SMALL_BYTES, MAX_EXPANSION * size_of(path)), MAX_UNPACKED_BYTES)
        if sum(entry.file_size for entry in entries) > allowed:
            raise InputError(
                f"{path} unpacks to more than {MAX_EXPANSION} times its size, or "
                f"{MAX_UNPACKED_BYTES // 10**9} GB. If you trust it, unzip it and name the folder."
            )
        if len({PureWindowsPath(entry.filename).parts for entry in entries}) < len(entries):
            raise InputError(f"{path} holds two files under one name. Zip it again.")
        self._entries = _unwrapped(entry.filename for entry in entries)
        self.names = sorted(self._entries)

    def _check(self, entry: zipfile.ZipInfo) -> None:
        if leaves(entry.filename):
            raise InputError(f"{self.path}: the path {entry.filename!r} leaves the archive. Zip it again.")
        if stat.S_ISLNK(entry.external_attr >> 16):
            raise _link_error(self.path, entry.filename)
        if entry.flag_bits & 1:
            raise InputError(f"{self.path} is encrypted. Unzip it with its password, and name the folder.")
        if entry.compress_type not in _METHODS:
            raise InputError(
                f"{self.path} is compressed in a way that is not read. Unzip it, and name the folder."
            )

    def open(self, name: str) -> IO[bytes]:
        with _unpacking(self.label(name)):
            return cast(IO[bytes], _Unpacked(self.label(name), self._zip.open(self._entries[name])))


class _Unpacked(io.BufferedIOBase):
    def __init__(self, label: str, stream: IO[bytes]) -> None:
        self._label, self._stream = label, stream

    def readable(self) -> bool:
        return True

    def read(self, size: int | None = -1, /) -> bytes:
        with _unpacking(self._label):
            return self._stream.read(-1 if size is None else size)

    def readline(self, size: int | None = -1, /) -> bytes:
        with _unpacking(self._label):
            return self._stream.readline(-1 if size is None else size)

    def close(self) -> None:
        self._stream.close()
        super().close()


@contextmanager
def _unpacking(label: str) -> Iterator[None]:
    with reading(label):
        try:
            yield
        except Exception as error:  # each method of compression has its own
            raise error if isinstance(error, OSError) and error.errno else EOFError from None


class Writer:
    """New members of a zip or a folder. The same members give the same bytes."""

    def __init__(self, target: zipfile.ZipFile | Path) -> None:
        self._target = target

    def create(self, name: str, *, large: bool = True) -> IO[bytes]:
        """A member to fill and close before the next. A `large` one may pass 2 GB; old readers refuse it."""
        if isinstance(self._target, zipfile.ZipFile):
            return self._target.open(name, "w", force_zip64=large)
        (self._target / name).parent.mkdir(parents=True, exist_ok=True)
        return (self._target / name).open("xb")

    def write(self, name: str, data: bytes) -> None:
        with self.create(name, large=len(data) > 1 << 30) as stream:
            stream.write(data)

    @contextmanager
    def folder(self) -> Iterator[Path]:
        """A folder whose files become members, for a library that writes its own. Only what is safe goes in."""
        if isinstance(self._target, Path):
            yield self._target
            return
        with tempfile.TemporaryDirectory(prefix="hawksbill-") as folder:
            yield Path(folder)
            for path in sorted(path for path in Path(folder).rglob("*") if path.is_file()):
                name, large = path.relative_to(folder).as_posix(), path.stat().st_size > 1 << 30
                with path.open("rb") as file, self.create(name, large=large) as stream:
                    shutil.copyfileobj(file, stream, 1 << 20)


@contextmanager
def write_members(path: Path, staging: Staging, *, zipped: bool) -> Iterator[Writer]:
    if not zipped:
        yield Writer(staging.create_folder(path))
        return
    with zipfile.ZipFile(staging.create(path), "w", zipfile.ZIP_DEFLATED, compresslevel=3) as archive:
        yield Writer(archive)
        for entry in archive.infolist():
            entry.create_system, entry.external_attr = 3, (stat.S_IFREG | 0o644) << 16  # as on Unix
