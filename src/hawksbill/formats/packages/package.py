"""What all packages share: a zip or a folder as the output, and a list of what is not in it."""

import io
import re
from abc import abstractmethod
from collections.abc import Collection, Iterable, Sequence
from itertools import chain
from pathlib import Path

import polars as pl

from hawksbill.errors import InputError
from hawksbill.formats.packages import SUFFIXES
from hawksbill.formats.packages.members import Writer, write_members
from hawksbill.formats.packages.redaction import Redactor
from hawksbill.formats.source import Published, Source
from hawksbill.formats.tables import files
from hawksbill.formats.tables.delimited import DelimitedTable
from hawksbill.formats.tables.dialect import Dialect, Layout
from hawksbill.store.staging import Staging

_NAMED_MEMBERS = 20
_FILE_SUFFIX = re.compile(r"\.[a-z]{2,8}", re.IGNORECASE)


class Package(Source):
    def __init__(self, *, zipped: bool) -> None:
        self.zipped, self.redactor = zipped, Redactor()

    def withhold_names(self, place_names: Collection[str]) -> None:
        self.redactor = Redactor(place_names)

    @property
    def left_out(self) -> Sequence[str]:  # type: ignore[override]
        cut = ["the tables' place names in titles, credits and file names"] if self.redactor.has_cut else []
        return [*self.omitted(), *cut]

    @abstractmethod
    def omitted(self) -> list[str]:
        """A phrase for each member, or part of one, that is not published."""

    @abstractmethod
    def fill(self, published: Published, writer: Writer) -> None:
        """Write every member."""

    def check_output(self, path: Path) -> None:
        if self.zipped:
            files.check_suffix(path, SUFFIXES, kind="a zip")
        elif _FILE_SUFFIX.fullmatch(path.suffix) and not files.has_suffix(path, SUFFIXES):
            raise InputError(
                f"The output is a folder of several files, so it cannot be named {path.name}. "
                "Give it a name with no suffix, or one that ends in .zip."
            )

    def write(self, published: Published, path: Path, staging: Staging) -> None:
        with write_members(path, staging, zipped=self.zipped or files.has_suffix(path, SUFFIXES)) as writer:
            self.fill(published, writer)


def write_text(
    writer: Writer, name: str, batches: Iterable[pl.DataFrame], *, dialect: Dialect, header: bool = True
) -> list[str]:
    """Write a member of delimited text, and give its columns."""
    rest = iter(batches)
    first = next(rest)
    layout = Layout(dialect=dialect, headers=first.columns, skip_lines=int(header))
    with writer.create(name) as stream:
        DelimitedTable(name, io.BytesIO, layout=layout).write_to(stream, chain([first], rest))
    return first.columns


def phrases(names: Iterable[str], reason: str = "which is not understood") -> list[str]:
    """What the summary says of members that are left out."""
    said = [f"{name}, {reason}" for name in names]
    rest = len(said) - _NAMED_MEMBERS
    return said if rest < 2 else [*said[:_NAMED_MEMBERS], f"{rest:,} more files, for the same reason"]


def unused_name(stem: str, suffix: str, taken: Collection[str]) -> str:
    """A member's name that differs from those taken, even where case is ignored."""
    lowered, name, number = {name.lower() for name in taken}, stem + suffix, 1
    while name.lower() in lowered:
        number += 1
        name = f"{stem}-{number}{suffix}"
    return name
