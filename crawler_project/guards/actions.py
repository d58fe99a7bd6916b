"""Tells a link that acts, when it is followed with a login, from a page about such a word.

Here the harm is in fetching, so a link that may log out or destroy is refused unless it shows
that it is a page's title. Other verbs count only if they have an object.
"""

import re
from collections.abc import Sequence

from crawler_project.guards import vocabulary as known
from crawler_project.guards.vocabulary import words
from crawler_project.model import Link, LinkKind
from crawler_project.urls.address import parts_of

FEW_BELOW = 6  # links below a page's own address; more make it a list
LOGS_OUT = "it logs out"

_RANDOM = re.compile(r"(?=.*\d)(?=.*[a-zA-Z])[\w+/=\\-]{8,}")
_ID = re.compile(r"\d+|[\da-f]{8,}|[\da-f-]{36}", re.IGNORECASE)
_EXTENSION = re.compile(r"\.([a-z]\w{1,5}|7z)$", re.IGNORECASE)
_SCRIPTS = {"action", "ashx", "asp", "aspx", "cfm", "cgi", "do", "jsp", "json", "php", "pl", "py"}
_NUMBERS = re.compile(r"\b\d+\b")


class _Candidate:
    """A link, taken apart, with the page on which it was found."""

    def __init__(self, link: Link, page: str | None, page_links: Sequence[str]) -> None:
        self.link, self._page, self._page_links = link, page, page_links
        self.anchor = words(link.anchor)
        self.segments, self.parameters = parts_of(link.url)
        last = self.segments[-1].partition(";")[0]
        extension = _EXTENSION.search(last)
        self.name = last[: extension.start()] if extension else last
        self.is_script = extension is not None and extension[1].lower() in _SCRIPTS
        self.is_file = extension is not None and not self.is_script and not self.parameters
        self.folders = [words(_EXTENSION.sub("", folder)) for folder in self.segments[:-1]]
        self.has_id = any(_ID.fullmatch(part) for part in [*self.segments[:-1], self.name])

    def is_in(self, folders: re.Pattern[str]) -> bool:
        return any(map(folders.fullmatch, self.folders))

    def query_words(self, *ignored: re.Pattern[str]) -> list[str]:
        """This gives each parameter's name and value, but for the values of those to ignore."""
        found = []
        for name, value in self.parameters.items():
            found.append(words(name))
            if not any(pattern.fullmatch(name.lower()) for pattern in ignored):
                found.append(words(_EXTENSION.sub("", value)))
        return found

    def is_offered_by_its_object(self) -> bool:
        """/lava offers /lava/delete or /delete/lava, whereas /commands lists /commands/delete."""
        if not self._page:
            return False
        own, own_parameters = parts_of(self._page)
        if self.parameters:
            return self.segments == own and not self.parameters.keys() <= own_parameters.keys()
        if self.segments[:-1] == own and own != [""]:
            return sum(other.startswith(self._page) for other in self._page_links) <= FEW_BELOW
        return self.segments[-1] == own[-1] and not self.is_file


def sign_of_action(link: Link, page: str | None, page_links: Sequence[str]) -> str | None:
    """This says what gives the link away, or gives None if it may be followed."""
    if link.kind == LinkKind.CONFIRMED:
        return "its page asks for a confirmation, or sends it as a form"
    candidate = _Candidate(link, page, page_links)
    if token := _token_in(candidate):
        return f"{token} looks like a one-time token"
    if _is_an_entry(candidate):
        return None
    if _logs_out(candidate):
        return LOGS_OUT
    if verb := _destroying_part(candidate) or _acting_part(candidate):
        return f"its address says {verb}"
    if _anchor_destroys(candidate) or _anchor_acts(candidate):
        return f"its anchor says {link.anchor}"
    return None


def _token_in(link: _Candidate) -> str | None:
    is_marked = link.link.kind == LinkKind.UNENDORSED
    for name, value in link.parameters.items():
        if known.TOKEN.search(words(name)):
            return name
        if (is_marked or known.SECRET.search(words(name))) and _RANDOM.fullmatch(value):
            return name
    return None


