"""A request's values leave memory with its answer, and wait for no garbage collection."""

import gc
import weakref

import pytest

from coatcheck.gate.mapping import Mapping
from tests.support.helpers import EMAIL, wait_for
from tests.support.upstream import chat_echo, message_reply, output_message, response_reply

HELLO = [{"role": "user", "content": f"Write to {EMAIL}"}]


def message_echo(request):
    return message_reply(request, [{"type": "text", "text": request.tokens[0]}])


def response_echo(request):
    return response_reply(request, [output_message(request.tokens[0])])


@pytest.fixture
def mappings(monkeypatch):
    """Those that are made from now on and still live."""
    alive = weakref.WeakSet()
    make = Mapping.__init__

    def make_and_note(mapping, *arguments):
        make(mapping, *arguments)
        alive.add(mapping)

    monkeypatch.setattr(Mapping, "__init__", make_and_note)
    gc.disable()
    yield alive
    gc.enable()


@pytest.mark.parametrize(
    ("path", "body", "echo"),
    [
        ("/v1/chat/completions", {"messages": HELLO}, chat_echo),
        ("/v1/messages", {"messages": HELLO}, message_echo),
        ("/v1/responses", {"input": HELLO}, response_echo),
    ],
)
def test_a_finished_request_is_freed_at_once(proxy, upstream, mappings, stream, path, body, echo):
    under_way = []
    upstream.will(lambda request: under_way.append(len(mappings)) or echo(request))
    assert EMAIL in proxy.post(path, body | {"stream": stream}).text
    assert under_way[0] > 0
    wait_for(lambda: not mappings, 5)
