"""A running exiftool, for any number of photos. Its messages can quote values, so none is passed on."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import weakref
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from subprocess import DEVNULL, PIPE
from typing import IO, cast

from hawksbill.errors import HawksbillError

type Tags = dict[str, str]
"""Values by `Group:Name`, as exiftool gives them with `-G1 -n`."""

_CAN_SHARE_FILES = os.name == "posix"
_READ = ("-json", "-G1", "-n", "-a", "-e")
_MISSING = (
    "Photos need the exiftool program. Install it with: sudo apt install libimage-exiftool-perl (Linux), "
    "brew install exiftool (macOS) or winget install OliverBetz.ExifTool (Windows)."
)
# exiftool waits for ever once its input closes. This tells it to stop when we end, even by a kill.
_WATCHER = r"import sys; sys.stdin.read(); print('\n-stay_open\nFalse')"


class ExifTool:
    def __init__(self) -> None:
        if not (program := shutil.which("exiftool")):
            raise HawksbillError(_MISSING)
        self._command = [program, "-config", ""]
        stack = ExitStack()
        self.close = weakref.finalize(self, _close, stack)
        self._spool = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        process = subprocess.Popen(
            [*self._command, "-stay_open", "True", "-@", "-"],
            stdin=PIPE,
            stdout=PIPE,
            stderr=DEVNULL,
            pass_fds=[self._spool.fileno()] if _CAN_SHARE_FILES else [],
        )
        stack.enter_context(process)
        watcher = [sys.executable, "-I", "-S", "-c", _WATCHER]
        stack.enter_context(subprocess.Popen(watcher, stdin=PIPE, stdout=process.stdin, stderr=DEVNULL))
        self._requests, self._replies = cast(IO[bytes], process.stdin), cast(IO[bytes], process.stdout)

    def read(self, data: bytes, options: Sequence[str], *, path: Path | None = None) -> Tags:
        """The tags in these bytes, which never get a name on disk. `path` is a file that has them already."""
        if _CAN_SHARE_FILES:
            self._spool.seek(0)
            self._spool.write(data)
            self._spool.truncate()
            self._spool.seek(0)
            return _parsed(self._run(*_READ, *options, f"/dev/fd/{self._spool.fileno()}"))
        if path:
            return _parsed(self._run(*_READ, *options, str(path.absolute())))
        command = [*self._command, *_READ, *options, "-"]
        return _parsed(subprocess.run(command, input=data, capture_output=True, check=False).stdout)

    def write(self, path: Path, tags: Tags) -> None:
        """Add tags to one of our own files. Only reading it back shows whether that worked."""
        settings = [f"-{name}={value}" for name, value in tags.items()]
        self._run("-n", "-overwrite_original", *settings, str(path.absolute()))

    def _run(self, *arguments: str) -> bytes:
        lines = ["-charset", "filename=utf8", *(text.replace("\n", " ") for text in arguments), "-execute\n"]
        reply: list[bytes] = []
        with suppress(OSError):
            self._requests.write("\n".join(lines).encode("utf-8", "surrogateescape"))
            self._requests.flush()
            for line in self._replies:
                if line.rstrip() == b"{ready}":
                    return b"".join(reply)
                reply.append(line)
        raise HawksbillError("exiftool stopped unexpectedly. Check that `exiftool -ver` works.")


class ExifTools:
    """As many as threads want at once. Each is started when it is first needed."""

    def __init__(self) -> None:
        self._idle = [ExifTool()]

    @contextmanager
    def borrow(self) -> Iterator[ExifTool]:
        try:
            tool = self._idle.pop()
        except IndexError:
            tool = ExifTool()
        try:
            yield tool
        finally:
            self._idle.append(tool)


def _close(stack: ExitStack) -> None:
    with suppress(OSError):  # its pipe is broken if it has stopped already
        stack.close()


def _parsed(reply: bytes) -> Tags:
    try:
        (tags,) = json.loads(reply.decode("utf-8", "replace"), parse_float=str, parse_int=str, strict=False)
    except ValueError:
        return {"ExifTool:Error": "no answer"}
    return {name: ", ".join(map(str, v)) if isinstance(v, list) else str(v) for name, v in tags.items()}
