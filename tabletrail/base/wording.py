"""Small pieces of the messages that users read."""

import re

HIGH_CONTROLS = "\x7f-\x9f\u2028-\u202e\u2066-\u2069"
_CONTROL = re.compile(f"[\x00-\x1f{HIGH_CONTROLS}]")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def printable(text: str) -> str:
    """The text on one line, with each control character spelt out."""
    if text.isprintable():
        return text
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text)


def singular(name: str) -> str:
    """Undoes the regular English plurals."""
    if not name.endswith(("series", "species", "news")):
        for plural, ending in (("(?<=[^aeiouv])ies$", "y"), ("(?<=ss|ch|sh)es$|(?<=x)es$|(?<=..[^sui])s$", "")):
            if re.search(plural, name):
                return re.sub(plural, ending, name)
    return name
