"""The rules of a page's stylesheets, as far as they bear on reading a table on a desktop screen."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

Declarations = dict[str, str]

_SCREEN_WIDTH = 1280
_MAX_RULES_A_NAME = 100
_COMMENT = re.compile(r"/\*[^*]*+(?:\*++[^*/][^*]*+)*+(?:\*+/|\**\Z)")
_PROPERTIES = frozenset(
    """
    display visibility font font-weight font-style font-size text-align text-indent background background-color color
    padding padding-left padding-right margin margin-left margin-right float text-decoration text-decoration-line clip
    left top opacity vertical-align
    """.split()
)
FOLDED = "folded"
"""What `none` and `hidden` become in a linked stylesheet, which also hides the tabs and menus that scripts unfold."""

_HIDING = ("none", "hidden", "collapse")
_ESSENTIAL = frozenset(("display", "visibility", "clip"))
_FAR_LEFT = re.compile(r"-\d{3}")
_COMPOUND = re.compile(r"([a-zA-Z][a-zA-Z0-9]*)?((?:[.#][a-zA-Z_-][\w-]*)*)")
_COMBINATOR = re.compile(r"\s*>\s*|\s+")
_WIDTH = re.compile(r"(min|max)-(?:device-)?width\s*:\s*(\d+(?:\.\d+)?)(r?em)?|width\s*([<>])=?\s*(\d+)(r?em)?")


class Rule(NamedTuple):
    priority: tuple[int, int, int]
    """Ids, classes and tags in the selector."""
    position: int
    needs: frozenset[str]
    """The tag, `.class` and `#id` names that the element must have."""
    context: str
    """The whole selector, if it also names the element's ancestors."""
    declarations: Declarations


@lru_cache(maxsize=4096)
def declarations(css: str) -> Declarations:
    """The properties that matter here, from a `style` attribute or the body of a rule."""
    declared = {}
    for declaration in _COMMENT.sub("", css).lower().split(";"):
        name, colon, value = declaration.partition(":")
        if colon and (name := name.strip()) in _PROPERTIES:
            declared[name] = value.partition("!")[0].strip()
    return declared


class Stylesheet:
    """Most of a sheet's rules are for elements outside tables, so a rule is parsed only when its name is asked for."""

    def __init__(self, css: str) -> None:
        self._sources: dict[str, list[tuple[str, int, str]]] = {}
        self._rules: dict[str, list[Rule]] = {}
        css = _COMMENT.sub("", css)
        if "<" in css:
            css = css.replace("<!--", "").replace("-->", "")
        for position, (selectors, body) in enumerate(_blocks(css)):
            # Matching ancestors costs a pass over the page, which only a rule that hides or shows text is worth.
            hides = "display" in body or "visibility" in body
            for selector in selectors.split(","):
                if ":" not in selector and (parts := selector.replace(">", " ").split()) and (hides or len(parts) == 1):
                    self._sources.setdefault(_rarest_name(parts[-1]), []).append((selector, position, body))
        self.names = self._sources.keys()
        """A tag, `.class` or `#id` that each selector asks of the element."""

    def rules(self, name: str) -> list[Rule]:
        if name not in self._rules:
            sources = self._sources[name][-_MAX_RULES_A_NAME:]
            rules = (_rule(selector.strip(), position, declarations(body)) for selector, position, body in sources)
            self._rules[name] = [rule for rule in rules if rule]
        return self._rules[name]


parsed = lru_cache(maxsize=16)(Stylesheet)
"""The pages of one site mostly repeat their styles."""


def essentials(css: str) -> str:
    """A linked stylesheet, cut down to what hides or shows text. The rest would only cost time on every page."""
    rules = []
    for selectors, body in _blocks(_COMMENT.sub("", css)):
        declared = declarations(body).items()
        kept = [f"{name}:{FOLDED if value in _HIDING else value}" for name, value in declared if _matters(name, value)]
        if kept:
            rules.append(f"{' '.join(selectors.split())}{{{';'.join(kept)}}}")
    return "\n".join(rules)


def _matters(name: str, value: str) -> bool:
    return name in _ESSENTIAL or (name in ("left", "text-indent") and _FAR_LEFT.match(value) is not None)


def applies_on_screen(media: str) -> bool:
    return any(_query_applies(query) for query in media.lower().split(","))


def _query_applies(query: str) -> bool:
    if any(word in query for word in ("print", "speech", "aural", "handheld", "portrait", "dark")):
        return query.strip().startswith("not ")
    for bound, size, em, sign, range_size, range_em in _WIDTH.findall(query):
        pixels = float(size or range_size) * (16 if em or range_em else 1)
        if pixels > _SCREEN_WIDTH if bound == "min" or sign == ">" else pixels < _SCREEN_WIDTH:
            return False
    return True


def _blocks(css: str) -> Iterator[tuple[str, str]]:
    """The selectors and body of each rule that is not inside an at-rule for other devices."""
    applying = [True]
    for chunk in css.split("}"):
        selectors, opened, body = chunk.rpartition("{")
        if "{" in selectors:
            *preludes, selectors = selectors.split("{")
            for prelude in preludes:
                applying.append(applying[-1] and _lets_through(prelude.rpartition(";")[2].strip()))
        if not opened and len(applying) > 1:
            applying.pop()
        elif opened and applying[-1]:
            yield selectors.rpartition(";")[2] if ";" in selectors else selectors, body


@lru_cache(maxsize=256)
def _lets_through(at_rule: str) -> bool:
    return applies_on_screen(at_rule[6:]) if at_rule.startswith("@media") else at_rule.startswith("@layer")


def _rarest_name(compound: str) -> str:
    if "#" in compound:
        return "#" + compound.partition("#")[2].partition(".")[0]
    return "." + compound.rpartition(".")[2] if "." in compound else compound.lower()


def _rule(selector: str, position: int, declared: Declarations) -> Rule | None:
    *ancestors, subject = _COMBINATOR.split(selector)
    if ancestors:
        declared = {name: declared[name] for name in ("display", "visibility") if name in declared}
    match = _COMPOUND.fullmatch(subject)
    if not (declared and subject and match and all(part and _COMPOUND.fullmatch(part) for part in ancestors)):
        return None
    needs = re.findall(r"[.#][\w-]+", match[2]) + ([match[1].lower()] if match[1] else [])
    tags = sum(part[0].isalpha() for part in (*ancestors, subject))
    priority = (selector.count("#"), selector.count("."), tags)
    return Rule(priority, position, frozenset(needs), selector if ancestors else "", declared)
