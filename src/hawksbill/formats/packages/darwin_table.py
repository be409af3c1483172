"""The core or an extension of a Darwin Core Archive, as its section of meta.xml describes it."""

import codecs
import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement

import polars as pl

from hawksbill.errors import InputError
from hawksbill.formats.packages.members import Members, Writer, leaves
from hawksbill.formats.packages.package import write_text
from hawksbill.formats.packages.xml import local_name
from hawksbill.formats.source import Table
from hawksbill.formats.tables import text
from hawksbill.formats.tables.delimited import DelimitedTable
from hawksbill.formats.tables.dialect import Dialect, Layout
from hawksbill.formats.tables.header import check_width, distinct_names

_TERMS = "http://rs.tdwg.org/dwc/terms/"
_ESCAPES = {"\\t": "\t", "\\n": "\n", "\\r": "\r", "\\r\\n": "\r\n"}
_SPELLINGS = {character: escape for escape, character in _ESCAPES.items()}
_LINKING_TERMS = ("eventID", "parentEventID", "occurrenceID", "resourceID", "relatedResourceID")


class _Field(NamedTuple):
    term: str | None  # None for a key that is no term
    at: int | None
    default: str | None = None


def term_name(term: str) -> str:
    return re.split(r"[/#:]", term.strip().rstrip("/"))[-1]


def locations(section: Element) -> list[str]:
    return [(location.text or "").strip() for location in section.iterfind("{*}files/{*}location")]


