"""Tells a link that acts, when it is followed with a login, from a page about such a word.

Here the harm is in fetching, so a link that may log out or destroy is refused unless it shows
that it is a page's title. Other verbs count only if they have an object.
"""

import re
from collections.abc import Sequence
from itertools import pairwise

from crawler_project.details import Detail
from crawler_project.guards import vocabulary as known
from crawler_project.guards.phrases import PROSE, words
from crawler_project.model import Link, LinkRole
from crawler_project.urls.address import parts_of

FEW_BELOW = 6  # links below a page's own address; more make it a list
LOGS_OUT = Detail.LOGS_OUT.of()

_RANDOM = re.compile(r"(?=.*\d)(?=.*[a-zA-Z])[\w+/=\\-]{8,}")
_ID = re.compile(r"\d+|[\da-f]{8,}|[\da-f-]{36}", re.IGNORECASE)
_EXTENSION = re.compile(r"\.([a-z]\w{1,5}|7z)$", re.IGNORECASE)
_SCRIPTS = {"action", "ashx", "asp", "aspx", "cfm", "cgi", "do", "jsp", "json", "php", "pl", "py"}
_ASIDE = re.compile(r"[(（].*[)）]|\S+@\S+")  # such as the user's name
_NUMBERS = re.compile(r"\b\d+\b")


class _Candidate:
    """A link, taken apart, with the page on which it was found."""

    def __init__(self, link: Link, page: str | None, page_links: Sequence[str]) -> None:
        self.link, self._page, self._page_links = link, page, page_links
        self.anchor = words(_ASIDE.sub("", link.anchor))
        self.segments, self.parameters = parts_of(link.url)
        last = self.segments[-1].partition(";")[0].rpartition("!")[2]  # Struts has class!method
        extension = _EXTENSION.search(last)
        self.name = last[: extension.start()] if extension else last
        self.name_words = words(self.name)
        self.is_script = extension is not None and extension[1].lower() in _SCRIPTS
        self.is_file = extension is not None and not self.is_script and not self.parameters
        self.folders = [words(_EXTENSION.sub("", folder)) for folder in self.segments[:-1]]
        self.ends_in_an_id = bool(_ID.fullmatch(self.name))
        self.follows_an_id = bool(self.folders and _ID.fullmatch(self.segments[-2]))
        self.has_id = self.ends_in_an_id or any(map(_ID.fullmatch, self.segments[:-1]))
        self.has_a_target = self.has_id or bool(self.parameters)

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
    if link.role == LinkRole.BUTTON:
        return Detail.BUTTON.of()
    candidate = _Candidate(link, page, page_links)
    if token := _token_in(candidate):
        return Detail.TOKEN.of(name=token)
    if _is_an_entry(candidate):
        return None
    if _logs_out(candidate):
        return LOGS_OUT
    if verb := _destroying_part(candidate) or _acting_part(candidate):
        return Detail.ADDRESS_SAYS.of(words=verb)
    if _anchor_destroys(candidate) or _anchor_acts(candidate):
        return Detail.ANCHOR_SAYS.of(words=link.anchor)
    return None


def label_acts(label: str) -> bool:
    """A button has no address to go by, so its words alone decide."""
    said = words(label)
    verbs = [known.BEGINS_TO_DESTROY, known.ANCHOR_ACTS, known.ALWAYS_ACTS, known.ANCHOR_LOGS_OUT]
    verbs += [known.ANCHOR_ACTS_ON_MINE, known.ONLY_DESTROYS, known.ONLY_LOGS_OUT, known.SUBMITS]
    return bool(known.BIN_OR_CROSS.match(label)) or any(verb.fullmatch(said) for verb in verbs)


def _token_in(link: _Candidate) -> str | None:
    is_marked = link.link.role == LinkRole.UNENDORSED
    for name, value in link.parameters.items():
        if known.TOKEN.search(words(name)):
            return name
        if (is_marked or known.SECRET.search(words(name))) and _RANDOM.fullmatch(value):
            return name
    return None


def _is_an_entry(link: _Candidate) -> bool:
    """A manual or an encyclopedia has a page about each verb, and a picture of it."""
    if link.parameters:
        return _names_its_subject(link)
    if link.link.role == LinkRole.IMAGE and link.is_file:
        return True
    if link.folders == ["wiki"]:
        return ":" not in link.name and not link.name[:1].islower()
    return link.is_in(known.MANUAL) and not link.is_in(known.PERSONAL) and _is_in_a_manual(link)


