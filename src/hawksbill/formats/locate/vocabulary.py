"""The word lists of `vocabulary.toml`."""

import tomllib
from pathlib import Path

VOCABULARY: dict[str, dict[str, list[str]]] = tomllib.loads(
    Path(__file__).with_suffix(".toml").read_text(encoding="utf-8")
)


def meanings(section: str) -> dict[str, str]:
    """Each word of a section, with the name of the list that holds it."""
    return {word: meaning for meaning, words in VOCABULARY[section].items() for word in words}
