"""Measures a proxy from outside. Each function gets a proxy of its own."""

import json
import re
import sqlite3
import statistics
import time
from contextlib import closing
from pathlib import Path

import httpx

from benchmarks.serving import Server

TURNS, VALUES_IN_A_TURN = 120, 3


def _chat(client: httpx.Client, text: str, **options: object) -> httpx.Response:
    return client.post("chat/completions", json={"messages": [{"role": "user", "content": text}]}, **options)


def first_word_milliseconds(proxy: Server) -> float:
    """From a model that writes 50 pieces of four characters a second."""
    body, waits = {"messages": [{"role": "user", "content": "where is my parcel, please?"}], "stream": True}, []
    with httpx.Client(base_url=proxy.url) as client:
        for _ in range(9):
            began = time.perf_counter()
            with client.stream("POST", "chat/completions", json=body) as response:
                next(line for line in response.iter_lines() if re.search(r'"content": ?"\w', line))
                waits.append((time.perf_counter() - began) * 1000)
    return statistics.median(waits)


def small_request_milliseconds(proxy: Server, sizes: tuple[int, ...]) -> list[float]:
    """In vault scopes that hold these numbers of values. Each request adds one more."""
    times: dict[int, list[float]] = {size: [] for size in sizes}
    with httpx.Client(base_url=proxy.url, timeout=600) as client:
        for size in sizes:
            values = "\n".join(f"klant{number}@postvak.nl" for number in range(size))
            client.post("mask", json={"text": values, "scope": str(size)}).raise_for_status()
        for number in range(31):
            for size in sizes:
                began = time.perf_counter()
                text = f"Write to klant7@postvak.nl and nieuw{number}@postvak.nl"
                _chat(client, text, headers={"X-Coatcheck-Scope": str(size)}).raise_for_status()
                times[size].append((time.perf_counter() - began) * 1000)
    return [statistics.median(times[size]) for size in sizes]


def stored_values(proxy: Server) -> int:
    """Rows of values, after a Responses conversation that sends its whole history each turn."""
    history = []
    with httpx.Client(base_url=proxy.url, timeout=600) as client:
        for turn in range(TURNS):
            addresses = (f"klant{turn}x{each}@postvak.nl" for each in range(VALUES_IN_A_TURN))
            history.append({"role": "user", "content": ", ".join(addresses)})
            client.post("responses", json={"input": history}).raise_for_status()
            history.append({"role": "assistant", "content": "Done."})
    with closing(sqlite3.connect(Path(proxy.home, "coatcheck.db"))) as database:
        return database.execute("SELECT count(*) FROM vault_entries").fetchone()[0]


def json_numbers(proxy: Server, megabytes: float) -> str:
    """The peak memory and the time for a tool result of one-digit numbers."""
    numbers = json.dumps([7] * int(megabytes * 500_000), separators=(",", ":"))
    messages = [{"role": "tool", "content": numbers}, {"role": "user", "content": "Add them."}]
    began = time.perf_counter()
    response = httpx.post(f"{proxy.url}/chat/completions", json={"messages": messages}, timeout=1200)
    seconds = time.perf_counter() - began
    peak = int(re.findall(r"VmHWM:\s+(\d+)", Path(f"/proc/{proxy.pid}/status").read_text())[0]) / 1024
    return f"{peak:,.0f} MB, {seconds:.1f} s" + (
        "" if response.is_success else f", refused with {response.status_code}"
    )
