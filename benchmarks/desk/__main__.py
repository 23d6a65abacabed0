"""python -m benchmarks.desk [--cases 100000]"""

import argparse
import email.policy
import mailbox
import os
import re
import statistics
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path

import httpx

from benchmarks.desk.history import CASES_EACH, History, customer, mails
from benchmarks.report import machine, table
from benchmarks.serving import started
from coatcheck import Gate, Settings, privacy
from coatcheck.desk import users
from coatcheck.desk.channels.mail.importing import import_files
from coatcheck.desk.desk import Desk

MAILS = 1000
REQUESTS = 40
TEAM = 5
PASSWORD = "an invented password"


def seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def load() -> str:
    return f"load {os.getloadavg()[0]:.1f}"


def _timed(name: str, request: Callable[[], httpx.Response]) -> list[str]:
    shown = request().raise_for_status().text.count('class="case"')
    times = [1000 * seconds(request) for _ in range(REQUESTS)]
    return [name, str(shown or ""), f"{statistics.median(times):.0f}", f"{statistics.quantiles(times, n=20)[-1]:.0f}"]


def show_pages(home: Path) -> None:
    who = customer(7)
    forms = {
        "worklist, filtered by topic and priority": {"topic": "billing", "priority": "normal"},
        "worklist, resolved, page 100": {"view": "resolved", "page": "100"},
        "search, a word in every case": {"q": "order"},
        "search, two words": {"q": "parcel late"},
        "search, Korean": {"q": "환불"},
        "search, an order number": {"q": "500123"},
        "search, a customer's address": {"q": who.address.upper()},
        "search, a name that many share": {"q": who.name},
    }
    with (
        started("coatcheck", "desk", "serve", COATCHECK_HOME=str(home)) as server,
        httpx.Client(base_url=server.url.removesuffix("/v1"), follow_redirects=True, timeout=60) as client,
    ):
        first = client.post("/login", data={"login": "user0", "password": PASSWORD})
        csrf = {"csrf": re.findall(r'name="csrf" value="(\w+)"', first.text)[0]}
        rows = [_timed("baseline: /healthz, which reads nothing", partial(client.get, "/healthz"))]
        for view in ("open", "mine", "unassigned", "waiting", "overdue", "resolved"):
            rows.append(_timed(f"worklist, {view}", partial(client.get, "/", params={"view": view})))
        rows += [_timed(name, partial(client.post, "/", data=csrf | form)) for name, form in forms.items()]
        rows.append(_timed("one case", partial(client.get, "/cases/123")))
        rows.append(_timed("dashboard, 90 days", partial(client.get, "/dashboard")))
    table([f"page ({load()})", "cases listed", "median, ms", "95th percentile, ms"], rows)


def _mbox(path: Path, numbers: range) -> Path:
    with closing(mailbox.mbox(path)) as box:
        for mail in mails(numbers):
            box.add(mail)
    return path


def _parse_only(path: Path) -> list[tuple[str, str, str]]:
    with closing(mailbox.mbox(path)) as box:
        parsed = (email.message_from_bytes(box.get_bytes(key), policy=email.policy.default) for key in box.iterkeys())
        return [(mail["from"], mail["subject"], mail.get_content()) for mail in parsed]


def _rates(run: Callable[[], object]) -> list[str]:
    began = time.process_time()
    wall_seconds = seconds(run)
    cpu_seconds = time.process_time() - began
    return [f"{MAILS / wall_seconds:.0f}", f"{MAILS / cpu_seconds:.0f}"]


def show_import(desk: Desk, folder: Path, first: int) -> None:
    path = _mbox(folder / "history.mbox", range(first, first + MAILS))
    before = desk.cases.count()
    importing = partial(import_files, desk, [path], draft=False)
    runs: dict[str, Callable[[], object]] = {
        "baseline: parsed by Python's mailbox and email, nothing stored": partial(_parse_only, path),
        "imported: parsed, scanned, encrypted, indexed": importing,
        "imported again: all duplicates": importing,
    }
    rows = [[name, *_rates(run)] for name, run in runs.items()]
    assert desk.cases.count() == before + MAILS
    table(
        [
            f"{MAILS} mails of {path.stat().st_size / MAILS:.0f} bytes ({load()})",
            "mails a second",
            "a second of CPU time",
        ],
        rows,
    )


def show_erasure(desk: Desk) -> None:
    began = time.process_time()
    receipt = privacy.erase(desk.gate, customer(7).address)
    assert receipt.stores["desk_cases"] == CASES_EACH
    rows = [[step, f"{taken:.2f}"] for step, taken in receipt.seconds.items()]
    rows.append(["CPU time of all", f"{time.process_time() - began:.2f}"])
    table([f"erasing a customer with {CASES_EACH} cases ({load()})", "seconds"], rows)


def main(count: int, folder: Path) -> None:
    desk = Desk(Gate(Settings(home=folder / "data"), lasting_tokens=True))
    team = [users.add(desk, "benchmark", f"user{number}", PASSWORD, "admin").id for number in range(TEAM)]
    built = seconds(History(desk, count, team).write)
    desk.database.empty_log()
    size = sum(path.stat().st_size for path in desk.gate.settings.home.iterdir()) / 1e6
    print(f"{count} cases, {desk.messages.count()} messages, {size:.0f} MB, built in {built:.0f} s\n", flush=True)
    show_pages(desk.gate.settings.home)
    show_import(desk, folder, count + 1)
    show_erasure(desk)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="The desk's worklist, search, import and erasure.")
    parser.add_argument("--cases", type=int, default=100_000)
    print(machine())
    with tempfile.TemporaryDirectory() as temporary:
        main(parser.parse_args().cases, Path(temporary))
