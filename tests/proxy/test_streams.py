"""Streams as providers really send them."""

import asyncio
import json

import httpx
import pytest
from starlette.responses import StreamingResponse

from tests.support.helpers import EMAIL, PHONE
from tests.support.upstream import (
    chunk,
    chunks,
    completion,
    frames,
    function_call,
    message,
    message_events,
    pieces,
    response,
    response_events,
    streamed,
)

HELLO = [{"role": "user", "content": f"I am {EMAIL}"}]
CALL = {"type": "tool_use", "id": "1", "name": "write", "input": {"text": "a long file"}}


def chat_deltas(proxy):
    return [
        choice["delta"]
        for each in proxy.openai().chat.completions.create(model="m", messages=HELLO, stream=True)
        for choice in each.to_dict(warnings=False)["choices"]
    ]


@pytest.mark.parametrize(
    ("path", "events"),
    [
        ("chat/completions", list(chunks(calls=[("write", {"text": "a"})]))),
        ("messages", list(message_events([CALL]))),
        ("responses", list(response_events(response([function_call("write", {"text": "a long file"})])))),
    ],
    ids=["chat", "messages", "responses"],
)
@pytest.mark.parametrize("sign_of_life", ["comment", "event"])
def test_the_client_sees_every_sign_of_life(proxy, upstream, path, events, sign_of_life):
    """The upstream goes on only once the client has had a byte for its last ones."""
    received = []
    *opening, held = list(frames(events[:3]))

    async def body():
        yield b"".join(opening)
        for part in [f": {PHONE}\n\n".encode() if sign_of_life == "comment" else held[:5], held[5:]]:
            await asyncio.sleep(0.3)
            before = len(received)
            yield part if sign_of_life == "event" or part.startswith(b":") else held
            async with asyncio.timeout(20):
                while len(received) == before:  # noqa: ASYNC110
                    await asyncio.sleep(0.01)
        yield b"".join(frames(events[3:]))

    upstream.will(lambda _: StreamingResponse(body(), media_type="text/event-stream"))
    with httpx.stream("POST", f"{proxy.url}/v1/{path}", json={"messages": HELLO}, timeout=30) as reply:
        for part in reply.iter_raw():
            received.append(part)
    assert b"Coatcheck" not in b"".join(received)
    assert PHONE.encode() not in b"".join(received)


def test_text_inside_lists_is_one_text(proxy, upstream):
    def reply(request):
        text = f"For {request.tokens[0]}, ask pim@bakkerij.nl"
        details = [
            {"reasoning_details": [{"type": "reasoning.text", "index": 0, "text": each}]} for each in pieces(text)
        ]
        thinking = [
            {"content": [{"type": "thinking", "thinking": [{"type": "text", "text": each}]}]} for each in pieces(text)
        ]
        parts = [{"content": [{"type": "text", "text": each}]} for each in pieces(text[:20])]
        strings = [{"content": each} for each in pieces(text[20:])]
        return streamed([*map(chunk, details + thinking + parts + strings), chunk({}, "stop"), "[DONE]"])

    upstream.will(reply)
    details = thinking = answer = ""
    for delta in chat_deltas(proxy):
        details += "".join(part["text"] for part in delta.get("reasoning_details", ()))
        content = delta.get("content", "")
        for part in [{"type": "text", "text": content}] if isinstance(content, str) else content:
            answer += part.get("text", "")
            thinking += "".join(inner["text"] for inner in part.get("thinking", ()))
    assert details == thinking == answer == f"For {EMAIL}, ask [hidden]"


def test_reasoning_whose_signature_comes_last_keeps_every_byte(proxy, upstream):
    def reply(request):
        parts = [{"text": each} for each in pieces(f"For {request.tokens[0]}, ask pim@bakkerij.nl")] + [
            {"signature": "c2ln"}
        ]
        deltas = [{"reasoning_details": [{"type": "reasoning.text", **part}]} for part in parts]
        return streamed([*map(chunk, deltas), chunk({"content": "Done."}, "stop"), "[DONE]"])

    upstream.will(reply)
    parts = [part for delta in chat_deltas(proxy) for part in delta.get("reasoning_details", ())]
    assert "".join(part.get("text", "") for part in parts) == f"For {upstream.last.tokens[0]}, ask pim@bakkerij.nl"
    assert parts[-1]["signature"] == "c2ln"


