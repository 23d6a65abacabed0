"""Keeps a server's memory near what it uses, where the allocator is glibc's."""

import ctypes
import platform
import threading
import time

_M_ARENA_MAX = -8  # of mallopt
_TRIM_SECONDS = 5  # one trim takes a millisecond or two


def keep_heap_small() -> None:
    """Call it once in each process, before other threads start."""
    if platform.libc_ver()[0] != "glibc":
        return
    glibc = ctypes.CDLL(None)
    # Threads would get heaps of their own, and each would grow to its own peak.
    glibc.mallopt(_M_ARENA_MAX, 1)
    threading.Thread(target=_keep_trimming, args=[glibc], daemon=True).start()


def _keep_trimming(glibc: ctypes.CDLL) -> None:
    """By itself, glibc gives back only the free pages at the very top of its heap."""
    while True:
        time.sleep(_TRIM_SECONDS)
        glibc.malloc_trim(0)
