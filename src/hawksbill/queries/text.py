"""Other people's text, on a terminal."""


def printable(text: str) -> str:
    """Without the characters that a terminal would obey."""
    return "".join(character if character.isprintable() else " " for character in text)
