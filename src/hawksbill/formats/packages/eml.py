"""A dataset's EML, written afresh: its title, licence and credit, and the extent of the published points."""

import re
import uuid
from xml.etree.ElementTree import Element, SubElement, tostring

from hawksbill.formats.packages.credit import DESCRIPTION, WITHHELD, credit, is_licence_link
from hawksbill.formats.packages.extent import Box
from hawksbill.formats.packages.redaction import Redactor
from hawksbill.formats.packages.xml import xml_bytes

_NAMESPACE = re.compile(r"\{((?:eml://|https://eml\.)ecoinformatics\.org/eml-2\.\d\.\d)\}eml")
_DEFAULT_NAMESPACE = "eml://ecoinformatics.org/eml-2.1.1"
_PROFILE = re.compile(r"\S+\s+https?://rs\.gbif\.org/schema/eml-gbif-profile/[\d.]+/eml\.xsd")
_PROSE = ("title", "organizationName", "para", "citetitle", "citation")
_XSI = "http://www.w3.org/2001/XMLSchema-instance"
_LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"


def rebuilt_eml(old: Element, box: Box | None, redactor: Redactor) -> bytes:
    """Elements come in the order of the schema, and a required one that is withheld says so."""
    source, dataset = next(old.iterfind("{*}dataset"), Element("dataset")), Element("dataset")
    for title in source.iterfind("{*}title"):
        if text := _text(title):
            _copy_language(title, _add(dataset, "title", text))
    if not len(dataset):
        _add(dataset, "title", WITHHELD)
    for kind in ("creator", "metadataProvider", "associatedParty"):
        dataset.extend(_parties(source, kind))
    for tag in ("pubDate", "language"):
        _copy(source, dataset, tag)
    _add(dataset, "abstract/para", DESCRIPTION)
    _add_rights(source, dataset)
    if box:
        _add_coverage(dataset, box)
    dataset.extend([*_parties(source, "contact"), *_parties(source, "publisher")])

    _redact(dataset, redactor)

    root = _root(old, package_id=str(uuid.uuid5(uuid.NAMESPACE_OID, tostring(dataset, "unicode"))))
    root.append(dataset)
    for gbif in old.findall("{*}additionalMetadata/{*}metadata/{*}gbif")[:1]:
        extra = _add(root, "additionalMetadata/metadata/gbif")
        for tag in ("dateStamp", "hierarchyLevel", "citation"):
            _copy(gbif, extra, tag)
        _redact(extra, redactor)
    return xml_bytes(root)


def _redact(parent: Element, redactor: Redactor) -> None:
    for element in parent.iter():
        if element.tag in _PROSE and element.text and element.text != DESCRIPTION:
            element.text = redactor.redacted(element.text)
        if element.tail:
            element.tail = redactor.redacted(element.tail)


def _root(old: Element, *, package_id: str) -> Element:
    namespace = match[1] if (match := _NAMESPACE.fullmatch(old.tag)) else _DEFAULT_NAMESPACE
    root = Element("eml:eml", {"xmlns:eml": namespace, "packageId": package_id, "system": "uuid"})
    if _PROFILE.fullmatch(schema := old.get(f"{{{_XSI}}}schemaLocation", "").strip()):
        root.set(f"{{{_XSI}}}schemaLocation", f"{namespace} {schema.split()[1]}")
        root.set("scope", "system")
    _copy_language(old, root)
    return root


def _parties(dataset: Element, kind: str) -> list[Element]:
    """People and organisations by name alone."""
    by_id = {party.get("id"): party for party in dataset if party.get("id")}
    parties = []
    for given in dataset.iterfind(f"{{*}}{kind}"):
        source, party = by_id.get(given.findtext("{*}references", "").strip(), given), Element(kind)
        for person in source.iterfind("{*}individualName"):
            if _text(person.find("{*}surName")):
                name = SubElement(party, "individualName")
                _copy(person, name, "givenName")
                _copy(person, name, "surName")
        _copy(source, party, "organizationName")
        if not len(party):
            _add(party, "organizationName", WITHHELD)
        if kind == "associatedParty":
            _add(party, "role", _text(given.find("{*}role")) or "contentProvider")
        parties.append(party)
    if not parties and kind in ("creator", "contact"):
        parties.append(Element(kind))
        _add(parties[0], "organizationName", WITHHELD)
    return parties


def _add_rights(source: Element, dataset: Element) -> None:
    rights = source.find("{*}intellectualRights")
    if rights is not None:
        text = _text(rights) or ""
        links = [link for link in rights.iterfind(".//{*}ulink") if is_licence_link(link.get("url"))]
        if text or links:
            para = _add(dataset, "intellectualRights/para", text)
            for link in links[:1]:  # GBIF reads the licence from this link
                title = _text(link) or link.attrib["url"]
                para.text, _, after = text.partition(title)
                _add(para, "ulink/citetitle", title)
                para[0].set("url", link.attrib["url"])
                para[0].tail = after
    for licence in source.iterfind("{*}licensed"):
        if _text(licence.find("{*}licenseName")):
            licensed = SubElement(dataset, "licensed")
            for tag in ("licenseName", "url", "identifier"):
                _copy(licence, licensed, tag)


def _add_coverage(dataset: Element, box: Box) -> None:
    coverage = _add(dataset, "coverage/geographicCoverage")
    _add(coverage, "geographicDescription", "The extent of the published points.")
    bounds = SubElement(coverage, "boundingCoordinates")
    for side in ("west", "east", "north", "south"):
        _add(bounds, f"{side}BoundingCoordinate", f"{getattr(box, side):.10f}".rstrip("0").rstrip("."))


def _text(element: Element | None) -> str | None:
    return None if element is None else credit("".join(element.itertext()))


def _copy(source: Element, target: Element, tag: str) -> None:
    for element in source.iterfind(f"{{*}}{tag}"):
        if text := _text(element):
            _add(target, tag, text)


def _copy_language(source: Element, target: Element) -> None:
    if re.fullmatch(r"[a-z]{2,3}(-[A-Z]{2})?", language := source.get(_LANGUAGE, "")):
        target.set(_LANGUAGE, language)


def _add(parent: Element, path: str, text: str | None = None) -> Element:
    """New elements, each inside the one before. The last gets the text."""
    for tag in path.split("/"):
        parent = SubElement(parent, tag)
    parent.text = text
    return parent