def test_whole_reasoning_without_a_signature_passes_the_output_door(proxy, upstream):
    upstream.will(completion("ok", reasoning_details=[{"type": "reasoning.text", "text": "Ask pim@bakkerij.nl"}]))
    assert '"Ask [hidden]"' in proxy.post("/v1/chat/completions", {"messages": HELLO}).text


@pytest.mark.parametrize("index", [{"index": 0}, {}], ids=["one index", "no index"])
def test_calls_are_told_apart_by_their_ids(proxy, upstream, index):
    parts = [
        {"id": "a", "type": "function", "function": {"name": "weather", "arguments": '{"city": '}},
        {"function": {"arguments": '"Rome"}'}},
        {"id": "b", "type": "function", "function": {"name": "weather", "arguments": '{"city": '}},
        {"id": "b", "function": {"arguments": '"Oslo"}'}},
    ]
    upstream.will(
        streamed([*(chunk({"tool_calls": [part | index]}) for part in parts), chunk({}, "tool_calls"), "[DONE]"])
    )
    calls = [call for delta in chat_deltas(proxy) for call in delta.get("tool_calls", ())]
    assert [(call["index"], call["id"], json.loads(call["function"]["arguments"])["city"]) for call in calls] == [
        (0, "a", "Rome"),
        (1, "b", "Oslo"),
    ]


def cut_off(token):
    return f'{{"to": "{token}", "cc": "{token[:-3]}'


def test_chat_says_that_a_call_was_cut_off_inside_a_token(proxy, upstream, stream):
    def reply(request):
        call = {
            "index": 0,
            "id": "a",
            "type": "function",
            "function": {"name": "f", "arguments": cut_off(request.tokens[0])},
        }
        if stream:
            return streamed([chunk({"tool_calls": [call]}), chunk({}, "length"), "[DONE]"])
        return {"choices": [{"index": 0, "message": {"tool_calls": [call]}, "finish_reason": "length"}]}

    upstream.will(reply)
    body = proxy.post("/v1/chat/completions", {"messages": HELLO}).text
    assert '"finish_reason":"length"' in body
    assert (EMAIL in body, "Coatcheck" in body) == (True, False)


def test_anthropic_says_that_a_call_was_cut_off_inside_a_token(proxy, upstream):
    def reply(request):
        delta = {"type": "input_json_delta", "partial_json": cut_off(request.tokens[0])}
        return streamed([
            {"type": "message_start", "message": message([])},
            {"type": "content_block_start", "index": 0, "content_block": CALL | {"input": {}}},
            {"type": "content_block_delta", "index": 0, "delta": delta},
            {"type": "content_block_stop", "index": 0},
            {"type": "message_delta", "delta": {"stop_reason": "max_tokens"}, "usage": {"output_tokens": 9}},
            {"type": "message_stop"},
        ])  # fmt: skip

    upstream.will(reply)
    events = list(proxy.anthropic().messages.create(model="m", max_tokens=9, messages=HELLO, stream=True))
    assert events[-2].delta.stop_reason == "max_tokens"


@pytest.mark.parametrize("status", ["incomplete", "completed"])
def test_responses_tells_a_cut_off_call_from_a_mangled_one(proxy, upstream, status):
    def reply(request):
        text = f"mail {request.tokens[0][:-3]}"
        item = {"type": "custom_tool_call", "id": "1", "call_id": "1", "name": "run", "input": text, "status": status}
        return streamed([
            {"type": "response.output_item.added", "output_index": 0, "item": item | {"input": ""}},
            {"type": "response.custom_tool_call_input.done", "output_index": 0, "input": text},
            {"type": "response.output_item.done", "output_index": 0, "item": item},
            {"type": f"response.{status}", "response": response([item]) | {"status": status}},
        ])  # fmt: skip

    upstream.will(reply)
    events = proxy.openai().responses.create(model="m", input=EMAIL, stream=True)
    if status == "incomplete":
        assert list(events)[-1].response.status == "incomplete"
    else:
        assert "mangled" in list(events)[-1].response.output_text
