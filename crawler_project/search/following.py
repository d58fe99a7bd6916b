"""Keeps a server's engine up with its crawls, and embeds their sections in the background."""

import logging
import threading
import time
from collections.abc import Callable

from crawler_project.errors import DowserError
from crawler_project.search.engine import Engine

logger = logging.getLogger(__name__)

POLL = 0.5  # seconds
HEAD_START = 2.0  # seconds, in which a small crawl is embedded and a large one's vectors are read


def follow(engine: Engine) -> None:
    threading.Thread(target=_repeat, args=(engine.refresh,), daemon=True).start()
    follow_with_vectors(engine)


def follow_with_vectors(engine: Engine) -> None:
    if engine.encoder is None:
        return
    threading.Thread(target=_repeat, args=(engine.embed,), daemon=True).start()
    deadline = time.monotonic() + HEAD_START
    while time.monotonic() < deadline and not all(i.vectors for i in engine.crawls.values()):
        time.sleep(0.02)


def _repeat(work: Callable[[], None]) -> None:
    """It rests as long as it worked, so that a running crawl and the searches keep their share."""
    complaint = None
    while True:
        began = time.monotonic()
        try:
            work()
        except (DowserError, OSError, ValueError) as error:
            if complaint != str(error):
                complaint = str(error)
                logger.warning("New pages cannot be indexed for now: %s", error)
        time.sleep(POLL + min(time.monotonic() - began, 60))
