"""Sentences for people. Each is English text that the search site can also say in Chinese."""

from functools import partial
from typing import Self


class Message(str):
    template: str
    values: dict[str, object]

    def __new__(cls, template: str, **values: object) -> Self:
        message = super().__new__(cls, template.format(**values) if values else template)
        message.template, message.values = template, values
        return message

    def __reduce__(self) -> tuple[object, ...]:
        """Pickle would take the finished text for a template."""
        return partial(Message, self.template, **self.values), ()


_ = Message  # the name by which gettext's tools find a sentence
