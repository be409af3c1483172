"""Darwin Core Archives, GBIF's downloads among them."""

import re
from pathlib import PurePosixPath
from xml.etree.ElementTree import Element

from hawksbill.errors import InputError
from hawksbill.formats.packages import META_XML
from hawksbill.formats.packages.credit import credit_lines
from hawksbill.formats.packages.darwin_table import ArchiveTable, locations, term_name
from hawksbill.formats.packages.eml import rebuilt_eml
from hawksbill.formats.packages.extent import Extent
from hawksbill.formats.packages.members import Members, Writer
from hawksbill.formats.packages.package import Package, phrases, unused_name
from hawksbill.formats.packages.xml import local_name, parse_xml, xml_bytes
from hawksbill.formats.source import Join, Published

_CREDITS = ("citations.txt", "rights.txt")
_VERBATIM = re.compile(r"verbatim(\.txt|/.*)", re.IGNORECASE)
_DATASET = re.compile(r"dataset/.*\.xml", re.IGNORECASE)


class DarwinCoreArchive(Package):
    def __init__(self, members: Members, descriptor: str) -> None:
        super().__init__(zipped=members.zipped)
        self._members, self._descriptor, where = members, descriptor, members.label(descriptor)
        meta = parse_xml(where, members.read(descriptor))
        cores = meta.findall("{*}core")
        if len(cores) != 1:
            raise InputError(f"{where} must describe exactly one core file.")
        extensions = [
            s for s in meta.iterfind("{*}extension") if not any(map(_VERBATIM.fullmatch, locations(s)))
        ]
        self._tables = [ArchiveTable(members, section, where=where) for section in (*cores, *extensions)]
        self.tables = self._tables
        self._join(where)

        self._eml_name = members.find(meta.get("metadata", "")) or members.find("eml.xml")
        eml = (
            parse_xml(members.label(self._eml_name), members.read(self._eml_name)) if self._eml_name else None
        )
        self._eml = eml if eml is not None and local_name(eml) == "eml" else None

    def _join(self, where: str) -> None:
        core, *extensions = self._tables
        if term_name(core.row_type) == "Event" and {"eventID", "parentEventID"} <= set(core.columns):
            core.joins = [Join("parentEventID", core, "eventID")]
        occurrences = [
            t for t in extensions if term_name(t.row_type) == "Occurrence" and "occurrenceID" in t.columns
        ]
        for table in extensions:
            if not core.key or not table.key:
                raise InputError(f"{where} must give the core an id, and each extension a coreid.")
            table.joins = [Join(table.key, core, core.key)]
            if occurrences and table not in occurrences and "occurrenceID" in table.columns:
                table.joins = [*table.joins, Join("occurrenceID", occurrences[0], "occurrenceID")]

    def omitted(self) -> list[str]:
        used = {self._descriptor, *_CREDITS, *(name for table in self._tables for name in table.files)}
        said = [
            f"the columns of {t.files[0]} that have no term" for t in self._tables if t.has_unnamed_columns
        ]
        if self._eml is not None and self._eml_name:
            used.add(self._eml_name)
            said.append(f"the descriptions, addresses, links and any search query in {self._eml_name}")
        rest = [name for name in self._members.names if name not in used]
        return [
            *said,
            *phrases(filter(_VERBATIM.fullmatch, rest), "which is a second copy of the records"),
            *phrases(filter(_DATASET.fullmatch, rest), "which describes an exact source"),
            *phrases(name for name in rest if not _VERBATIM.fullmatch(name) and not _DATASET.fullmatch(name)),
        ]

    def fill(self, published: Published, writer: Writer) -> None:
        meta = Element("archive", xmlns="http://rs.tdwg.org/dwc/text/")
        extent, names = Extent("decimalLatitude", "decimalLongitude"), list(_CREDITS)
        for table in self._tables:
            names.append(_file_name(table, names))
            section = table.write_to(writer, names[-1], extent.watch(published[table]))
            has_key = any(child.tag in ("id", "coreid") for child in section)
            if len(self._tables) > 1 and not has_key:
                raise InputError(f"Column {table.key!r} joins the archive's files, so it cannot be dropped.")
            meta.append(section)
        if self._eml is not None:
            meta.set("metadata", "metadata.xml" if self._eml_name == "metadata.xml" else "eml.xml")
            writer.write(meta.attrib["metadata"], rebuilt_eml(self._eml, extent.box(), self.redactor))
        writer.write(META_XML, xml_bytes(meta))
        for name in _CREDITS:
            if name in self._members.names and all(name not in table.files for table in self._tables):
                lines = credit_lines(self._members.read(name).decode("utf-8-sig", "replace").splitlines())
                writer.write(
                    name, "".join(f"{self.redactor.redacted(line)}\n" for line in lines if line).encode()
                )


def _file_name(table: ArchiveTable, taken: list[str]) -> str:
    """Named after its kind of row, because a file's own name can name a place."""
    stem = re.sub(r"[^a-z0-9]", "", term_name(table.row_type).lower()) or "table"
    suffix = PurePosixPath(table.files[0]).suffix.lower()
    return unused_name(stem, suffix if suffix in (".csv", ".tsv") else ".txt", taken)
