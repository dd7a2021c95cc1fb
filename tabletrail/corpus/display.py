"""How an address is shown to people."""

import re
from urllib.parse import unquote

_ESCAPED_LETTERS = re.compile(r"(?:%[89a-fA-F][0-9a-fA-F]|%20)+")


def readable_address(url: str) -> str:
    """With its letters decoded. Escapes that give the address its meaning, or that hide no visible text, stay."""

    def decoded(escapes: re.Match[str]) -> str:
        text = unquote(escapes[0])
        return text if text.isprintable() and "\ufffd" not in text else escapes[0]

    return _ESCAPED_LETTERS.sub(decoded, url)
