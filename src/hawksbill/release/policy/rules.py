"""A policy as its author wrote it, checked key by key."""

import os
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any
lazy import difflib

from hawksbill.core.grid import Generalisation
from hawksbill.core.guarantee import Guarantee, Per
from hawksbill.errors import InputError
from hawksbill.release.policy.taxa import Entry, read_list
from hawksbill.release.settings import Publish, Setting, radius_m, strictness

VERSION = 1
MAX_BYTES = 2_000_000
_SETTING_KEYS = ("radius", "level", "epsilon", "category", "publish")
_CONDITION_KEYS = ("taxon", "synonyms", "species_list", "column", "value", "region", "width")


@dataclass(frozen=True)
class Rule:
    """It matches the rows that meet all of its conditions."""

    setting: Setting
    taxa: Sequence[Entry] = ()
    column: str | None = None
    values: Sequence[str] = ()
    region: str | Path | None = None
    width: str | None = None


@dataclass(frozen=True)
class Policy:
    default: Setting
    rules: Sequence[Rule] = ()
    files: Sequence[Path] = ()  # that it was read from

    @cached_property
    def settings(self) -> list[Setting]:
        """From the weakest to the strictest. A row's *rank* is an index into this."""
        return sorted({self.default, *(rule.setting for rule in self.rules)}, key=strictness)

    @property
    def radius_m(self) -> float:
        """The largest that a published row can get."""
        return max((radius_m(each) for each in self.settings if each != Publish.WITHHOLD), default=0)

    def rank(self, setting: Setting) -> int:
        return self.settings.index(setting)


def choose_policy(policy: str | os.PathLike[str] | None, *, per: Per, **options: Any) -> Policy:
    """The policy in a file, or the one setting that the other options give."""
    given = {name: value for name, value in options.items() if value is not None}
    if policy is None:
        return Policy(_setting(given, per))
    if given:
        raise InputError(
            f"Give either --policy or --{min(given)}. A policy's [default] covers the other rows."
        )
    return read_policy(Path(policy), per)


def read_policy(path: Path, per: Per = "place") -> Policy:
    if not path.is_file() or path.stat().st_size > MAX_BYTES:
        raise InputError(f"The policy {path} must be a file of at most {MAX_BYTES // 1_000_000} MB.")
    where = path.name
    try:
        document = tomllib.loads(path.read_text("utf-8-sig"))
        _check_keys(document, ("version", "rule", "default"))
        if document.get("version", VERSION) != VERSION:
            raise InputError(f"only version {VERSION} is known here. Upgrade Hawksbill.")
        if "default" not in document:
            raise InputError('it needs a [default] for rows that no rule matches, such as radius = "1km".')
        if not isinstance(document.get("rule", []), list):
            raise InputError("each rule starts with [[rule]], in double brackets.")
        rules, files = [], [path]
        for number, fields in enumerate(document.get("rule", []), 1):
            where = f"{path.name}, rule {number}"
            rules.append(_rule(fields, path.parent, per))
            files += [path.parent / fields[key] for key in ("species_list", "region") if key in fields]
        where = f"{path.name}, [default]"
        _check_keys(document["default"], _SETTING_KEYS)
        return Policy(_setting(document["default"], per), rules, files)
    except (InputError, tomllib.TOMLDecodeError) as error:
        raise InputError(f"{where}: {error}") from None
    except ValueError, RecursionError:
        raise InputError(f"{where} is not plain TOML in UTF-8. Save it as UTF-8.") from None


def _rule(fields: Any, folder: Path, per: Per) -> Rule:
    _check_keys(fields, _SETTING_KEYS + _CONDITION_KEYS)
    for key, needed in (("synonyms", "taxon"), ("column", "value"), ("value", "column"), ("width", "region")):
        if key in fields and needed not in fields:
            raise InputError(f"{key} needs {needed} beside it.")
    if fields.keys().isdisjoint(_CONDITION_KEYS):
        raise InputError("say which rows it is for, with taxon, species_list, column and value, or region.")
    for key in ("species_list", "column", "region", "width"):
        if key in fields and not (isinstance(fields[key], str) and fields[key].strip()):
            raise InputError(f"{key} must be text in quotes, and not blank.")
    taxa = [Entry.of(name, _texts(fields, "synonyms")) for name in _texts(fields, "taxon")]
    if not all(entry.names for entry in taxa):
        raise InputError("a taxon has no name.")
    if "species_list" in fields:
        taxa += read_list(_file(folder, fields["species_list"]))
    region = fields.get("region")
    if region not in (None, "land", "sea", "coast"):
        region = _file(folder, region)
    values = _texts(fields, "value")
    return Rule(_setting(fields, per), taxa, fields.get("column"), values, region, fields.get("width"))


def _file(folder: Path, name: str) -> Path:
    if not os.path.isfile(folder / name):  # noqa: PTH113 (Path.is_file raises on a name that is too long)
        raise InputError(f"there is no file {name!r}. Its path is taken from the policy's folder.")
    return folder / name


def _setting(fields: Mapping[str, Any], per: Per) -> Setting:
    noise = {key: fields[key] for key in ("radius", "level", "epsilon") if key in fields}
    if bool(noise) + ("category" in fields) + ("publish" in fields) > 1:
        raise InputError("Give only one of a radius, a category and publish.")
    if "publish" in fields:
        if (word := str(fields["publish"]).strip().lower()) not in tuple(Publish):
            raise InputError('publish must be "exact" or "withhold".')
        return Publish(word)
    if "category" in fields:
        if per != "place":
            raise InputError(f"A category is a grid with no noise, so --per {per} does not apply.")
        return Generalisation(fields["category"])
    return Guarantee.parse(**noise, per=per)


def _texts(fields: Mapping[str, Any], key: str) -> list[str]:
    given = fields.get(key, [])
    items = given if isinstance(given, list) else [given]
    if (key in fields and not items) or any(isinstance(item, list | dict) for item in items):
        raise InputError(f"{key} must be one value, or a list of them.")
    return [str(item) for item in items]


def _check_keys(fields: Any, known: Sequence[str]) -> None:
    if not isinstance(fields, dict):
        raise InputError("this must be a table of keys and values.")
    for key in fields.keys() - known:
        close = difflib.get_close_matches(key.lower(), known, 1)
        hint = f"Did you mean {close[0]}?" if close else f"The keys here are {', '.join(known)}."
        raise InputError(f"the key {key!r} is not known. {hint}")
    for key, value in fields.items():
        if isinstance(value, bool) and key != "value":  # Python would take it for 1, or for a name
            raise InputError(f"{key} cannot be true or false.")
