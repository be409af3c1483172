"""What a header says about its column. It is evidence, which the values must then bear out."""

import re
import tomllib
from enum import StrEnum
from importlib import resources
from typing import NamedTuple

from hawksbill.formats.headers import squashed, words


class Role(StrEnum):
    COORDINATES = "coordinates"
    PLACE = "place"
    TITLE = "title"
    TERRAIN = "terrain"
    MOVEMENT = "movement"
    TEXT = "text"
    LINK = "link"
    CONTACT = "contact"
    SITE = "site"
    EVENT = "event"
    INDIVIDUAL = "individual"
    PERSON = "person"
    ID = "id"
    TAXON = "taxon"
    TIME = "time"
    MEASURE = "measure"
    LABEL = "label"
    TERM = "term"  # what a row of a long table measures
    READING = "reading"  # and its value
    LICENCE = "licence"
    COUNTRY = "country"
    STATE = "state"
    UNCERTAINTY = "uncertainty"
    NOTE = "note"
    UNKNOWN = "unknown"


class Meaning(NamedTuple):
    role: Role
    sure: bool
    """Whether every word of the header is known. Only then is the header itself fit to publish."""


_LISTS = tomllib.loads(resources.files(__package__).joinpath("vocabulary.toml").read_text("utf-8"))
_HEADERS = {name: Role(role) for role, names in _LISTS["headers"].items() for name in names.split()}
_WORDS = {topic: frozenset(text.split()) for topic, text in _LISTS["words"].items()}
_ALL_WORDS = frozenset().union(*_WORDS.values())
_THINGS = _WORDS["site"] | _WORDS["event"] | _WORDS["individual"] | _WORDS["thing"]
_NEUTRAL = _WORDS["filler"] | _WORDS["numbering"] | _WORDS["id"]
HARMLESS = (Role.TAXON, Role.TIME, Role.MEASURE, Role.LABEL)
_HARMLESS_WORDS = _NEUTRAL.union(_THINGS, _WORDS["small"], *(_WORDS[role] for role in HARMLESS))

PLAIN_WORDS: list[str] = _LISTS["values"]["plain"].split()
TOPONYMS: list[str] = _LISTS["values"]["toponym"].split()
VOCABULARY_HOSTS: list[str] = _LISTS["values"]["vocabulary_hosts"].split()

_NAMESPACE = re.compile(r"(?i)^(?:(?:dwc|dc|dcterms|gbif):|(?:encounter|occurrence)\.|https?://\S+/)")


def meaning_of(header: str) -> Meaning:
    term = _NAMESPACE.sub("", header.strip())
    if role := _HEADERS.get(squashed(term)):
        return Meaning(role, sure=True)
    found = {word for word in words(term.replace("#", " number ")) if not word.isdigit()}
    role = _role_of(found)
    if role in HARMLESS:
        return Meaning(role, sure=found <= _HARMLESS_WORDS)
    return Meaning(role, sure=role != Role.UNKNOWN and found <= _ALL_WORDS and not re.search(r"\d\d", term))


def subject_of(header: str) -> str:
    """What an id column numbers, so that `animal-id` and `individual-local-identifier` are one thing."""
    found = set(words(_NAMESPACE.sub("", header.strip()))) - _NEUTRAL - {"parent"}
    return " ".join(sorted("individual" if word == "animal" else word for word in found))


def _role_of(found: set[str]) -> Role:
    def has(*topics: str) -> bool:
        return any(found & _WORDS[topic] for topic in topics)

    if has("coordinates"):
        return Role.COORDINATES
    kinds = (Role.PERSON, Role.EVENT, Role.SITE, Role.INDIVIDUAL)
    identified = next(filter(has, kinds), Role.SITE if has("place") else Role.ID)
    if has("id") and not has("taxon"):
        return identified
    for role in (Role.TEXT, Role.LINK, Role.CONTACT, Role.PLACE, Role.MOVEMENT):
        if has(role):
            return role
    if has("terrain") and not (has("small") and found & _WORDS["terrain"] == {"depth"}):
        return Role.TERRAIN
    if has("person") and not has("time", "measure"):
        return Role.PERSON
    for role in HARMLESS:
        if has(role):
            return role
    if has("terrain"):
        return Role.MEASURE
    if found & _THINGS and (has("numbering") or found <= _THINGS):
        return identified
    return Role.UNKNOWN
