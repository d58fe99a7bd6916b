"""What the index stores of a section, so that a hit is shown with no parsing."""

from typing import NamedTuple


class Shown(NamedTuple):
    url: str
    link: str
    title: str
    heading: str
    text: str

    def pack(self) -> bytes:
        return "\0".join(self).encode(errors="replace")

    @classmethod
    def unpack(cls, stored: bytes) -> "Shown":
        return cls(*stored.decode().split("\0", 4))

    @property
    def place(self) -> str:
        """Where a reader would be taken. Without an anchor, only the heading tells."""
        return self.link if self.link != self.url else self.heading

    @property
    def meaning(self) -> str:
        """The text that is embedded."""
        lead = "" if self.text.startswith(self.heading) else f"{self.heading}. "
        return f"{self.title[:80]}. {lead}{self.text}"