class ArchiveTable(Table):
    """Columns are named by their terms. A default value fills the blanks of its column, or is one."""

    needs_position = False

    def __init__(self, members: Members, section: Element, *, where: str) -> None:
        self._where, self._kind = where, local_name(section)
        self._key_tag = "id" if self._kind == "core" else "coreid"
        self.row_type = section.get("rowType") or f"{_TERMS}Occurrence"
        self.files = [self._member(members, location) for location in locations(section) or [""]]
        self.name = members.label(self.files[0])
        self._fields, self.key = self._read_fields(section)
        self.columns = list(self._fields)
        check_width(self.name, len(self.columns))
        self.declared_ids = [name for name in (self.key, *_LINKING_TERMS) if name and name in self._fields]
        self._parts = [self._open(members, name, section) for name in self.files]
        self.has_unnamed_columns = not all(self._parts[0].layout.headers)

    def _member(self, members: Members, location: str) -> str:
        if leaves(location) or "://" in location:
            raise InputError(f"{self._where} names a file outside the archive. Put every file inside it.")
        if name := members.find(location):
            return name
        raise InputError(f"{self._where} names the file {location!r}, which is not in the archive.")

    def _whole(self, element: Element, attribute: str) -> int | None:
        value = element.get(attribute, "").strip()
        if value and not re.fullmatch(r"[0-9]{1,6}", value):
            raise InputError(f"{self._where}: an {attribute} for {self.files[0]} is not a whole number.")
        return int(value) if value else None

    def _read_fields(self, section: Element) -> tuple[dict[str, _Field], str | None]:
        """The fields under their column names, and the column that joins the core to its extensions."""
        fields = [
            _Field(field.get("term", "").strip(), self._whole(field, "index"), field.get("default") or None)
            for field in section.iterfind("{*}field")
        ]
        if not fields or not all(field.term for field in fields):
            raise InputError(f"{self._where} does not give a term for each field of {self.files[0]}.")
        key = section.find(f"{{*}}{self._key_tag}")
        key_at = None if key is None else self._whole(key, "index")
        if key_at is not None and all(field.at != key_at for field in fields):
            fields.append(_Field(None, key_at))
        fields.sort(key=lambda field: (field.at is None, field.at or 0))
        names = distinct_names(term_name(field.term or self._key_tag) for field in fields)
        named = dict(zip(names, fields, strict=True))
        return named, next((n for n, f in named.items() if key_at is not None and f.at == key_at), None)

    def _open(self, members: Members, name: str, section: Element) -> DelimitedTable:
        label, opener = members.label(name), members.opener(name)
        dialect = self._dialect(section, text.detect_encoding(label, opener))
        skip_lines = self._whole(section, "ignoreHeaderLines") or 0
        start = next(text.blocks(label, opener, dialect.encoding, size=1 << 18), b"")
        if not start and self._kind == "core":
            raise InputError(f"{label} is empty. Export the archive again.")
        lines = io.StringIO(start.decode("utf-8", "replace"), newline="").readlines()
        del lines[: max(skip_lines - 1, 0)]  # the last header line shows the width, even if no row follows
        used = {field.at for field in self._fields.values() if field.at is not None}
        needed = max(used, default=0) + 1
        try:
            rows = dialect.reader(iter(lines), strict=False)
            width = next((len(row) for row in rows if row), needed)
        except csv.Error:
            width = needed  # the row is named when it is read
        if width < needed:
            raise InputError(
                f"{label} has {width} columns, and {self._where} describes {needed}. "
                "Check its fieldsTerminatedBy and each field's index."
            )
        headers = [str(at) if at in used else "" for at in range(width)]
        return DelimitedTable(
            label, opener, layout=Layout(dialect=dialect, headers=headers, skip_lines=skip_lines)
        )

    def _dialect(self, section: Element, found: text.Encoding) -> Dialect:
        def character(attribute: str, default: str) -> str:
            value = section.get(attribute, default)
            return _ESCAPES.get(value, value)

        # XML turns a tab that is typed into an attribute into a space.
        separator = character("fieldsTerminatedBy", ",").replace(" ", "\t")
        quote = character("fieldsEnclosedBy", "" if separator == "\t" else '"')
        if len(separator.encode()) != 1 or len(quote.encode()) > 1 or separator in f"{quote}\r\n":
            raise InputError(
                f"{self._where}: fieldsTerminatedBy and fieldsEnclosedBy must be one character each."
            )
        line_end = "\r\n" if character("linesTerminatedBy", "\n") == "\r\n" else "\n"
        try:
            declared = codecs.lookup(section.get("encoding") or "utf-8").name
            "".encode(declared)
        except LookupError, UnicodeError:
            raise InputError(f"{self._where} names an encoding that is not known. Use UTF-8.") from None
        encoding = found if found.bom or declared.startswith("utf") else text.Encoding(declared)
        return Dialect(separator=separator, quote=quote or None, line_end=line_end, encoding=encoding)

    def batches(self, columns: Sequence[str] | None = None) -> Iterator[pl.DataFrame]:
        fields = {name: self._fields[name] for name in (self.columns if columns is None else columns)}
        for part in self._parts:
            stored = {part.columns[field.at] for field in fields.values() if field.at is not None}
            for batch in part.batches(sorted(stored) or part.columns[:1]):
                yield pl.DataFrame([_cells(field, batch).alias(name) for name, field in fields.items()])

    def row_number(self, index: int) -> int:
        return self._parts[0].row_number(index)

    def write_to(self, writer: Writer, name: str, batches: Iterable[pl.DataFrame]) -> Element:
        """Write the rows as one member, in UTF-8, and give its section of meta.xml."""
        layout = self._parts[0].layout
        dialect, header = replace(layout.dialect, encoding=text.Encoding()), layout.skip_lines > 0
        columns = write_text(writer, name, batches, dialect=dialect, header=header)
        section = Element(
            self._kind,
            encoding="UTF-8",
            fieldsTerminatedBy=_SPELLINGS.get(dialect.separator, dialect.separator),
            linesTerminatedBy=_SPELLINGS[dialect.line_end],
            fieldsEnclosedBy=dialect.quote or "",
            ignoreHeaderLines=str(int(header)),
            rowType=self.row_type,
        )
        SubElement(SubElement(section, "files"), "location").text = name
        if self.key in columns:
            SubElement(section, self._key_tag, index=str(columns.index(self.key)))
        for at, column in enumerate(columns):
            if term := self._fields[column].term if column in self._fields else _TERMS + column:
                SubElement(section, "field", index=str(at), term=term)
        return section


def _cells(field: _Field, batch: pl.DataFrame) -> pl.Series:
    if field.at is None:
        return pl.repeat(field.default, len(batch), dtype=pl.String, eager=True)
    cells = batch[str(field.at)]
    return cells.replace("", None).fill_null(field.default) if field.default else cells
