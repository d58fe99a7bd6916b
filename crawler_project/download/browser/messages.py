"""What passes between the browser's thread and the crawler's."""

import asyncio
from collections.abc import Coroutine
from dataclasses import dataclass, field
from typing import Any, TypeVar

from crawler_project.model import Headers

_T = TypeVar("_T")


@dataclass
class Wanted:
    """The browser asks for this."""

    url: str
    method: str
    headers: dict[str, str]  # with names in lower case
    body: bytes
    type: str  # as Chromium has it, such as Script or Fetch
    page: str
    is_trusted: bool  # it may go to a private address
    is_from_a_press: bool = False
    is_a_guess: bool = False  # nothing but its place says that the pressed control brings more
    is_known: bool = False  # the page sent the like while it loaded


@dataclass
class Answer:
    status: int
    headers: Headers = field(default_factory=list)
    body: bytes = b""
    is_private: bool = False


REFUSED = Answer(0)  # by a rule, as against a request that has failed


async def on_loop(loop: asyncio.AbstractEventLoop, work: Coroutine[Any, Any, _T]) -> _T:
    return await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(work, loop))
