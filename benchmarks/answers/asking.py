"""What the commands share: their options, the proxy, and asking many things at once."""

import argparse
import json
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

import httpx

from benchmarks.serving import started
from coatcheck import Gate, Settings
from coatcheck.store import Key


def parser_for(usage: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(usage=usage)
    parser.add_argument("--url", default="http://127.0.0.1:8790/v1", help="its key is read from OPENAI_API_KEY")
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM3-3B")
    parser.add_argument("--cache", type=Path, default=Path("build/completions"), help="a folder for completions")
    parser.add_argument("--at-once", type=int, default=48, help="requests under way at a time")
    return parser


@contextmanager
def gate_before(url: str, requests: int, **variables: str) -> Iterator[str]:
    """The URL of a new `coatcheck serve`, which waits as long as a model on a CPU needs.

    Each request has a caller of its own, or the gate would recognise the values that it restored for another. The
    gate's keys are fixed, so that tokens repeat from run to run, and with them the requests.
    """
    callers = {f"caller{number}": _client_key(number) for number in range(requests)}
    variables |= {"COATCHECK_CLIENT_KEYS": json.dumps(callers), "COATCHECK_UPSTREAM_TIMEOUT": "3600"}
    with tempfile.TemporaryDirectory() as home:
        with mock.patch.object(Key, "generate", return_value=Key(bytes(32))):
            Gate(Settings(home=home)).database.close()
        with started("coatcheck", "serve", "--openai-url", url, COATCHECK_HOME=home, **variables) as proxy:
            yield proxy.url


def _client_key(number: int) -> str:
    return f"{number:032}"


def ask_all(url: str, requests: list[dict], options: argparse.Namespace) -> Iterator[dict]:
    """The message that answers each request, in order. What the gate refuses has a `refusal` and no content."""

    def ask(number: int) -> dict:
        body = {"model": options.model, "temperature": 0, "seed": number, **requests[number]}
        response = client.post(f"{url}/chat/completions", json=body, headers={"x-coatcheck-key": _client_key(number)})
        if response.status_code in (400, 422):
            return {"refusal": response.text}
        return response.raise_for_status().json()["choices"][0]["message"]

    with httpx.Client(timeout=None) as client, ThreadPoolExecutor(options.at_once) as threads:
        yield from threads.map(ask, range(len(requests)))
