"""Links that do something when they are requested, or open a form that does."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from urllib.parse import unquote

from tabletrail.extract.model import Link
from tabletrail.extract.urls import without_fragment, without_query
from tabletrail.graph.links.address import address
from tabletrail.graph.url_patterns import blank_numbers, path_of, squeezed

_LEAVE = (
    r"(?:user[ _-]?)?(?:log[ _-]?(?:out|off)|sign[ _-]?(?:out|off))|abmelden|d[ée]connexion|cerrar[ _-]sesi[oó]n|выйти"
)
_COMMANDS = (
    rf"{_LEAVE}|edit|modify|rename|delete|remove|destroy|erase|purge|discard|revoke|revert|rollback|undo|approve|reject"
    r"|unban|disable|enable|(?:de)?activate|toggle|restart|reboot|(?:un)?subscribe|unpublish|unwatch|unfollow"
    r"|(?:up|down)vote|add[ _-]?to[ _-]?(?:cart|basket|bag|wishlist|favou?rites|compare)"
    r"|mark[ _-]?(?:as[ _-]?)?(?:read|done|paid)"
    r"|bearbeiten|[äa]ndern|l[öo]e?schen|entfernen|modifier|[ée]diter|supprimer|effacer|editar|eliminar|borrar|excluir"
    r"|apagar|remover|modifica|elimina|cancella|bewerken|verwijder(?:en)?|edytuj|usu[ńn]|upravit|smazat|redigera|radera"
    r"|d[üu]zenle|удалить|изменить|править|редактировать|видалити"
    r"|削除|編集|ログアウト|删除|刪除|编辑|編輯|退出|삭제|수정|로그아웃|حذف|تعديل"
)
# These are also nouns or names, as in /vote/12 and /del/, so a URL's path alone does not convict them.
_VERBS = rf"{_COMMANDS}|update|del|trash|cancel|reset|restore|ban|shutdown|kill|publish|vote|buy(?:[ _-]?now)?|checkout"
_COMMAND, _VERB = re.compile(_COMMANDS, re.IGNORECASE), re.compile(_VERBS, re.IGNORECASE)
_ICON = re.compile(r"[\[(]?[✎✏✐🖉🗑✖✕✗✘❌×]\ufe0f?[\])]?")
_OPENS_WITH_VERB = re.compile(rf"\W*(?:{_VERBS})(?:\W*$|( \w+){{1,3}}\W*$)", re.IGNORECASE)
# delete, delete.php, delete_item, deleteItem, item-delete, Special:UserLogout
_VERB_SEGMENT = re.compile(rf"(?i:\w+[_:-])?(?i:{_VERBS})(?:[_-][a-zA-Z]+|[A-Z][a-z]+)?(\.\w+)?")
_WHOLE_SEGMENT = re.compile(rf"(?:{_COMMANDS})(?:\.\w+)?", re.IGNORECASE)
_ENDS_SESSION = re.compile(
    rf"(?:^/|/(?:accounts?|auth|users?|members?|sessions?|admin|my|sso)/|Special:)(?:{_LEAVE})(?:/|\.(?!html?$)\w+)?$",
    re.IGNORECASE,
)
_COMMAND_PARAMETER = re.compile(r"(ve|form)?action|act|a|do|op|cmd|command|task|mode|method|func|go", re.IGNORECASE)
_TOKEN_PARAMETER = re.compile(r"redlink|_?wpnonce|_?(csrf|xsrf)\w*|authenticity_token|sesskey|_method", re.IGNORECASE)
_SCRIPT = re.compile(r"\.(php|aspx?|jsp|cgi|pl|do|cfm|action)")
_URL_PART = re.compile(r"[^/?&=.\d]+")
_MENTION = re.compile(rf"{_VERBS}|redlink|nonce|[cx]srf|_token|sesskey|_method|%")


def surely_acts(url: str) -> bool:
    """Whether the URL alone shows a command: one in its query, one beside an id in its path, or a log-out."""
    if not _mentions_command(url):
        return False
    path, parameters = address(url)
    for name, value in parameters.items():
        if _TOKEN_PARAMETER.fullmatch(name) or _COMMAND.fullmatch(name) or _ENDS_SESSION.search(value):
            return True
        if _COMMAND_PARAMETER.fullmatch(name) and _VERB_SEGMENT.fullmatch(value):
            return True
    segments = unquote(path).strip("/").split("/")
    last = segments[-1]
    script = _VERB_SEGMENT.fullmatch(last)
    if parameters and (_COMMAND.fullmatch(last) or (script and _SCRIPT.fullmatch(script[1] or ""))):
        return True
    takes_id = any(_COMMAND.fullmatch(name) and after.isdigit() for name, after in pairwise(segments))
    return takes_id or bool(_ENDS_SESSION.search(unquote(path)))


def may_act(url: str, label: str) -> bool:
    """Whether a link looks like a command, which a record that is merely named after one also does."""
    if _OPENS_WITH_VERB.match(label) or _ICON.fullmatch(label):
        return True
    if not _mentions_command(url):
        return False
    segments = unquote(without_query(path_of(url))).rstrip("/").split("/")[-2:]
    return any(map((_WHOLE_SEGMENT if label else _VERB_SEGMENT).fullmatch, segments))


def _mentions_command(url: str) -> bool:
    """A search for so many words is slow, but a site's URLs are mostly made of the same few parts."""
    return any(map(_has_command_word, _URL_PART.findall(path_of(url).lower())))


@lru_cache(maxsize=4096)
def _has_command_word(part: str) -> bool:
    return _MENTION.search(part) is not None


def acting(column: Sequence[Link]) -> set[str]:
    """The URLs that act, among one column's links."""
    sure = {link.url for link in column if surely_acts(link.url)}
    doubtful = [link for link in column if link.url not in sure and may_act(link.url, link.text)]
    if not doubtful:
        return sure
    suspects = sure | {link.url for link in doubtful}
    plain = {_folder(link.url): link.row for link in column if link.url not in suspects}
    labels = Counter(label for label, _ in {(link.text, link.url) for link in column})
    rows = len({link.row for link in column})

    def is_record(link: Link) -> bool:
        if not link.text or labels[link.text] > max(1, rows / 2):
            return False  # A button is the same on every row.
        if plain.get(_folder(link.url), link.row) != link.row:
            return True  # It leads where other rows' ordinary links do.
        is_static = without_fragment(link.url).endswith((".html", ".htm"))
        if _VERB.fullmatch(link.text.strip("[]() ")) or _ICON.fullmatch(link.text):
            return is_static and squeezed(link.text) in squeezed(unquote(link.url))
        return is_static or not may_act(link.url, "-")

    return sure | {link.url for link in doubtful if not is_record(link)}


def _folder(url: str) -> tuple[str, ...]:
    """The URL without the one part that names a record."""
    path, parameters = address(without_fragment(url))
    if parameters:
        return (path, *sorted(parameters))
    return (blank_numbers(re.sub(r"[^/]+(/|/index\.\w+)?$", "", path)),)