def _is_in_a_manual(link: _Candidate) -> bool:
    """A folder such as /docs/ may also be an application's home, or hold a user's documents."""
    if any(map(known.ONLY_DESTROYS.fullmatch, link.folders)):  # as in /docs/delete/report
        return link.is_file and not known.ONLY_DESTROYS.fullmatch(link.anchor)
    if link.is_file or _reads_as_a_title(link) or PROSE.search(link.anchor):
        return True
    if link.is_script and _is_a_bare_command(link.name_words):
        return False
    if len(link.folders) == 1 and known.ONLY_LOGS_OUT.fullmatch(link.name_words):
        return link.folders[0] not in ("doc", "docs", "kb", "support")
    return not (link.follows_an_id or link.is_offered_by_its_object())


def _names_its_subject(link: _Candidate) -> bool:
    """?title=Logout is a wiki's article, and ?q=delete is a search."""
    if len(link.parameters) != 1 or _is_a_bare_command(link.name_words):
        return False
    ((name, value),) = link.parameters.items()
    is_a_subject = known.SUBJECT.fullmatch(name) and ":" not in value
    return bool(is_a_subject or known.SEARCH.fullmatch(name)) and words(value) == link.anchor


def _reads_as_a_title(link: _Candidate) -> bool:
    """/remove-stains may be an article, and /remove-account or /removeStains is not."""
    name = link.name_words
    if link.parameters or link.is_script or not re.search(r"\w[-_. ]\w", link.name):
        return False
    if PROSE.search(name):
        return True
    if link.is_in(known.PERSONAL) or _is_a_bare_command(name):
        return False
    return link.is_in(known.EDITORIAL) or name.count(" ") > 2 or not _is_aimed_at_a_number(link)


def _is_aimed_at_a_number(link: _Candidate) -> bool:
    name = link.name_words
    if name.startswith("the ") or (link.is_file and not known.BEGINS_TO_DESTROY.fullmatch(name)):
        return False
    return link.has_id or bool(_NUMBERS.search(name))


def _without_numbers(text: str) -> str:
    return " ".join(_NUMBERS.sub("", text).split())


def _is_a_bare_command(text: str) -> bool:
    text = _without_numbers(text)
    return bool(known.ONLY_DESTROYS.fullmatch(text) or known.ONLY_LOGS_OUT.fullmatch(text))


def _logs_out(link: _Candidate) -> bool:
    name = link.name_words
    if any(map(known.ONLY_LOGS_OUT.fullmatch, [*link.folders, name, link.anchor])):
        return True
    if _ends_the_session(link):
        return True
    if link.is_in(known.EDITORIAL) and _reads_as_a_title(link):
        return False
    if known.ANCHOR_LOGS_OUT_OF.fullmatch(link.anchor):
        return not (link.is_file and _reads_as_a_title(link))
    is_its_title = name == link.anchor and (_reads_as_a_title(link) or name.count(" ") > 1)
    return not is_its_title and (_address_logs_out(link) or _anchor_logs_out(link))


def _ends_the_session(link: _Candidate) -> bool:
    phrases = [" ".join([*link.folders[-1:], link.name_words])]
    phrases.append(words(" ".join(link.parameters.values())))
    if not link.is_file:
        phrases += [link.name_words, link.anchor]
    return any(map(known.ENDS_SESSION.fullmatch, phrases))


def _address_logs_out(link: _Candidate) -> bool:
    parts = [*link.query_words(known.SEARCH), link.name_words]
    return any(known.ADDRESS_LOGS_OUT.fullmatch(p) and not PROSE.search(p) for p in parts)


def _anchor_logs_out(link: _Candidate) -> bool:
    """A manual names functions, as in auth.logout(), and a forum has threads about them."""
    if link.is_file or PROSE.search(link.anchor) or _reads_as_a_title(link):
        return False
    return bool(known.ANCHOR_LOGS_OUT.fullmatch(link.anchor))


def _destroying_part(link: _Candidate) -> str | None:
    in_the_query = next(filter(_destroys, link.query_words(known.SEARCH, known.SUBJECT)), None)
    if in_the_query or _is_a_chapter(link):
        return in_the_query
    for folder in link.folders:
        is_aimed = link.ends_in_an_id and folder != link.anchor
        if _is_a_bare_command(folder) or (is_aimed and _destroys(folder)):
            return folder
    if _destroys(link.name_words) and not _reads_as_a_title(link):
        return link.name_words
    return None


def _destroys(part: str) -> bool:
    part = _without_numbers(part)
    if known.ONLY_DESTROYS.fullmatch(part):
        return True
    return bool(known.DESTROYS.fullmatch(part)) and not PROSE.search(part)


def _is_a_chapter(link: _Candidate) -> bool:
    """A plain file acts only with an object, since a manual may be at the root of its site."""
    if not link.is_file or link.has_id or _NUMBERS.search(link.name_words):
        return False
    if any(map(_is_a_bare_command, link.folders)):
        return not (link.anchor == "" or known.ONLY_DESTROYS.fullmatch(link.anchor))
    return not (
        link.is_in(known.PERSONAL) or link.is_offered_by_its_object() or _names_a_thing(link)
    )


