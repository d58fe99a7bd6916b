"""A wait for the database blocks the event loop, and so Scrapy's handling of signals."""

import signal
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

GRACE = 2.0  # seconds that an answer may still take after a signal


@contextmanager
def hanging_up(descriptor: int, patience: float | None) -> Iterator[None]:
    """Cuts the connection after `patience`, or soon after a signal, which is then passed on."""
    timers, caught = list[threading.Timer](), list[int]()

    def cut() -> None:
        with suppress(OSError), socket.socket(fileno=socket.dup(descriptor)) as connection:
            connection.shutdown(socket.SHUT_RDWR)

    def cut_after(seconds: float) -> None:
        timers.append(threading.Timer(seconds, cut))
        timers[-1].start()

    def on_signal(number: int, _: object) -> None:
        caught.append(number)
        cut_after(GRACE)

    is_main = threading.current_thread() is threading.main_thread()
    before = {n: signal.signal(n, on_signal) for n in (signal.SIGINT, signal.SIGTERM) if is_main}
    try:
        if patience:
            cut_after(patience)
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
        for timer in timers:
            timer.cancel()
        for caught_number in caught:
            signal.raise_signal(caught_number)
