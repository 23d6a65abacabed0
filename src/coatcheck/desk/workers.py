"""The desk's background threads. Their work is rows in a state, so a crash loses none of it."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from coatcheck.desk.channels.mail import outbox, poller
from coatcheck.desk.desk import Desk
from coatcheck.desk.drafting.drafter import Drafter
from coatcheck.desk.drafting.model import Model
from coatcheck.privacy import keep_house
from coatcheck.statuses import explained

_DRAFTERS, _IDLE_SECONDS, _UPKEEP_SECONDS, _GRACE_SECONDS = 3, 2, 3600, 5
_log = logging.getLogger("coatcheck")


def _upkeep(desk: Desk) -> None:
    keep_house(desk.gate)


@contextmanager
def working(desk: Desk, model: Model | None) -> Iterator[None]:
    stopping, drafter, mailbox = (
        threading.Event(),
        Drafter(desk, model),
        desk.settings.mailbox,
    )

    duty, duty_lock = desk.database.backend.duty("mail"), threading.Lock()

    def on_duty() -> bool:
        """One replica polls and sends."""
        with duty_lock:
            return not stopping.is_set() and duty.is_ours()

    def when_woken() -> None:
        with desk.has_work:
            desk.has_work.wait(0 if stopping.is_set() else _IDLE_SECONDS)

    def repeat(
        job: Callable[[], object], rest: Callable[[], object]
    ) -> threading.Thread:
        def loop() -> None:
            while not stopping.is_set():
                try:
                    if job():
                        continue
                except Exception as error:
                    _log.error(
                        "A background job failed, and will be tried again. %s",
                        explained(error)[1],
                    )
                rest()

        (thread := threading.Thread(target=loop, daemon=True)).start()
        return thread

    threads = [repeat(drafter.draft_next, when_woken) for _ in range(_DRAFTERS)]
    threads += [
        repeat(lambda: on_duty() and outbox.send_next(desk), when_woken),
        repeat(lambda: _upkeep(desk), lambda: stopping.wait(_UPKEEP_SECONDS)),
    ]
    if mailbox and mailbox.imap:
        threads.append(
            repeat(
                lambda: poller.poll(desk) if on_duty() else None,
                lambda: stopping.wait(mailbox.poll_seconds),
            )
        )
    try:
        yield
    finally:
        stopping.set()
        desk.wake_workers()
        for thread in threads:
            thread.join(_GRACE_SECONDS)
        with duty_lock:
            duty.give_up()