def _names_a_thing(link: _Candidate) -> bool:
    has_a_thing = " " in link.name_words or any(re.fullmatch(known.THING, f) for f in link.folders)
    return has_a_thing and _is_a_bare_command(link.name_words)


def _anchor_destroys(link: _Candidate) -> bool:
    if known.BIN_OR_CROSS.fullmatch(link.link.anchor):
        return link.has_a_target or link.is_offered_by_its_object()
    if _is_a_bare_command(link.anchor):
        is_a_keyword = link.link.anchor.isupper() or link.is_file  # as SQL's DELETE is
        return not is_a_keyword or (link.has_a_target and not _reads_as_a_title(link))
    is_a_command = known.BEGINS_TO_DESTROY.fullmatch(link.anchor)
    return bool(is_a_command) and not PROSE.search(link.anchor) and _may_be_a_command(link)


def _may_be_a_command(link: _Candidate) -> bool:
    """/issues/12 is the thing itself, whatever its title. A command has more to its address."""
    if link.is_file or _reads_as_a_title(link):
        return False
    if link.is_in(known.EDITORIAL) or known.EDITORIAL.fullmatch(link.name_words):
        return False
    if link.ends_in_an_id:
        return bool(link.parameters) or link.anchor in link.folders
    return link.has_a_target


def _acting_part(link: _Candidate) -> str | None:
    if link.is_file:
        return _acting_file(link)
    name, query = link.name_words, link.query_words(known.SEARCH)
    if known.ALWAYS_ACTS.fullmatch(name) and not link.is_in(known.EDITORIAL):
        return name
    if verb := _verb_beside_a_number(link):
        return verb
    verb = next(
        filter(known.ACTS.fullmatch, [*_verb_folders(link), *_split_verbs(link), *query]), None
    )
    if known.ACTS.fullmatch(name) and not (name == "watch" and not link.folders):  # a film
        verb = name
    return verb if verb and _has_an_object(link) else None


def _acting_file(link: _Candidate) -> str | None:
    around = [part for part in [*link.folders[-2:], link.name_words] if not part.isdigit()]
    command = " ".join(around)
    return command if link.has_id and " " in command and known.ACTS.fullmatch(command) else None


def _verb_beside_a_number(link: _Candidate) -> str | None:
    candidates = [words(value) for name, value in link.parameters.items() if name == "action"]
    if link.follows_an_id or (link.anchor == link.name_words and "id" in link.parameters):
        candidates.append(link.name_words)
    if link.ends_in_an_id and not link.anchor:
        candidates += link.folders[-1:]
    verb = next(filter(known.ACTS_ON_A_NUMBER.fullmatch, candidates), None)
    return None if link.is_in(known.EDITORIAL) else verb


def _verb_folders(link: _Candidate) -> list[str]:
    """A folder such as /watch/ is a noun if the link has a name of its own."""
    is_named = not known.ANCHOR_ACTS.fullmatch(link.anchor) and bool(link.anchor)
    return [folder for folder in link.folders if not (is_named and known.NOUN.fullmatch(folder))]


def _split_verbs(link: _Candidate) -> list[str]:
    """A verb of two words may stand in two segments, as in /cart/add/7."""
    pairs = pairwise([*link.folders, link.name_words])
    return [" ".join(pair) for pair in pairs if not any(map(known.ACTS.fullmatch, pair))]


def _has_an_object(link: _Candidate) -> bool:
    """That is a number, a second value, a thing, or the page that offers the link."""
    if link.link.role == LinkRole.UNENDORSED or link.is_offered_by_its_object():
        return True
    values = list(link.parameters.values())
    if link.has_id or len(values) > 1 or any(value.isdigit() for value in values):
        return True
    return bool(known.ACTS.fullmatch(link.name_words)) and _verb_has_a_thing(link)


def _verb_has_a_thing(link: _Candidate) -> bool:
    if link.parameters:
        return True
    if not link.folders:  # as in /clearCart and /unsubscribe
        return " " in link.name_words or link.name_words.startswith("un")
    return bool(re.fullmatch(known.THING, link.folders[-2:][0]))


def _anchor_acts(link: _Candidate) -> bool:
    if link.is_file:
        return False
    if known.ANCHOR_ACTS_ON_MINE.fullmatch(link.anchor):
        return True
    if known.ALWAYS_ACTS.fullmatch(link.anchor):
        return not (_reads_as_a_title(link) or link.is_in(known.EDITORIAL))
    if not known.ANCHOR_ACTS.fullmatch(link.anchor) or link.anchor == link.name_words:
        return False
    return bool(link.parameters) or _has_an_object(link)
