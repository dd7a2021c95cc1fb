"""One normal form for URLs, so that two links to one page are equal strings.

Only changes that leave the page the same are made (RFC 3986 §6.2.2 and §6.2.3), so the result can be requested as it
is. Parameters keep their order, and reserved characters stay escaped or bare as they were written.
"""

import re
from functools import lru_cache
from ipaddress import IPv6Address
from urllib.parse import quote

_PARTS = re.compile(r"(?:([a-zA-Z][a-zA-Z0-9+.-]*):)?(?://+([^/?#]*))?([^?#]*)(?:\?([^#]*))?(?:#(.*))?", re.DOTALL)
_AUTHORITY = re.compile(r"(?:.*@)?(\[[^\]]*\]|[^:]*)(?::([0-9]{0,5}))?")
_HOST = re.compile(r"[a-z0-9_-]++(?:\.[a-z0-9_-]++)*+\.?")
_PLAIN_PATH = re.compile(r"(?:/[\w~-][\w.~-]*+)++/?", re.ASCII)
_PLAIN_URL = re.compile(rf"https?://{_HOST.pattern}{_PLAIN_PATH.pattern}", re.ASCII)
_ESCAPE_OR_UNSAFE = re.compile(r"%[0-9a-fA-F]{2}|[^\w.~!$&'()*+,;=:@/?-]", re.ASCII)
_UNRESERVED = re.compile(r"[\w.~-]", re.ASCII)
_DEFAULT_PORTS = {"http": 80, "https": 443}
_BLANKS = "".join(map(chr, range(0x21)))
_LINE_BREAKS = str.maketrans("", "", "\t\n\r")

# Names such as `sid`, `session` and `ref` are left alone: on many sites they say which record is meant.
_NOISE_PARAMETER = re.compile(
    r"(?:utm_\w+|[gd]clid|[gw]braid|gad_source|fbclid|msclkid|yclid|ttclid|twclid|igshid|srsltid|mc_[ce]id|_ga|_gl"
    r"|_hsenc|_hsmi|mkt_tok|[pm]t?[km]_(?:campaign|source|medium|kwd)"
    r"|jsessionid|phpsessid|aspsessionid\w*|cfid|cftoken|oscsid|zenid)(?:=|$)",
    re.IGNORECASE,
)
_PATH_SESSION = re.compile(r";jsessionid=[^/;]*|/\(S\([a-z0-9]{24}\)\)", re.IGNORECASE)


def absolute(base: str, href: str) -> str | None:
    """Where `href` on the page at `base` leads, in normal form. None unless that is a well-formed HTTP(S) URL."""
    if _PLAIN_URL.fullmatch(href):
        return href
    home = _split_base(base)
    if home and _PLAIN_PATH.fullmatch(href):
        return home[1] + href
    scheme, authority, path, query, fragment = _split(href)
    if authority is None and home and scheme in ("", home[0]):
        _, origin, base_path, base_query = home
        if not path:
            path, query = base_path, base_query if query is None else query
        elif path[0] != "/":
            path = base_path[: base_path.rfind("/") + 1] + path
    elif not (origin := _origin(scheme or (home[0] if home else ""), authority or "")):
        return None
    url = origin + _normal_path(path)
    if query and (query := _normal_query(query)):
        url += "?" + query
    # "#~" is kept for the keys of form requests, so that no link on a page can pass for one.
    return f"{url}#{_normal_escapes(fragment)}".replace("#~", "#%7E") if fragment else url


def without_fragment(url: str) -> str:
    return url.partition("#")[0]


def without_query(url: str) -> str:
    return url.partition("?")[0]


def origin_of(url: str) -> str:
    """The scheme, host and port of a URL in normal form."""
    return url[: url.index("/", 8)]


def _split(href: str) -> tuple[str, str | None, str, str | None, str | None]:
    # As browsers do: surrounding blanks and all line breaks go, and a backslash in the path is a slash.
    href = href.strip(_BLANKS)
    if not href.isprintable():
        href = href.translate(_LINE_BREAKS)
    if "\\" in href:
        href = re.sub(r"^[^?#]*", lambda start: start[0].replace("\\", "/"), href)
    parts = _PARTS.fullmatch(href)
    assert parts, "every group is optional"
    return (parts[1] or "").lower(), parts[2], parts[3], parts[4], parts[5]


@lru_cache(maxsize=64)
def _split_base(base: str) -> tuple[str, str, str, str | None] | None:
    scheme, authority, path, query, _ = _split(base)
    origin = _origin(scheme, authority or "")
    return (scheme, origin, path or "/", query) if origin else None


@lru_cache(maxsize=1024)
def _origin(scheme: str, authority: str) -> str:
    """Empty if it is not that of an HTTP(S) URL."""
    parts = _AUTHORITY.fullmatch(authority)
    if scheme not in _DEFAULT_PORTS or not parts or not (host := _normal_host(parts[1])):
        return ""
    port = int(parts[2] or _DEFAULT_PORTS[scheme])
    if port == _DEFAULT_PORTS[scheme]:
        return f"{scheme}://{host}"
    return f"{scheme}://{host}:{port}" if 0 < port < 65536 else ""


def _normal_host(host: str) -> str:
    try:
        if host.startswith("["):
            return f"[{IPv6Address(host[1:-1])}]"
        if not host.isascii():
            # The standard library's codec is IDNA 2003, which turns straße.de into another domain, strasse.de.
            import idna

            host = idna.encode(host, uts46=True).decode()
    except ValueError:
        return ""
    host = host.lower()
    return host if _HOST.fullmatch(host) else ""


def _normal_path(path: str) -> str:
    if ";" in path or "(" in path:
        path = _PATH_SESSION.sub("", path)
    path = _normal_escapes(path)
    if "/." not in path:
        return path or "/"
    segments: list[str] = []
    for segment in path.split("/")[1:]:
        if segment == "..":
            del segments[-1:]
        elif segment != ".":
            segments.append(segment)
    if path.endswith(("/.", "/..")):
        segments.append("")
    return "/" + "/".join(segments)


def _normal_query(query: str) -> str:
    return "&".join(pair for pair in _normal_escapes(query).split("&") if pair and not _NOISE_PARAMETER.match(pair))


def _normal_escapes(text: str) -> str:
    return _ESCAPE_OR_UNSAFE.sub(_normal_escape, text)


def _normal_escape(match: re.Match[str]) -> str:
    found = match[0]
    if len(found) == 1:
        return quote(found, errors="replace")
    character = chr(int(found[1:], 16))
    return character if _UNRESERVED.match(character) else found.upper()
