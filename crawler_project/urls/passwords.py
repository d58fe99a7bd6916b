"""Keeps the password in a URL out of a message, however the URL was typed."""

import re

# After the user's name comes a colon, and then anything but a port. In a URL that does not parse,
# the password may hold any character, so all of it up to the last @ is hidden.
_AFTER_A_SCHEME = re.compile(r"(://[^/\s:\[]*:)(?!\d*(?:[/?#\s'\",;)]|\W*$))(?:\S*(?=@)|\S+)")
_WITHOUT_A_SCHEME = re.compile(r"((?<![^\s'\"=,])[\w.@%+-]{2,200}:)(?!//)\S*(?=@)")
_AS_A_PARAMETER = re.compile(r"([?&\s](?:ssl)?password=)[^&\s]+")
_BEFORE_A_HOST = re.compile(r"^([a-z]+://)?.*@", re.IGNORECASE | re.DOTALL)


def hide_passwords(text: str) -> str:
    for pattern in _AFTER_A_SCHEME, _WITHOUT_A_SCHEME, _AS_A_PARAMETER:
        text = pattern.sub(r"\1***", text)
    return text


def hide_login(text: str) -> str:
    """This is for text that was meant as one URL, and is none. Any part of it may be a password."""
    return hide_passwords(_BEFORE_A_HOST.sub(r"\1***@", text))
