"""What a header says about its column. It is evidence, which the values must then bear out."""

import re
import tomllib
from enum import StrEnum
from functools import cache, lru_cache
from pathlib import Path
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


_LISTS = tomllib.loads(Path(__file__).with_name("vocabulary.toml").read_text("utf-8"))
_HEADERS = {
    name: Meaning(Role(role), sure=section == "headers")
    for section in ("headers", "doubtful")
    for role, names in _LISTS[section].items()
    for name in names.split()
}
_WORDS = {topic: frozenset(text.split()) for topic, text in _LISTS["words"].items()}
ALL_WORDS = frozenset().union(*_WORDS.values())
_THINGS = _WORDS["site"] | _WORDS["event"] | _WORDS["individual"] | _WORDS["thing"]
_NEUTRAL = _WORDS["filler"] | _WORDS["numbering"] | _WORDS["id"]
HARMLESS = (Role.TAXON, Role.TIME, Role.MEASURE, Role.LABEL)
_HARMLESS_WORDS = _NEUTRAL.union(_THINGS, _WORDS["small"], *(_WORDS[role] for role in HARMLESS))
_PHRASES = {topic: frozenset(text.split()) for topic, text in _LISTS["phrases"].items()}
_PLURALS = {f"{word}s" for word in _THINGS | _WORDS["person"]} | {"people"}
_IDS = (Role.PERSON, Role.EVENT, Role.SITE, Role.INDIVIDUAL)
_LENGTHS = {"long", "longitud"}  # of an animal, beside another word of measurement
_DEPTHS = {"depth", "profundidad", "profundidade", "profondeur"}

VALUES: dict[str, list[str]] = {topic: text.split() for topic, text in _LISTS["values"].items()}
PLAIN_WORDS, TOPONYMS = VALUES["plain"], VALUES["toponym"]
CARRIED = sorted(_PHRASES["carried"])
ORDINARY_WORDS = ALL_WORDS.union(CARRIED, *VALUES.values())
_OF_SPECIES = {*VALUES["haunt"], *VALUES["kind"], "long", "tree", "ring", "shore"}

_NAMESPACE = re.compile(
    r"(?i)^(?:(?:dwc|dc|dcterms|gbif):|(?:encounter|occurrence)\.|https?://\S+/|(?:group_[a-z]{2}\d\w{4}/)+)"
)
# As analysts shorten them: `d2water`, `distedge` and `elevm`, but not `d2H` or `disturbed`; and amt's `sl_`.
_ABRIDGED = {
    Role.TERRAIN: re.compile(r"(?i)d[_.]?(?:2|to)[_.]?[a-z]{4}|dist(?!al|inct|inguish|r|urb)[a-z]|elev[^e]"),
    Role.MOVEMENT: re.compile(r"(?:\w+_)?(?:sl|ta)_$"),
}
_FORM_GROUP = re.compile(r"(?i)(?:group_(\w+)|(\w+)_(?:details?|info|group|section))[/-](.+)")


@lru_cache(maxsize=4096)
def meaning_of(header: str) -> Meaning:
    term = _NAMESPACE.sub("", header.strip())
    if meaning := _HEADERS.get(squashed(term)) or _HEADERS.get(re.sub(r"\d+", "#", squashed(term))):
        return meaning
    # A form puts the name of a group before each of its questions, as in `site_details/species`.
    if (grouped := _FORM_GROUP.fullmatch(term)) and (asked := meaning_of(grouped[3])).role in HARMLESS:
        return Meaning(asked.role, asked.sure and _known_words(grouped[1] or grouped[2]) <= ALL_WORDS)
    said = _in_order(term.replace("#", " number "))
    found = set(said)
    if len(said) > 1 and said[-1] in VALUES["creature"] and ALL_WORDS.intersection(said[:-1]) <= _OF_SPECIES:
        return Meaning(Role.MEASURE, sure=False)  # a table of sites has a column for each species
    dated = len(said) > 1 and said[-2] in _PHRASES["fix"] and said[-1] in ("date", "time", "timestamp")
    role = _role_of(found - {said[-2]} if dated else found)
    if role in (*_IDS, Role.ID, Role.UNKNOWN) and found & _PLURALS and said[0] in _PHRASES["counting"]:
        return Meaning(Role.MEASURE, sure=found - _PLURALS <= _HARMLESS_WORDS)
    if role in (Role.TIME, Role.MEASURE, Role.LABEL, Role.UNKNOWN):
        role = _role_of_ending(said, plain=not re.search("[/?]", term)) or role
    if role == Role.UNKNOWN:
        role = next((role for role, form in _ABRIDGED.items() if form.match(term)), role)
    if role in HARMLESS:
        of_a_site = role == Role.TAXON and found & _WORDS["site"] - _WORDS["small"]
        return Meaning(role, sure=found <= _HARMLESS_WORDS and not of_a_site)
    return Meaning(role, sure=role != Role.UNKNOWN and found <= ALL_WORDS and not re.search(r"\d\d", term))


