"""The particulars of a reason. Each is stored as a code with values, and worded only when shown."""

import json
from enum import StrEnum
from typing import Self

from crawler_project.messages import Message, _
from crawler_project.reasons import describe

LONGEST_VALUE = 300  # characters


class Detail(StrEnum):
    template: str

    def __new__(cls, code: str, template: str = "") -> Self:
        member = str.__new__(cls, code)
        member._value_, member.template = code, template
        return member

    TEXT = "text", "{text}"  # the words of the system or of a library
    ADDRESS = "address", "{address}"
    HOST_PROBLEM = "host-problem", "{reason}: {cause}"
    MEANING = "meaning", "{reason}"  # which stands for what that reason means

    HOST_NOT_FOUND = "host-not-found", _("{host} was not found")
    PORT_CLOSED = "port-closed", _("Connection refused at {place}")
    PRIVATE_HOST = "private-host", _("{host} is at {address}")
    OVER_THE_SIZE = "over-the-size", _("over {size:,} bytes")
    ASKS_FOR_A_DELAY = "asks-for-a-delay", _("it asks for {seconds} s")
    ASKS_FOR_A_PAUSE = (
        "asks-for-a-pause",
        _("it asks to be left alone until {until} UTC, past RETRY_AFTER_MAX"),
    )
    TURNS_ALL_AWAY = "turns-all-away", _("it turns every request away")
    AT_ROBOTS = "at-robots", _("{cause}, when asked for robots.txt")
    REDIRECT = "redirect", "HTTP {status}"
    REDIRECT_WITH_COOKIE = "redirect-with-cookie", _("HTTP {status}, and set a cookie")

    LONG_RUN = (
        "long-run",
        _("a long run of pages that were reached from {pattern} brought nothing new"),
    )
    EMPTY_VIEWS = (
        "empty-views",
        _("pages like {pattern} say noindex, and add no text to the page that links to them"),
    )
    IDLE_PART = "idle-part", _("changing {pattern} has given the same page again and again")
    TAKEN_FOR_JUNK = "taken-for-junk", _("an earlier run took {pattern} for junk")

    BUTTON = "button", _("its page shows it as a button that acts")
    TOKEN = "token", _("{name} looks like a one-time token")
    LOGS_OUT = "logs-out", _("it logs out")
    ADDRESS_SAYS = "address-says", _("its address says {words}")
    ANCHOR_SAYS = "anchor-says", _("its anchor says {words}")

    FILE_LOST = (
        "file-lost",
        _("its file {file} cannot be read ({error}); a refresh fetches it again"),
    )
    FILE_DAMAGED = "file-damaged", _("its file {file} is damaged; a refresh fetches it again")
    NO_TEXT = "no-text", _("it has no text")
    READER_CRASHED = "reader-crashed", _("reading it crashed or took too long")
    READER_FAILED = "reader-failed", _("it is damaged or encrypted ({error})")
    ENCRYPTED = "encrypted", _("it is encrypted, or in an older format")
    TOO_LARGE_UNPACKED = "too-large-unpacked", _("it is too large when unpacked")

    def of(self, **values: object) -> str:
        """This gives the form that is stored. A value named `cause` is such a form itself."""
        for name, value in values.items():
            if name != "cause" and isinstance(value, str):
                values[name] = value[:LONGEST_VALUE]
        return json.dumps([self.value, values])

    def is_in(self, stored: str | None) -> bool:
        return stored is not None and json.loads(stored)[0] == self.value


class DetailedError(Exception):
    """It is raised with the stored form of a `Detail`, and reads as that sentence."""

    @property
    def detail(self) -> str:
        return str(self.args[0])

    def __str__(self) -> str:
        return sentence(self.detail)


def cause_of(reason: str, detail: str | None) -> str:
    """A reason with no detail is its own cause."""
    return detail or Detail.MEANING.of(reason=reason)


def root_of(stored: str) -> str:
    """This gives the cause at the bottom of a detail."""
    values = json.loads(stored)[1]
    return root_of(values["cause"]) if "cause" in values else stored


def value_in(stored: str, name: str) -> str:
    return str(json.loads(stored)[1][name])


def sentence(stored: str) -> str:
    code, values = json.loads(stored)
    if code == Detail.TEXT:
        return str(values["text"])
    if code == Detail.MEANING:
        return Message(describe(values["reason"])[0])
    if "cause" in values:
        values["cause"] = sentence(values["cause"])
    return Message(Detail(code).template, **values)
