"""What the commands share: their options, the proxy, and asking many things at once."""

import argparse
import base64
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from pathlib import Path

import httpx

from benchmarks.serving import Server, proxy_to

# With one key the tokens repeat from run to run, and so do the requests. It guards nothing but invented people.
_MASTER_KEY = base64.b64encode(bytes(range(32))).decode()


def parser_for(usage: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(usage=usage)
    parser.add_argument("--url", default="http://127.0.0.1:8790/v1", help="its key is read from OPENAI_API_KEY")
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM3-3B")
    parser.add_argument("--cache", type=Path, default=Path("build/completions"), help="a folder for completions")
    parser.add_argument("--at-once", type=int, default=48, help="requests under way at a time")
    return parser


def gate_before(url: str, **variables: str) -> AbstractContextManager[Server]:
    """`coatcheck serve`, with the patience that a model on a CPU needs."""
    return proxy_to(url, COATCHECK_MASTER_KEY=_MASTER_KEY, COATCHECK_UPSTREAM_TIMEOUT="3600", **variables)


def ask_all(url: str, requests: list[dict], options: argparse.Namespace) -> Iterator[dict]:
    """The message that answers each request, in order. What the gate refuses has a `refusal` and no content."""

    def ask(number: int) -> dict:
        body = {"model": options.model, "temperature": 0, "seed": number, **requests[number]}
        response = client.post(f"{url}/chat/completions", json=body)
        if response.is_client_error:
            return {"refusal": response.text}
        return response.raise_for_status().json()["choices"][0]["message"]

    with httpx.Client(timeout=None) as client, ThreadPoolExecutor(options.at_once) as threads:
        yield from threads.map(ask, range(len(requests)))
