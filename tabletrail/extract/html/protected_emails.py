"""Restores the email addresses that Cloudflare scrambles, as its script does in a browser."""

from selectolax.lexbor import LexborHTMLParser

_PATH = "/cdn-cgi/l/email-protection#"


def are_in(html: str) -> bool:
    return "data-cfemail" in html or _PATH in html


def restore(tree: LexborHTMLParser) -> None:
    for link in tree.css(f'a[href*="{_PATH}"]'):
        if address := _unscrambled((link.attributes["href"] or "").partition("#")[2]):
            link.attrs["href"] = f"mailto:{address}"
    # Innermost first, as replacing an element destroys those within it.
    for element in reversed(tree.css("[data-cfemail]")):
        element.replace_with(_unscrambled(element.attributes["data-cfemail"] or ""))


def _unscrambled(digits: str) -> str:
    """The first byte is the key, with which each of the others is XORed."""
    try:
        key, *scrambled = bytes.fromhex(digits)
        return bytes(byte ^ key for byte in scrambled).decode()
    except ValueError:
        return ""
