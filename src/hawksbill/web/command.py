"""The command that does what the page did, quoted for the user's shell."""

import os
import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from typing import Any


def command_line(
    inputs: Sequence[str], output: str, options: Mapping[str, Any], *, powershell: bool = os.name == "nt"
) -> str:
    """The command that writes the same files, when run in the folder of the inputs."""
    paths = [f"./{name}" if name.startswith("-") else name for name in inputs]
    words = ["hawksbill", "protect", *paths, "-o", output, *_arguments(options)]
    return " ".join(map(_for_powershell if powershell else shlex.quote, words))


def _arguments(options: Mapping[str, Any]) -> Iterator[str]:
    for name, given in options.items():
        flag = "--key-file" if name == "key" else f"--{name.replace('_', '-')}"
        for value in filter(None, given if isinstance(given, list) else [given]):
            yield from [flag] if value is True else [flag, str(value)]


def _for_powershell(word: str) -> str:
    """It reads 1kb and 007 as numbers, and curly quotes as quotes."""
    if re.fullmatch(r"-o|--[a-z-]+|[A-Za-z][\w.-]*", word):
        return word
    return "'" + re.sub("['‘’‚‛]", r"\g<0>\g<0>", word) + "'"
