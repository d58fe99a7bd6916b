"""Reads an anchor or a part of an address as words, and tells a sentence from a command."""

import re

_PARTING = re.compile(r"[\W_]+|(?<=[a-z])(?=[A-Z])")
LONGEST = 100  # characters that are read of an anchor, or of a part of an address


def words(text: str) -> str:
    """DeleteStudent, delete_student and "Delete student!" all give the same two words."""
    return " ".join(_PARTING.sub(" ", text[:LONGEST]).lower().split())


def any_of(text: str) -> str:
    return f"(?:{'|'.join(text.split())})".replace("_", " ")


# Words that a sentence has, and a command has not
PROSE = re.compile(
    r"\b"
    + any_of("""
        a about after an and are can cannot how in is on or tips? vs what when why with without
        your?
    """)
    + r"\b|如何|怎[么麼样樣]|[为為]什[么麼]|方法|教程|指南|[吗嗎的]"
)
