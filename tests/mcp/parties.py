"""Servers, gates and clients for the MCP tests, all on loopback."""

import json
import os
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import dataclass

from mcp import StdioServerParameters
from starlette.requests import Request
from starlette.responses import JSONResponse, Response, StreamingResponse

from coatcheck.mcp import create_app, server_url
from coatcheck.serving import in_background
from tests.support.helpers import COATCHECK, ROOT, gate_with, is_listening, wait_for

SERVER = [sys.executable, "-P", str(ROOT / "tests/support/crm_server.py")]
REVISIONS = {"legacy": "2025-11-25", "auto": "2026-07-28"}
HTTP_FORMS = ["stdio to http", "http"]


@contextmanager
def listening(command, port):
    with subprocess.Popen([*command, str(port)], stderr=subprocess.DEVNULL, stdout=subprocess.DEVNULL) as process:
        try:
            wait_for(lambda: is_listening(port))
            yield f"http://127.0.0.1:{port}/mcp"
        finally:
            process.kill()


def gate_around(*arguments):
    return StdioServerParameters(command=COATCHECK[0], args=[*COATCHECK[1:], "mcp", *arguments], env=dict(os.environ))


@contextmanager
def http_gate(url, headers=None, **settings):
    with in_background(create_app(gate_with(**settings), None, server_url(url), headers or {})) as origin:
        yield f"{origin}/mcp"


@contextmanager
def gate_in_form(form, url):
    """What the official client connects to."""
    if form == "http":
        with http_gate(url) as gate:
            yield gate
    else:
        yield gate_around("--url", url)


def request(number, method, **params):
    return {"jsonrpc": "2.0", "id": number, "method": method, "params": params}


def result(number, **fields):
    return {"jsonrpc": "2.0", "id": number, "result": fields}


INITIALIZE = request(
    0, "initialize", protocolVersion="2025-11-25", capabilities={}, clientInfo={"name": "test", "version": "1"}
)
INITIALIZED = {"jsonrpc": "2.0", "method": "notifications/initialized"}
MODERN = {
    "io.modelcontextprotocol/protocolVersion": "2026-07-28",
    "io.modelcontextprotocol/clientCapabilities": {},
}


class StdioClient:
    """Speaks to the command line by line, for what the official client would not show."""

    def __init__(self, process):
        self.process = process

    def send(self, message):
        self.process.stdin.write(json.dumps(message).encode() + b"\n")
        self.process.stdin.flush()

    def receive(self):
        return json.loads(self.process.stdout.readline())

    def call(self, message):
        self.send(message)
        return self.receive()

    def initialize(self):
        assert "result" in self.call(INITIALIZE)
        self.send(INITIALIZED)


@contextmanager
def stdio_gate(*arguments):
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen([*COATCHECK, "mcp", *arguments], **pipes) as process:
        try:
            yield StdioClient(process)
        finally:
            process.terminate()


@dataclass
class Seen:
    method: str
    query: str
    headers: dict
    message: dict


class ScriptedServer:
    """Keeps sessions as the specification says. `on_call` and `on_get` give its other replies."""

    def __init__(self):
        self.seen = []
        self.session = None
        self.session_count = 0
        self.version = "2025-11-25"
        self.on_call = lambda seen: JSONResponse(result(seen.message["id"]))
        self.on_get = lambda seen: Response(status_code=405)

    def methods(self):
        return [seen.message.get("method") for seen in self.seen if seen.method == "POST"]

    async def __call__(self, scope, receive, send):
        if scope["type"] == "http":
            given = Request(scope, receive)
            message = json.loads(await given.body() or "{}")
            seen = Seen(given.method, scope["query_string"].decode(), dict(given.headers), message)
            reply = self.reply_to(seen)
            self.seen.append(seen)
            await reply(scope, receive, send)

    def reply_to(self, seen):
        if seen.headers.get("mcp-session-id", self.session) != self.session:
            return Response(status_code=404)
        if seen.message.get("method") == "initialize":
            self.session_count += 1
            self.session = f"session-{self.session_count}"
            answer = result(seen.message["id"], protocolVersion=self.version)
            return JSONResponse(answer, headers={"mcp-session-id": self.session})
        if seen.method == "GET":
            return self.on_get(seen)
        if "method" in seen.message and "id" in seen.message:
            return self.on_call(seen)
        return Response(status_code=202)


def event(message, event_id=None):
    id_line = f"id: {event_id}\n" if event_id else ""
    return f"{id_line}data: {json.dumps(message)}\n\n"


def stream(*pieces):
    """A piece that is an exception breaks the connection, and a coroutine function is awaited."""

    async def body():
        for piece in pieces:
            if isinstance(piece, Exception):
                raise piece
            if callable(piece):
                await piece()
            else:
                yield piece

    return StreamingResponse(body(), media_type="text/event-stream")