def _is_an_entry(link: _Candidate) -> bool:
    """A manual or an encyclopedia has a page about each verb, and a picture of it."""
    if link.parameters or link.is_script:
        return False
    if link.link.kind == LinkKind.IMAGE and link.is_file:
        return True
    if link.folders == ["wiki"]:
        return ":" not in link.name and not link.name[:1].islower()
    if not link.is_in(known.MANUAL) or link.is_in(known.PERSONAL):
        return False
    if any(map(known.ONLY_DESTROYS.fullmatch, link.folders)):  # as in /docs/delete/report
        return link.is_file and not known.ONLY_DESTROYS.fullmatch(link.anchor)
    if link.is_file or _reads_as_a_title(link) or known.PROSE.search(link.anchor):
        return True
    if len(link.folders) == 1 and known.ONLY_LOGS_OUT.fullmatch(words(link.name)):
        return link.folders[0] not in ("doc", "docs", "kb", "support")  # an application's home
    return not _ID.fullmatch(link.segments[-2]) and not link.is_offered_by_its_object()


def _reads_as_a_title(link: _Candidate) -> bool:
    """/remove-stains may be an article, and /remove-account or /removeStains is not."""
    name = words(link.name)
    if link.parameters or link.is_script or not re.search(r"\w[-_. ]\w", link.name):
        return False
    if known.PROSE.search(name):
        return True
    if link.is_in(known.PERSONAL) or _is_a_bare_command(name):
        return False
    if link.is_in(known.EDITORIAL) or name.count(" ") > 2:
        return True
    is_numbered = link.has_id or bool(_NUMBERS.search(name))
    return not is_numbered or (link.is_file and not known.BEGINS_TO_DESTROY.fullmatch(name))


def _is_a_bare_command(text: str) -> bool:
    text = " ".join(_NUMBERS.sub("", text).split())
    return bool(known.ONLY_DESTROYS.fullmatch(text) or known.ONLY_LOGS_OUT.fullmatch(text))


def _logs_out(link: _Candidate) -> bool:
    name = words(link.name)
    if known.ENDS_SESSION.fullmatch(" ".join([*link.folders[-1:], name])):
        return True
    if any(map(known.ONLY_LOGS_OUT.fullmatch, [*link.folders, name, link.anchor])):
        return not _names_its_subject(link)
    parts = [*link.query_words(known.SEARCH), name]
    if _reads_as_a_title(link) and (link.is_in(known.EDITORIAL) or name == link.anchor):
        return False
    if any(
        known.ADDRESS_LOGS_OUT.fullmatch(part) and not known.PROSE.search(part) for part in parts
    ):
        return not _names_its_subject(link)
    return _anchor_logs_out(link)


def _anchor_logs_out(link: _Candidate) -> bool:
    before_an_object = re.split(r" (?:of|from|as) ", link.anchor)[0]
    if known.PROSE.search(before_an_object) or _reads_as_a_title(link):
        return False
    if link.is_file:  # a manual names functions, as in auth.logout()
        return bool(known.ONLY_LOGS_OUT.fullmatch(before_an_object))
    if known.ENDS_SESSION.fullmatch(link.anchor):
        return True
    return bool(known.ANCHOR_LOGS_OUT.fullmatch(link.anchor)) and not _names_its_subject(link)


def _names_its_subject(link: _Candidate) -> bool:
    """?title=Logout is a wiki's article, and ?q=delete is a search."""
    if len(link.parameters) != 1 or _is_a_bare_command(words(link.name)):
        return False
    ((name, value),) = link.parameters.items()
    if known.SEARCH.fullmatch(name):
        return words(value) == link.anchor
    return bool(known.SUBJECT.fullmatch(name)) and ":" not in value and words(value) == link.anchor


