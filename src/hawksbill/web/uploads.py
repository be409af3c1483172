"""The files that the page was given, in a private folder that does not outlive the server."""

import os
import re
import secrets
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

from filelock import FileLock

from hawksbill.errors import InputError
from hawksbill.formats.packages import DATAPACKAGE, META_XML

MOST_MB, MOST_FILES = 200, 5000
TOO_LARGE = (
    f"The page takes up to {MOST_MB} MB and {MOST_FILES:,} files at once. The command line has no such limit: "
    "hawksbill protect FILE -o OUTPUT --radius 1km"
)

_PREFIX = "hawksbill-ui-"
_NOT_FOR_A_NAME = re.compile(
    r'(?i)[<>:"/\\|?*\x00-\x1f]|[. ]$|^$|^(?=(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$))'
)
_MOST_NAME_BYTES, _MOST_DEPTH = 200, 20


@dataclass(eq=False)
class Upload:
    """What was dropped at one time: a file, several, or a folder."""

    folder: Path
    names: dict[Path, str] = field(default_factory=dict)
    """What the user calls each file or folder at the top."""
    sizes: list[int] = field(default_factory=list)

    def has_room(self, size: int) -> bool:
        return sum(self.sizes) + size <= MOST_MB * 10**6 and len(self.sizes) < MOST_FILES

    def add(self, names: Sequence[str], content: IO[bytes]) -> Path:
        """`names` are those of the file's folders, and then its own. None of them can lead elsewhere."""
        if not 0 < len(names) <= _MOST_DEPTH:
            raise InputError(f"A file needs a name, and may be at most {_MOST_DEPTH} folders deep.")
        parts = [_harmless(name) for name in names]
        path = self.folder.joinpath(*parts)
        if path.exists():
            raise InputError(f"Two files are named like {names[-1]}. Rename one of them.")
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("xb") as file:
            shutil.copyfileobj(content, file, 1 << 20)
            self.sizes.append(file.tell())
        self.names[self.folder / parts[0]] = names[0]
        return path

    def inputs(self) -> list[Path]:
        """What the command line would be given: a shapefile's or a package's other files go unnamed."""
        paths = sorted(self.names)
        if not paths:
            raise InputError("That holds no file. Choose a file, or a folder with files in it.")
        shapefiles = {path.stem for path in paths if path.suffix.lower() == ".shp"}
        return [path for path in paths if path.name.lower() in (META_XML, DATAPACKAGE)] or [
            path
            for path in paths
            if path.suffix.lower() == ".shp" or not any(path.name.startswith(f"{s}.") for s in shapefiles)
        ]

    @property
    def data(self) -> Path | list[Path]:
        """The argument of a public function."""
        inputs = self.inputs()
        return inputs if len(inputs) > 1 else inputs[0]

    def input_names(self) -> list[str]:
        return [self.names[path] for path in self.inputs()]


class Uploads:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._all: dict[str, Upload] = {}

    def new(self) -> Upload:
        upload = Upload(self._folder / secrets.token_hex(8))
        upload.folder.mkdir()
        self._all[upload.folder.name] = upload
        return upload

    def __getitem__(self, id: str) -> Upload:
        if id not in self._all:
            raise InputError("Hawksbill no longer has that file. Choose it again.")
        return self._all[id]

    def remove(self, id: str) -> None:
        if upload := self._all.pop(id, None):
            shutil.rmtree(upload.folder, ignore_errors=True)

    def reworded(self, message: str) -> str:
        """With files called what the user calls them, and not by their temporary paths."""
        for upload in list(self._all.values()):
            for folder in (f"{upload.folder}{os.sep}", f"{upload.folder.as_posix()}/"):
                message = message.replace(folder, "")
            message = message.replace(str(upload.folder), "The upload").replace(f"{upload.folder.name}/", "")
            for path, name in upload.names.items():
                message = message.replace(path.name, name)
        return message


@contextmanager
def open_uploads() -> Iterator[Uploads]:
    """A folder for its owner only. Its lock tells other servers that it is in use, until this process dies."""
    _sweep()
    with ExitStack() as stack:
        folder = Path(tempfile.mkdtemp(prefix=_PREFIX)).resolve()
        stack.callback(shutil.rmtree, folder, ignore_errors=True)
        stack.enter_context(FileLock(folder / "lock"))
        (folder / "files").mkdir()
        # What readers unpack goes in it too, so that it is swept with the rest.
        stack.callback(setattr, tempfile, "tempdir", tempfile.tempdir)
        tempfile.tempdir = str(folder)
        yield Uploads(folder / "files")


def _sweep() -> None:
    """Remove what a killed server left."""
    for folder in Path(tempfile.gettempdir()).glob(f"{_PREFIX}*"):
        with suppress(OSError):  # a lock that is held, or another user's folder
            if (folder / "files").is_dir():
                with FileLock(folder / "lock", timeout=0):
                    pass
                shutil.rmtree(folder)


def _harmless(name: str) -> str:
    """One name that every system takes for an ordinary file. Its end is kept, since that tells the format."""
    return _NOT_FOR_A_NAME.sub("_", name.encode(errors="replace")[-_MOST_NAME_BYTES:].decode(errors="ignore"))
