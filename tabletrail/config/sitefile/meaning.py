"""Checks what the values of well-formed settings say, so that a mistake shows before a crawl and not in it."""

import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from tabletrail.config.checks import check_name, duration, proxy_url
from tabletrail.config.settings import Credentials, Settings
from tabletrail.config.sitefile.shape import Mistakes, key_of
from tabletrail.errors import UsageError
from tabletrail.extract.names import identifier
from tabletrail.extract.urls import absolute
from tabletrail.extract.values.locales import check_locale

VARIABLE = re.compile(r"(?P<escaped>\$)?\$\{(?P<name>[A-Za-z_][A-Za-z0-9_]*)\}")

# RFC 9110, section 5.6.2.
_TOKEN = re.compile(r"[!#$%&'*+.^_`|~0-9A-Za-z-]+")

Check = Callable[[str], object]
"""Raises `UsageError` if the value is wrong."""


def check_meaning(settings: Settings) -> Mistakes:
    mistakes = []
    for key, check, values in (*_checks(settings), *_request_checks(settings.request)):
        for value in values:
            try:
                if not key.startswith("request."):
                    _no_variable(value)
                check(value)
            except UsageError as error:
                mistakes.append((key, str(error)))
    return mistakes


def _checks(settings: Settings) -> Iterator[tuple[str, Check, Iterable[str]]]:
    yield "name", check_name, _given(settings.name)
    yield "start", _web_address, settings.start
    yield "locale", check_locale, _given(settings.locale)
    yield "max_age", duration, _given(settings.max_age)
    yield "scope.hosts", _host, settings.scope.hosts
    yield "scope.allow", _pattern, settings.scope.allow
    yield "scope.deny", _pattern, settings.scope.deny
    for kind in settings.links.__struct_fields__:
        links = getattr(settings.links, kind)
        yield f"links.{kind}.patterns", _pattern, links.patterns
        yield f"links.{kind}.css", _css, links.css
        yield f"links.{kind}.xpath", _xpath, links.xpath
    for rule in settings.lists:
        yield "lists", _one_language, [" and ".join(key for key in ("css", "xpath") if getattr(rule, key))]
        yield "lists.css", _css, _given(rule.css)
        yield "lists.xpath", _xpath, _given(rule.xpath)
        yield "lists.fields", _css if rule.css else _xpath, rule.fields.values()
    for name, relation in settings.relations.items():
        key = key_of("relations", name)
        yield f"{key}.name", _sql_name, _given(relation.name)
        for column_name, column in relation.columns.items():
            column_key = key_of(f"{key}.columns", column_name)
            yield f"{column_key}.name", _sql_name, _given(column.name)
            yield f"{column_key}.locale", check_locale, _given(column.locale)
    for tagger in settings.taggers:
        yield "taggers", _one_attachment, [" and ".join(key for key in ("column", "pattern") if getattr(tagger, key))]
        yield "taggers.pattern", _pattern, _given(tagger.pattern)
        yield "taggers.model", _file, _given(tagger.model)


def _request_checks(request: Credentials) -> Iterator[tuple[str, Check, Iterable[str]]]:
    """None of these checks quotes the value."""
    for section, pairs in (("request.headers", request.headers), ("request.cookies", request.cookies)):
        for name, value in pairs.items():
            # A wrong name may be a whole "Authorization: secret" line.
            yield section, _token, [name]
            yield key_of(section, name) if _TOKEN.fullmatch(name) else section, _one_line, [value]
    yield "request.proxy", proxy_url, _given(request.proxy)
    yield "request.login.url", _web_address, [request.login.url] if request.login else []


def _given(value: str) -> list[str]:
    return [value] if value else []


def _no_variable(value: str) -> None:
    if found := VARIABLE.search(value):
        raise UsageError(f"{found[0]} is filled in only under [request].")


def _web_address(url: str) -> None:
    if not absolute("", url):
        raise UsageError("must be a whole URL, beginning with http:// or https://.")


def _host(host: str) -> None:
    if not re.fullmatch(r"([\w.-]+|\[[0-9A-Fa-f:.]+\])(:\d+)?", host):
        raise UsageError("must be bare host names, such as data.example.org, with no http://, path or *.")


def _pattern(pattern: str) -> None:
    if not pattern:
        raise UsageError("an empty pattern would match every URL. Remove it.")
    try:
        re.compile(pattern)
    except (re.error, OverflowError, RecursionError) as error:
        raise UsageError(
            f"'{pattern}' is not a regular expression: {error}. Write .* for any text, and \\ before a plain ? ( or [."
        ) from None


def _one_language(keys: str) -> None:
    if keys not in ("css", "xpath"):
        raise UsageError('each [[lists]] needs either css or xpath, such as css = "div.card".')


def _one_attachment(keys: str) -> None:
    if keys not in ("column", "pattern"):
        raise UsageError("each [[taggers]] needs either column or pattern, such as pattern = '/books/'.")


def _css(selector: str) -> None:
    from cssselect import SelectorError
    from parsel import Selector

    try:
        Selector(text="<a></a>").css(selector)
    except (SelectorError, ValueError) as error:
        hint = " An XPath goes under the key xpath." if selector.startswith(("/", "./")) else ""
        raise UsageError(f"'{selector}' is not a CSS selector: {error}.{hint}") from None


def _xpath(selector: str) -> None:
    from parsel import Selector

    try:
        Selector(text="<a></a>").xpath(selector)
    except ValueError:
        raise UsageError(f"'{selector}' is not an XPath 1.0 expression, such as //a[@rel='next'].") from None


def _sql_name(name: str) -> None:
    if (usable := identifier(name, "name")) != name:
        raise UsageError(f"'{name}' cannot serve as a name in SQL without quotes. Did you mean {usable}?")


def _file(path: str) -> None:
    if not Path(path).is_file():
        raise UsageError(f"there is no file {path}. A relative path starts from the site file's folder.")


def _token(name: str) -> None:
    if not _TOKEN.fullmatch(name):
        raise UsageError('a name holds a space, a colon or the like. Write each as Name = "value".')


def _one_line(value: str) -> None:
    if re.search(r"[\r\n]", value):
        raise UsageError("holds a line break.")
