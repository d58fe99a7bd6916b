"""Limits of the operating system and of the interpreter."""

import gc
import os
import sys
from contextlib import suppress

OPEN_FILES = 10_240  # the most that macOS allows


def allow_many_sockets() -> None:
    """A broad crawl or a busy server has many connections, and the usual limit is low."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        most = OPEN_FILES if hard == resource.RLIM_INFINITY else min(OPEN_FILES, hard)
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, most), hard))


def limit_memory(most: int) -> None:
    """Linux then refuses this process more bytes than that. Other systems may not."""
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # a crash leaves no file behind
        limits = [n for n in resource.getrlimit(resource.RLIMIT_AS) if n != resource.RLIM_INFINITY]
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_AS, (min([most, *limits]),) * 2)


def compute_on_one_thread() -> None:
    """Dowser's matrices are small, and idle threads would spin. Call it before numpy loads."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def collect_seldom() -> None:
    """What exists now lives as long as the process, so the collector need not look at it again."""
    gc.freeze()
    gc.set_threshold(20_000, 10, 10)
