"""Starting and stopping the command, and what its lines may hold."""

import asyncio
import os
import shutil
import signal
import socket
import subprocess
import sys
from types import SimpleNamespace

import httpx
import pytest

from coatcheck.mcp import process
from coatcheck.protocols import MAX_BODY
from tests.mcp.parties import request, result, stdio_gate, stream
from tests.support.helpers import COATCHECK, free_port, is_listening, wait_for

# Like `npx`, it only launches the real server. Both ignore SIGTERM and the end of their input.
LAUNCHER = """
import signal, subprocess, sys
signal.signal(signal.SIGTERM, signal.SIG_IGN)
subprocess.run([sys.executable, "-c", sys.argv[1]])
"""
# It holds a connection to the test, which ends when it dies.
STUBBORN = """
import json, socket, sys
connection = socket.create_connection(("127.0.0.1", {port}))
for _ in range({lines}):
    print(json.dumps({{"jsonrpc": "2.0", "method": "x", "id": "1" * 300_000}}), flush=True)
connection.sendall(b"!")
connection.recv(1)
"""
ECHO = """
import json, sys
for line in sys.stdin:
    print(json.dumps(json.loads(line) | {"method": "echo"}), flush=True)
"""


@pytest.mark.parametrize(
    ("ending", "unread_lines"),
    [(signal.SIGTERM, 0), (signal.SIGTERM, 1), (signal.SIGINT, 0), (signal.SIGHUP, 0), (None, 0)],
    ids=["SIGTERM", "SIGTERM with a client that does not read", "SIGINT", "SIGHUP", "end of input"],
)
def test_the_gate_takes_its_server_along(ending, unread_lines):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(60)
        server = STUBBORN.format(port=listener.getsockname()[1], lines=unread_lines)
        with stdio_gate("--", sys.executable, "-c", LAUNCHER, server) as client, listener.accept()[0] as connection:
            connection.settimeout(60)
            assert connection.recv(1) == b"!"
            if unread_lines:
                assert client.process.stdout.read(1) == b"{"  # the rest does not fit in the pipe
            if ending:
                client.process.send_signal(ending)
            else:
                client.process.stdin.close()
            assert client.process.wait(60) == 128 + (ending or signal.SIGKILL)
            assert connection.recv(1) == b""
            assert client.process.stderr.read() == b""


def test_a_server_may_tidy_up_after_sigterm(tmp_path):
    server = (
        "import pathlib, signal, sys; "
        "signal.signal(signal.SIGTERM, lambda *_: sys.exit(pathlib.Path('tidied').touch())); "
        'print(\'{"jsonrpc": "2.0", "method": "ready"}\', flush=True); signal.pause()'
    )
    with stdio_gate("--", sys.executable, "-c", server) as client:
        assert client.receive()["method"] == "ready"
    assert (tmp_path / "tidied").exists()


def test_sigterm_ends_the_session_at_an_http_server(scripted):
    scripted.on_call = lambda seen: stream(asyncio.Future)
    with stdio_gate("--url", scripted.url) as client:
        client.initialize()
        client.send(request(1, "ping"))
        wait_for(lambda: "ping" in scripted.methods())
        client.process.terminate()
        assert client.process.wait(60) == 128 + signal.SIGTERM
    wait_for(lambda: any(seen.method == "DELETE" for seen in scripted.seen))


def test_sigterm_does_not_wait_for_an_http_clients_open_stream(scripted):
    scripted.on_get = lambda seen: stream(asyncio.Future)
    port = free_port()
    with stdio_gate("--url", scripted.url, "--port", str(port)) as gate:
        wait_for(lambda: is_listening(port))
        with httpx.stream("GET", f"http://127.0.0.1:{port}/mcp") as reply:
            assert reply.status_code == 200
            gate.process.terminate()
            assert gate.process.wait(60) == -signal.SIGTERM
        assert b"Traceback" not in gate.process.stderr.read()


def test_a_command_is_looked_up_with_the_extensions_of_windows(tmp_path, monkeypatch):
    """Only the lookup acts as on Windows. Like npm, the folder has a shell script beside the .cmd file."""
    for name, text in [("npx", "exit 1"), ("npx.cmd", 'echo "$0 $1"')]:
        (tmp_path / name).write_text(f"#!/bin/sh\n{text}\n")
        (tmp_path / name).chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("PATHEXT", os.pathsep.join([".exe", ".cmd"]))
    monkeypatch.setattr(shutil, "sys", SimpleNamespace(platform="win32"))
    monkeypatch.setattr(shutil, "_winapi", SimpleNamespace(NeedCurrentDirectoryForExePath=bool), raising=False)

    async def output():
        server = await process.start(["npx", "crm"])
        return (await server.communicate())[0]

    assert asyncio.run(output()).endswith(b"/npx.cmd crm\n")


def test_unknown_fields_and_odd_ids_survive(scripted):
    messages = [
        request(message_id, "echo", more={"large": 10**30, "none": None, "half": "\ud83d"}) | {"vendor": True}
        for message_id in (10**30, 1.5, "1", None)
    ]
    with stdio_gate("--", sys.executable, "-c", ECHO) as client:
        assert [client.call(message) for message in messages] == messages
    with stdio_gate("--url", scripted.url) as client:
        assert [client.call(message) for message in messages] == [result(message["id"]) for message in messages]
    assert [seen.message for seen in scripted.seen] == messages


@pytest.mark.parametrize("side", ["client", "server"])
def test_a_line_over_the_limit_stops_the_gate(side):
    server = "import sys; sys.stdin.read()" if side == "client" else f"print('x' * {MAX_BODY + 1})"
    given = b"x" * (MAX_BODY + 1) if side == "client" else b""
    done = subprocess.run([*COATCHECK, "mcp", "--", sys.executable, "-c", server], input=given, capture_output=True)
    assert (done.stdout, done.returncode > 0) == (b"", True)
    assert b"32 MB" in done.stderr
    assert b"Traceback" not in done.stderr


def test_a_log_line_over_the_limit_does_not_block_the_server():
    server = f"import sys; sys.stderr.write('x' * {3 * MAX_BODY})\n{ECHO}"
    with stdio_gate("--", sys.executable, "-c", server) as client:
        assert client.call(request(1, "echo")) == request(1, "echo")
