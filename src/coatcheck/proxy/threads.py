"""The threads that do the proxy's scanning and its database work."""

import asyncio
import contextvars
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from coatcheck.protocols import DatabaseUse

_T = TypeVar("_T")
_THREADS = 32  # enough that a few huge requests leave room for small ones


class Threads:
    """A pool for each use of the database, so that those who wait for it cannot take
    every thread from those who need not."""

    def __init__(self) -> None:
        self._pools = {use: ThreadPoolExecutor(_THREADS) for use in DatabaseUse}

    async def run(self, use: DatabaseUse, work: Callable[[], _T]) -> _T:
        context = contextvars.copy_context()  # it tells the work if the client has left
        loop = asyncio.get_running_loop()
        return await loop.run_in_executor(self._pools[use], context.run, work)

    def close(self) -> None:
        for pool in self._pools.values():
            pool.shutdown(wait=False, cancel_futures=True)
