"""Restores the email addresses that Cloudflare scrambles, as its script does in a browser."""

from selectolax.lexbor import LexborHTMLParser

PATH = "/cdn-cgi/l/email-protection"
"""Where the link of a scrambled address leads, in place of mailto:."""
ATTRIBUTE = "data-cfemail"


def restore(tree: LexborHTMLParser) -> None:
    # Innermost first, as replacing an element destroys those within it.
    for element in reversed(tree.css(f"[{ATTRIBUTE}]")):
        element.replace_with(_unscrambled(element.attributes[ATTRIBUTE] or ""))


def _unscrambled(digits: str) -> str:
    """The first byte is the key, with which each of the others is XORed."""
    try:
        key, *scrambled = bytes.fromhex(digits)
        return bytes(byte ^ key for byte in scrambled).decode()
    except ValueError:
        return ""
