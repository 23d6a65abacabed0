"""python -m benchmarks.soak [REQUESTS]

It exits with 1 if a value leaked or crossed, or an answer or an audit event was lost.
"""

import asyncio
import json
import os
import sqlite3
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import aiohttp
from aiohttp.test_utils import TestServer

from benchmarks.report import machine, table
from benchmarks.serving import Server, megabytes, proxy_to
from benchmarks.soak import client
from benchmarks.soak.client import Result
from benchmarks.soak.jobs import KEYS, holds_a_value, job_of
from benchmarks.soak.provider import Provider

AT_ONCE, ROUNDS = 32, 10


async def send_all(proxy: Server, numbers: Iterator[int], results: Counter[Result]) -> None:
    async def send_some(session: aiohttp.ClientSession) -> None:
        for job in map(job_of, numbers):
            result = await client.run(session, proxy.url.removesuffix("/v1"), job)
            results[result] += 1
            if result in (Result.CROSSED, Result.LOST):
                print(result.value, job, file=sys.stderr)

    async with aiohttp.ClientSession() as session:
        await asyncio.gather(*(send_some(session) for _ in range(AT_ONCE)))


def audited_requests(home: str) -> int:
    with closing(sqlite3.connect(Path(home, "coatcheck.db"))) as database:
        return database.execute("SELECT count(*) FROM audit_events WHERE action LIKE 'POST %'").fetchone()[0]


def missing_events(home: str, requests: int) -> int:
    """It also checks the chain of the audit trail."""
    deadline = time.monotonic() + 60
    while audited_requests(home) < requests and time.monotonic() < deadline:
        time.sleep(0.25)  # the proxy writes its events in batches
    command = [sys.executable, "-m", "coatcheck", "audit"]
    subprocess.run(command, env=os.environ | {"COATCHECK_HOME": home}, check=True, stdout=subprocess.DEVNULL)
    return requests - audited_requests(home)


def files_with_a_value(home: str) -> int:
    files = [path for path in Path(home).rglob("*") if path.is_file()]
    return sum(holds_a_value(path.read_text("utf-8", "replace")) for path in files)


async def main(requests: int) -> bool:
    provider, results, rows = Provider(), Counter[Result](), []
    size = requests // ROUNDS
    async with TestServer(provider.app, host="127.0.0.1") as server:
        url = f"http://127.0.0.1:{server.port}"
        variables = {
            "COATCHECK_CLIENT_KEYS": json.dumps(KEYS),
            "COATCHECK_UPSTREAMS": json.dumps({"gemini": {"url": url}}),
        }
        with proxy_to(f"{url}/v1", **variables) as proxy:
            for first in range(0, size * ROUNDS, size):
                began = time.perf_counter()
                await send_all(proxy, iter(range(first, first + size)), results)
                figures = time.perf_counter() - began, megabytes(proxy), megabytes(proxy, with_files=False)
                rows.append([f"{first + size:,}", *(f"{each:.0f}" for each in figures)])
            missing = await asyncio.to_thread(missing_events, proxy.home, results.total())
            faults = {
                "requests that leaked a value": provider.leaks,
                "files with a value in the data folder": files_with_a_value(proxy.home),
                "audit events missing": missing,
            }
    table(["requests", "seconds", "proxy's memory, MB", "without mapped files"], rows)
    counts = {result.value: results[result] for result in Result} | faults
    table(["", "count"], [[name, f"{count:,}"] for name, count in counts.items()])
    return not (results[Result.CROSSED] or results[Result.LOST] or any(faults.values()))


if __name__ == "__main__":
    print(machine())
    sys.exit(not asyncio.run(main(int(sys.argv[1]) if sys.argv[1:] else 100_000)))