def subject_of(header: str) -> str:
    """What an id column numbers, so that `animal-id` and `individual-local-identifier` are one thing."""
    found = _known_words(_NAMESPACE.sub("", header.strip())) - _NEUTRAL - {"parent"}
    return " ".join(sorted("individual" if word == "animal" else word for word in found))


def names_a_site(header: str) -> bool:
    return subject_of(header) in _WORDS["site"]


def asks_for_name(header: str) -> bool:
    found = _known_words(header)
    return bool(found & _PHRASES["naming"]) or ("name" in found and meaning_of(header).role == Role.UNKNOWN)


def asks_for_taxon(header: str) -> bool:
    """`prey species` does, and `species site` does not."""
    said = [word for word in _in_order(header) if word != "name"]
    return ORDINARY_WORDS.issuperset(said) and not _WORDS["taxon"].isdisjoint(said[-1:])


def says_id(header: str) -> bool:
    return bool(_known_words(header) & (_WORDS["id"] | _WORDS["numbering"]))


def could_be_climate(header: str) -> bool:
    return bool(_known_words(header) & _PHRASES["climate"])


def describes_outing(header: str) -> bool:
    found = _known_words(header)
    return bool(found & _WORDS["outing"]) and "body" not in found


def _known_words(term: str) -> set[str]:
    return set(_in_order(term))


def _in_order(term: str) -> list[str]:
    return [part for word in words(term) if not word.isdigit() for part in _unjoined(word) or [word]]


@cache
def _unjoined(word: str) -> tuple[str, ...] | None:
    """The known words that were run together, as in `scientificname`, if that is all there is to it."""
    if word in ALL_WORDS:
        return (word,)
    for end in range(len(word) - 2, 1, -1) if len(word) < 60 else ():
        if _can_join(word[:end]) and (rest := _unjoined(word[end:])) and _can_join(rest[-1]):
            return word[:end], *rest
    return None


def _can_join(word: str) -> bool:
    """Shorter words turn up inside any word by chance."""
    return word in ALL_WORDS and (
        len(word) > 3 or word in ("id", "in", "by", "of", "day", "key", "sex", "tag")
    )


def _role_of(found: set[str]) -> Role:
    def has(*topics: str) -> bool:
        return any(found & _WORDS[topic] for topic in topics)

    if found & _WORDS["coordinates"] - (_LENGTHS if has("measure", "small") else set()):
        return Role.COORDINATES
    identified = next(filter(has, _IDS), Role.SITE if has("place") else Role.ID)
    if has("id") and not has("taxon"):
        return identified
    for role in (Role.TEXT, Role.LINK, Role.CONTACT, Role.PLACE, Role.MOVEMENT):
        if has(role) and not (role == Role.LINK and has("time")):
            return role
    if "length" in found and found & _PHRASES["travelled"] and not has("small"):
        return Role.MOVEMENT
    if "per" in found and found & {"m", "meters"} and has("time"):
        return Role.MOVEMENT
    if found & _WORDS["terrain"] - (_DEPTHS if has("small") else set()):
        return Role.TERRAIN
    if has("person") and not has("time", "measure"):
        return Role.PERSON
    for role in HARMLESS:
        if has(role):
            return role
    if has("terrain", "coordinates"):
        return Role.MEASURE
    if found & _THINGS and (has("numbering") or found <= _THINGS):
        return identified
    return Role.UNKNOWN


def _role_of_ending(said: list[str], *, plain: bool) -> Role | None:
    """What the last words make of a header: `wing tag` is no measurement, and `relocated to` no status.

    A header is not `plain` if it is a ratio or a question.
    """
    before, last = ["", "", *said][-2:]
    if last == "by":
        return Role.PERSON
    if last in ("to", "from") and before in _PHRASES["carried"]:
        return Role.PLACE
    if last in ("name", "code") and before in _PHRASES["family"]:
        return Role.INDIVIDUAL
    if not plain or _PHRASES["aside"].intersection(said):
        return None
    noun = next((word for word in reversed(said) if word not in _PHRASES["side"] | _WORDS["numbering"]), "")
    if noun in _PHRASES["ground"]:
        # A pseudonym's header is published, and an unknown word there could be the site's name.
        return Role.SITE if ALL_WORDS.issuperset(said) else Role.PLACE
    return Role.INDIVIDUAL if noun in _PHRASES["mark"] else None
