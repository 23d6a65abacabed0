"""The threads that do the proxy's scanning and its database work."""

import asyncio
import contextvars
import itertools
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from typing import TypeVar
from weakref import WeakValueDictionary

from coatcheck.protocols import DatabaseUse

_T = TypeVar("_T")
_THREADS = 32  # enough that a few huge requests leave room for small ones
_THREADS_OF_A_SCOPE = 4
_JOBS_UNTIL_RENEWAL = 1000


class _Pool:
    """Replaces its threads now and then. While a thread lives, the allocator keeps
    ever more freed memory for it, which adds up to some 15 MB."""

    def __init__(self) -> None:
        self._executor = ThreadPoolExecutor(_THREADS)
        self._finished = itertools.count(1)
        self._is_due = False

    def submit(self, work: Callable[[], _T]) -> Future[_T]:
        if self._is_due:
            self._is_due = False
            self._executor.shutdown(wait=False)  # its threads end after its last job
            self._executor = ThreadPoolExecutor(_THREADS)
        context = contextvars.copy_context()  # it tells the work if the client has left
        return self._executor.submit(context.run, self._run, work)

    def close(self) -> None:
        self._executor.shutdown(wait=False, cancel_futures=True)

    def _run(self, work: Callable[[], _T]) -> _T:
        result = work()
        # Only finished jobs count, or threads would pile up behind a hung database.
        if next(self._finished) % _JOBS_UNTIL_RENEWAL == 0:
            self._is_due = True
        return result


class Threads:
    """A pool for each use of the database, so that those who wait for it cannot take
    every thread from those who need not. Nor can those who wait for one scope."""

    def __init__(self) -> None:
        self._pools = {use: _Pool() for use in DatabaseUse}
        self._turns = WeakValueDictionary[tuple[str, str], asyncio.Semaphore]()

    async def run(
        self,
        use: DatabaseUse,
        work: Callable[[], _T],
        caller: str = "",
        scope: str | None = None,
    ) -> _T:
        """`scope` names the caller's vault scope that the work may write to."""
        if scope is None:
            return await asyncio.wrap_future(self._pools[use].submit(work))
        loop = asyncio.get_running_loop()
        unused = asyncio.Semaphore(_THREADS_OF_A_SCOPE)
        turns = self._turns.setdefault((caller, scope), unused)

        def end_turn(_future: object) -> None:
            with suppress(RuntimeError):  # the proxy has stopped
                loop.call_soon_threadsafe(turns.release)

        await turns.acquire()
        future = self._pools[use].submit(work)
        # Not when this is cancelled: a thread waits on after its client has left.
        future.add_done_callback(end_turn)
        return await asyncio.wrap_future(future)

    def close(self) -> None:
        for pool in self._pools.values():
            pool.close()
