"""Sentences for people. Each is English text that the search site can also say in Chinese."""

from typing import Self


class Message(str):
    template: str
    values: dict[str, object]

    def __new__(cls, template: str, **values: object) -> Self:
        message = super().__new__(cls, template.format(**values) if values else template)
        message.template, message.values = template, values
        return message


_ = Message  # the name by which gettext's tools find a sentence