def _destroying_part(link: _Candidate) -> str | None:
    for part in link.query_words(known.SEARCH, known.SUBJECT):
        if _destroys(part):
            return part
    for folder in link.folders:
        is_aimed = _ID.fullmatch(link.name) and folder != link.anchor
        if _is_a_bare_command(folder) or (is_aimed and _destroys(folder)):
            return None if _is_a_chapter(link) else folder
    name = words(link.name)
    if not _destroys(name) or _reads_as_a_title(link) or _is_a_chapter(link):
        return None
    return name


def _destroys(part: str) -> bool:
    part = " ".join(_NUMBERS.sub("", part).split())
    if known.ONLY_DESTROYS.fullmatch(part):
        return True
    return bool(known.DESTROYS.fullmatch(part)) and not known.PROSE.search(part)


def _is_a_chapter(link: _Candidate) -> bool:
    """A plain file acts only with an object, since a manual may be at the root of its site."""
    if not link.is_file or link.has_id or _NUMBERS.search(words(link.name)):
        return False
    if any(map(_is_a_bare_command, link.folders)):
        return not (link.anchor == "" or known.ONLY_DESTROYS.fullmatch(link.anchor))
    if link.is_in(known.PERSONAL) or link.is_offered_by_its_object():
        return False
    name = words(link.name)
    has_a_thing = " " in name or any(re.fullmatch(known.THING, folder) for folder in link.folders)
    return not (has_a_thing and _is_a_bare_command(name))


def _anchor_destroys(link: _Candidate) -> bool:
    if _names_its_subject(link):
        return False
    has_a_target = bool(link.parameters) or link.has_id
    if known.BIN_OR_CROSS.fullmatch(link.link.anchor):
        return has_a_target or link.is_offered_by_its_object()
    if _is_a_bare_command(link.anchor):
        is_a_keyword = link.link.anchor.isupper() or link.is_file  # as SQL's DELETE is
        return not (_reads_as_a_title(link) and is_a_keyword) and (has_a_target or not is_a_keyword)
    if not known.BEGINS_TO_DESTROY.fullmatch(link.anchor) or known.PROSE.search(link.anchor):
        return False
    if link.is_file or _reads_as_a_title(link) or known.EDITORIAL.fullmatch(words(link.name)):
        return False
    return has_a_target and not link.is_in(known.EDITORIAL)


def _acting_part(link: _Candidate) -> str | None:
    name = words(link.name)
    follows_a_number = link.folders and _ID.fullmatch(link.segments[-2])
    if follows_a_number and known.ACTS_ON_A_NUMBER.fullmatch(name):
        return None if link.is_in(known.EDITORIAL) else name
    if link.is_file:
        around = [part for part in [*link.folders[-2:], name] if not part.isdigit()]
        command = " ".join(around)
        return command if link.has_id and " " in command and known.ACTS.fullmatch(command) else None
    parts = [*link.folders, name, *link.query_words(known.SEARCH)]
    if parts[0] == "watch":  # a film
        del parts[0]
    verb = next(filter(known.ACTS.fullmatch, parts), None)
    return verb if verb and _has_an_object(link) else None


def _has_an_object(link: _Candidate) -> bool:
    """That is a number, a second value, a thing, or the page that offers the link."""
    if link.link.kind == LinkKind.UNENDORSED or link.is_offered_by_its_object():
        return True
    values = list(link.parameters.values())
    if link.has_id or len(values) > 1 or any(value.isdigit() for value in values):
        return True
    name = words(link.name)
    if not known.ACTS.fullmatch(name):
        return False
    if values:
        return True
    if not link.folders:  # as in /clearCart and /unsubscribe
        return " " in name or name.startswith("un")
    return bool(re.fullmatch(known.THING, link.folders[-2:][0]))


def _anchor_acts(link: _Candidate) -> bool:
    if link.is_file or _names_its_subject(link):
        return False
    if known.ANCHOR_ACTS_ON_MINE.fullmatch(link.anchor):
        return True
    if not known.ANCHOR_ACTS.fullmatch(link.anchor) or link.anchor == words(link.name):
        return False
    return bool(link.parameters) or _has_an_object(link)
