"""Tells a link that acts, when it is followed with a login, from a page about such a word."""

import re

from crawler_project.frontier.kinds import Kinds
from crawler_project.frontier.shapes import is_file, parts_of
from crawler_project.model import Link, LinkKind

FEW_BELOW = 6  # links below a page's own address; more make it a list

_LEAVE = r"(?:log|sign) ?(?:me )?(?:out|off)|(?:安全)?退出(?:登[录錄入]|系[统統])?|注销|註銷|登出"
_VERBS = (
    r"edit|del|delete|destroy|remove|trash|(?:un)?(?:watch|subscribe|follow|like|star|lock|publish|"
    r"block|ban)|add ?(?:to ?)?(?:cart|basket|bag|wish ?list)|(?:cart|basket) ?add|buy|checkout|"
    r"(?:up|down)?vote|approve|reject|revert|rollback|undo|purge|restore|reset|cancel|rename|move|"
    r"upload|mark ?(?:\w+ ){0,2}(?:as )?(?:read|spam)|deactivate|disable|clear|empty"
)
_CHINESE = (
    "编辑|編輯|修改|删除|刪除|移除|取消|关注|關注|监视|監視|订阅|訂閱|退订|退訂|收藏|点赞|按讚|投票|"
    "加入[购購]物[车車]|[购購]买|購買|回退|撤[销銷]|清空|[标標][记記][为為]"
)
_LEAVES = re.compile(rf"(?:\w+ ){{0,3}}(?:{_LEAVE})(?: \w+)?")
_OBJECTS = (
    "(?:all|do|from cart|item|post|comment|page|thread|topic|entry|file|user|account|profile|"
    "message|order|product|section|list|special|cart|basket|subscription|article|note)s?"
)
_MINE = re.compile(rf"(?:{_VERBS}) (?:my|this) {_OBJECTS}|(?:{_CHINESE})(?:我的|此|本)\w{{1,4}}")
_ACTS = re.compile(rf"(?:{_OBJECTS} )?(?:{_VERBS})(?: ?{_OBJECTS})?")
# Any words may follow a verb that does harm. After another, they could be a title: "Star Wars".
_SAYS = re.compile(
    rf"(?:{_VERBS})(?: (?:{_OBJECTS}|my|this|the|now|up|down|source|\d+))*|"
    rf"(?=del|destroy|remove|trash|un|add|mark|cancel|revert)(?:{_VERBS})(?: \w+){{1,3}}|"
    rf"(?:立即)?(?:{_CHINESE})\w{{0,5}}"
)
_ENDS_SESSION = re.compile(
    rf"(?:account|auth|member|session|user)s? (?:{_LEAVE}|quit|exit|destroy|end)"
)
_TOKEN = re.compile(r"(?<!page )(?<!next )tok(?:en)?$|nonce|[cx]srf")
_SECRET = re.compile(r"key$|secret|sig(?:nature)?$|auth")
_RANDOM = re.compile(r"(?=.*\d)(?=.*[a-zA-Z])[\w+/=\\-]{10,}")
_PARTING = re.compile(r"\.\w{2,4}$|[\W_]+|(?<=[a-z])(?=[A-Z])")


def acts(link: Link, page: str | None, others: list[str], kinds: Kinds) -> str | None:
    """What gives it away. `others` are the links of the page on which it was found."""
    segments, parameters = parts_of(link.url)
    shape, anchor = kinds.shapes.traits(link.url)[-1], _words(link.anchor)
    is_content, is_marked = kinds[shape].is_fruitful, link.kind == LinkKind.UNENDORSED
    for name, value in parameters.items():
        may_be = is_marked or _SECRET.search(_words(name))
        if _TOKEN.search(_words(name)) or (may_be and _RANDOM.fullmatch(value) and not is_content):
            return f"{name} looks like a one-time token"
    # Where pages with content have their names, a word is a name too.
    fixed = [part for part in [*segments, *parameters, *parameters.values()] if part in shape]
    fixed = fixed if is_content else [*segments, *parameters, *parameters.values()]
    if _ENDS_SESSION.fullmatch(" ".join(map(_words, segments[-2:]))):
        return "it logs out"
    if is_file(link.url):
        return _acts_as_a_file(segments, anchor)
    if re.fullmatch(_LEAVE, _words(segments[0])) or any(
        _LEAVES.fullmatch(_words(p)) for p in fixed
    ):
        return "it logs out"
    is_its_title = anchor in map(_words, [segments[-1], *parameters.values()])
    if _LEAVES.fullmatch(anchor) and not is_content:
        return "it logs out"
    is_aimed = is_marked or _is_aimed(link.url, page, others)
    if is_aimed and (verb := next((part for part in fixed if _ACTS.fullmatch(_words(part))), None)):
        return f"its address says {verb}"
    says = _MINE.fullmatch(anchor) or ((is_aimed or parameters) and _SAYS.fullmatch(anchor))
    if says and not (is_content or is_its_title):
        return f"its anchor says {link.anchor}"
    return None


def _acts_as_a_file(segments: list[str], anchor: str) -> str | None:
    """Manuals have pages about each verb, so this takes the plainest signs."""
    *folders, name = map(_words, segments)
    if re.fullmatch(_LEAVE, name) or re.fullmatch(_LEAVE, anchor):
        return "it logs out"
    is_numbered = any(part.isdigit() for part in [*folders[-1:], name])
    words = " ".join(part for part in [*folders[-2:], name] if not part.isdigit())
    if is_numbered and " " in words and _ACTS.fullmatch(words):
        return f"its address says {words}"
    return None


def _is_aimed(url: str, page: str | None, others: list[str]) -> bool:
    """An action has an object: a number, a second value, a thing, or the page that offers it."""
    segments, parameters = parts_of(url)
    own, own_parameters = parts_of(page or url)
    values = [*segments, *parameters.values()]
    if len(parameters) > 1 or (len(values) > 1 and any(value.isdigit() for value in values)):
        return True
    if parameters:
        is_subject = parameters.keys() <= own_parameters.keys()
        is_verb = segments[-1] != "watch" and _ACTS.fullmatch(_words(segments[-1]))  # not a film
        return not is_subject and (segments == own or bool(is_verb))
    if _names_a_thing(segments):
        return True
    if page and segments[:-1] == own:
        return sum(other.startswith(page) for other in others) <= FEW_BELOW and own != [""]
    return bool(page) and segments[-1] == own[-1]


def _names_a_thing(segments: list[str]) -> bool:
    """As /account/delete, /posts/a-slug/edit and /deleteAccount do. /unsubscribe needs none."""
    *before, last = map(_words, segments)
    if not _ACTS.fullmatch(last):
        return False
    if not before:
        return " " in last or last.startswith("un")
    return bool(re.fullmatch(_OBJECTS, before[-2:][0]))


def _words(text: str) -> str:
    return " ".join(_PARTING.sub(" ", text[:80]).lower().split())
