"""Stands where the provider would. It notes what the model is sent, and keeps each completion on disk."""

import argparse
import hashlib
import itertools
import json
import os
import threading
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import NamedTuple

import httpx


class Exchange(NamedTuple):
    request: dict
    reply: dict


class Relay(ThreadingHTTPServer):
    """`exchanges` is keyed by each request's `seed`, which tells tasks apart and is not passed on."""

    request_queue_size = 256

    def __init__(self, model_url: str, cache: Path) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.exchanges: dict[int, list[Exchange]] = defaultdict(list)
        self._cache = cache
        headers = {"authorization": f"Bearer {os.environ.get('OPENAI_API_KEY', 'none')}"}
        self._model = httpx.Client(base_url=model_url, headers=headers, timeout=None)

    def complete(self, request: dict) -> dict:
        seed = request.pop("seed")
        path = self._cache / f"{hashlib.sha256(json.dumps(request).encode()).hexdigest()}.json"
        if not path.exists():
            reply = self._model.post("/chat/completions", json=request).raise_for_status().json()
            unfinished = path.with_suffix(f".{threading.get_ident()}")
            unfinished.write_text(json.dumps(Exchange(request, reply)))
            unfinished.replace(path)
        exchange = Exchange(*json.loads(path.read_text()))
        self.exchanges[seed].append(exchange)
        return exchange.reply

    def tokens_spent(self) -> tuple[int, int]:
        """The model's tokens, read and written."""
        read = written = 0
        for exchange in itertools.chain(*self.exchanges.values()):
            read += exchange.reply["usage"]["prompt_tokens"]
            written += exchange.reply["usage"]["completion_tokens"]
        return read, written


class _Handler(BaseHTTPRequestHandler):
    server: Relay

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        reply = json.dumps(self.server.complete(request)).encode()
        self.send_response(200)
        self.send_header("content-type", "application/json")
        self.send_header("content-length", str(len(reply)))
        self.end_headers()
        self.wfile.write(reply)

    def log_message(self, *_: object) -> None:
        pass


@contextmanager
def relay_to(options: argparse.Namespace) -> Iterator[Relay]:
    options.cache.mkdir(parents=True, exist_ok=True)
    with Relay(options.url, options.cache) as relay:
        threading.Thread(target=relay.serve_forever, daemon=True).start()
        try:
            yield relay
        finally:
            relay.shutdown()
