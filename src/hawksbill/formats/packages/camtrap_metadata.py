"""A camera trap package's datapackage.json, written afresh from what is known to be safe."""

import re
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from hawksbill.formats.packages.credit import DESCRIPTION, WITHHELD, credit, is_licence_link
from hawksbill.formats.packages.extent import Box
from hawksbill.formats.packages.redaction import Redactor

type Json = dict[str, Any]

_STANDARD = re.compile(r"https?://[\w./-]{1,200}/camtrap-dp/[\w./-]{1,200}\.json")
_CHECKLIST = re.compile(
    r"[\w:.-]{1,60}|https?://(?:www\.)?(?:checklistbank\.org|catalogueoflife\.org|gbif\.org/species|itis\.gov"
    r"|marinespecies\.org|wikidata\.org|ncbi\.nlm\.nih\.gov)/\S*"
)
_RANKS = ("kingdom", "phylum", "class", "order", "family", "genus")
_PROSE = ("title", "acronym", "organization", "version", "bibliographicCitation")
_WORLD = Box(-180, -90, 180, 90)
_METRES_PER_DEGREE = 111_320


def objects(value: object) -> list[Json]:
    """The objects in what should be a list of them."""
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def rebuilt_descriptor(
    old: Json,
    resources: list[Json],
    *,
    box: Box | None,
    uncertainty_m: float,
    days: Collection[str],
    taxa: Collection[str],
    redactor: Redactor,
) -> Json:
    """`box`, the largest `uncertainty_m`, `days` and `taxa` are those of the published rows."""
    contributors = [
        _kept(party, "title", "role", "organization") for party in objects(old.get("contributors"))
    ]
    fresh: Json = {
        "resources": resources,
        "profile": _standard(old.get("profile")),
        **_kept(old, "created", "title", "version", "bibliographicCitation"),
        "contributors": [{"title": WITHHELD} | party for party in contributors or [{}]],
        "description": DESCRIPTION,
        "licenses": [_licence(licence) for licence in objects(old.get("licenses"))] or None,
        "project": _project(next(iter(objects([old.get("project")])), {})),
        "coordinatePrecision": float(f"{uncertainty_m / _METRES_PER_DEGREE:.2g}") or None,
        "spatial": _geometry(box or _WORLD),
        "temporal": {"start": min(days), "end": max(days)} if days else None,
        "taxonomic": [
            _taxon(taxon)
            for taxon in objects(old.get("taxonomic"))
            if str(taxon.get("scientificName")) in taxa
        ],
    }
    for part in (fresh, fresh["project"], *fresh["contributors"], *(fresh["licenses"] or ())):
        part.update({key: redactor.redacted(part[key]) for key in _PROSE if key in part})
    return {key: value for key, value in fresh.items() if value is not None}


def rebuilt_resource(name: str, schema: object, columns: Sequence[str]) -> Json:
    """`schema` is the old one: the standard's address, or a schema of the package's own."""
    return {
        "name": name,
        "path": f"{name}.csv",
        "profile": "tabular-data-resource",
        "format": "csv",
        "mediatype": "text/csv",
        "encoding": "utf-8",
        "schema": _standard(schema) or _own_schema(schema if isinstance(schema, dict) else {}, columns),
    }


def _standard(address: object) -> str | None:
    return address if isinstance(address, str) and _STANDARD.fullmatch(address) else None


def _own_schema(old: Json, columns: Sequence[str]) -> Json:
    """Types alone: descriptions, examples, ranges and lists of values can all name the place."""
    fields = {str(field.get("name")): field for field in objects(old.get("fields"))}
    return {
        "fields": [{"name": column, **_kept(fields.get(column, {}), "type", "format")} for column in columns],
        "missingValues": ["", "NA", "NaN", "nan"],
    }


def _kept(source: Mapping[str, Any], *keys: str) -> Json:
    return {key: text for key in keys if (text := credit(source.get(key)))}


def _licence(old: Json) -> Json:
    licence = _kept(old, "name", "title", "scope")
    if is_licence_link(old.get("path")):
        return licence | {"path": old["path"]}
    return {"name": WITHHELD} | licence


def _project(old: Json) -> Json:
    project = {"title": WITHHELD} | _kept(old, "title", "acronym", "samplingDesign")
    for key in ("captureMethod", "observationLevel"):
        if isinstance(old.get(key), list):
            project[key] = list(filter(None, map(credit, old[key])))
    return project | {"individualAnimals": old.get("individualAnimals") is True}


def _taxon(old: Json) -> Json:
    taxon = {"scientificName": old["scientificName"], **_kept(old, "taxonRank", *_RANKS)}
    if isinstance(old.get("taxonID"), str) and _CHECKLIST.fullmatch(old["taxonID"]):
        taxon["taxonID"] = old["taxonID"]
    if isinstance(names := old.get("vernacularNames"), dict):
        taxon["vernacularNames"] = _kept(names, *(code for code in names if re.fullmatch("[a-z]{3}", code)))
    return taxon


def _geometry(box: Box) -> Json:
    west, south, east, north = box
    if (west, south) == (east, north):
        return {"type": "Point", "coordinates": [west, south]}
    ring = [[west, south], [east, south], [east, north], [west, north], [west, south]]
    return {"type": "Polygon", "bbox": list(box), "coordinates": [ring]}
