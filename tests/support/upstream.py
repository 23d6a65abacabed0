"""A provider on loopback that records what it gets and answers as each test scripts."""

import asyncio
import json
from dataclasses import dataclass

from starlette.requests import Request
from starlette.responses import JSONResponse, Response, StreamingResponse

from tests.support.helpers import tokens_in


@dataclass
class Received:
    method: str
    path: str
    headers: dict
    raw: bytes

    @property
    def body(self):
        return json.loads(self.raw or "{}")

    @property
    def tokens(self):
        return list(dict.fromkeys(tokens_in(self.raw.decode())))


class Recorder:
    def __init__(self):
        self.received = []
        self.script = []

    def will(self, *replies):
        """Each is a JSON value, a Response, or a function of the request that gives one. The last one repeats."""
        self.script = list(replies)

    @property
    def last(self):
        return self.received[-1]

    @property
    def everything(self):
        return b"\n".join(f"{each.path} {each.headers}".encode() + each.raw for each in self.received)

    async def __call__(self, scope, receive, send):
        if scope["type"] != "http":
            return
        request = Request(scope, receive)
        received = Received(
            request.method,
            f"{request.url.path}?{request.url.query}".rstrip("?"),
            dict(request.headers),
            await request.body(),
        )
        self.received.append(received)
        reply = self.script.pop(0) if len(self.script) > 1 else self.script[0]
        reply = reply(received) if callable(reply) and not isinstance(reply, Response) else reply
        await (JSONResponse(reply) if isinstance(reply, dict) else reply)(scope, receive, send)


def frames(events):
    for event in events:
        name = f"event: {event['type']}\n" if isinstance(event, dict) and "type" in event else ""
        yield f"{name}data: {event if isinstance(event, str) else json.dumps(event, ensure_ascii=False)}\n\n".encode()


def streamed(events, cut=None):
    """With `cut`, the bytes arrive that many at a time, whatever they are in the middle of."""
    parts = list(frames(events))
    if cut:
        whole = b"".join(parts)
        parts = [whole[at : at + cut] for at in range(0, len(whole), cut)]

    async def body():
        for part in parts:
            yield part

    return StreamingResponse(body(), media_type="text/event-stream")


class Silent:
    """Sends its first events, then waits until the proxy hangs up."""

    def __init__(self, events):
        self.events, self.hung_up = events, False

    async def __call__(self, scope, receive, send):
        if self.events:
            await send(
                {"type": "http.response.start", "status": 200, "headers": [(b"content-type", b"text/event-stream")]}
            )
            await send({"type": "http.response.body", "body": b"".join(frames(self.events)), "more_body": True})
        self.hung_up = (await asyncio.wait_for(receive(), 30))["type"] == "http.disconnect"


def pieces(text, size=3):
    return [text[at : at + size] for at in range(0, len(text), size)]


def completion(content=None, calls=(), **extra):
    message = {"role": "assistant", "content": content, **extra}
    if calls:
        message["tool_calls"] = [
            {"id": f"call_{index}", "type": "function", "function": {"name": name, "arguments": json.dumps(arguments)}}
            for index, (name, arguments) in enumerate(calls)
        ]
    choice = {"index": 0, "message": message, "finish_reason": "tool_calls" if calls else "stop"}
    return {"id": "chatcmpl-1", "object": "chat.completion", "created": 1, "model": "m", "choices": [choice]}


def chunk(delta, finish=None, index=0, **extra):
    choice = {"index": index, "delta": delta, "finish_reason": finish, **extra}
    return {"id": "chatcmpl-1", "object": "chat.completion.chunk", "created": 1, "model": "m", "choices": [choice]}


def chunks(content="", calls=(), size=3):
    yield chunk({"role": "assistant", "content": ""})
    yield from (chunk({"content": piece}) for piece in pieces(content, size))
    for index, (name, arguments) in enumerate(calls):
        yield chunk(
            {
                "tool_calls": [
                    {
                        "index": index,
                        "id": f"call_{index}",
                        "type": "function",
                        "function": {"name": name, "arguments": ""},
                    }
                ]
            }
        )
        yield from (
            chunk({"tool_calls": [{"index": index, "function": {"arguments": piece}}]})
            for piece in pieces(json.dumps(arguments), size)
        )
    yield chunk({}, "tool_calls" if calls else "stop")
    yield "[DONE]"


def chat_reply(request, content="", calls=()):
    return (
        streamed(chunks(content, calls), cut=17) if request.body.get("stream") else completion(content or None, calls)
    )


def chat_echo(request):
    return chat_reply(request, request.body["messages"][-1]["content"])


def message(blocks, message_id="msg_1"):
    usage = {"input_tokens": 1, "output_tokens": 1}
    return {
        "id": message_id,
        "type": "message",
        "role": "assistant",
        "model": "m",
        "content": blocks,
        "stop_reason": "tool_use" if any(block["type"] == "tool_use" for block in blocks) else "end_turn",
        "usage": usage,
    }


def message_events(blocks, message_id="msg_1"):
    yield {"type": "message_start", "message": message([], message_id) | {"stop_reason": None}}
    for index, block in enumerate(blocks):
        if block["type"] == "text":
            start, deltas = {"text": ""}, [{"type": "text_delta", "text": piece} for piece in pieces(block["text"])]
        elif block["type"] == "thinking":
            start, deltas = (
                {"thinking": "", "signature": ""},
                [{"type": "thinking_delta", "thinking": piece} for piece in pieces(block["thinking"])],
            )
            deltas.append({"type": "signature_delta", "signature": block["signature"]})
        elif "input" in block:
            start, deltas = (
                {"input": {}},
                [{"type": "input_json_delta", "partial_json": piece} for piece in pieces(json.dumps(block["input"]))],
            )
        else:
            start, deltas = {}, []
        yield {"type": "content_block_start", "index": index, "content_block": block | start}
        yield from ({"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas)
        yield {"type": "content_block_stop", "index": index}
    yield {
        "type": "message_delta",
        "delta": {"stop_reason": message(blocks)["stop_reason"], "stop_sequence": None},
        "usage": {"output_tokens": 9},
    }
    yield {"type": "message_stop"}


def message_reply(request, blocks, message_id="msg_1"):
    if request.body.get("stream"):
        return streamed(message_events(blocks, message_id), cut=23)
    return message(blocks, message_id)


def output_message(text, annotations=()):
    content = [{"type": "output_text", "text": text, "annotations": list(annotations)}]
    return {"id": "msg_1", "type": "message", "role": "assistant", "status": "completed", "content": content}


def function_call(name, arguments, number=1):
    """With a text for its arguments, the call of a custom tool."""
    call = {"id": f"fc_{number}", "call_id": f"call_{number}", "name": name, "status": "completed"}
    if isinstance(arguments, str):
        return call | {"type": "custom_tool_call", "input": arguments}
    return call | {"type": "function_call", "arguments": json.dumps(arguments)}


def response(items, response_id="resp_1", request=None):
    echoed = (
        {key: request.body[key] for key in ("instructions", "metadata", "user") if key in request.body}
        if request
        else {}
    )
    return {
        "id": response_id,
        "object": "response",
        "created_at": 1,
        "model": "m",
        "status": "completed",
        "output": items,
        **echoed,
    }


def response_events(whole):
    yield {"type": "response.created", "response": whole | {"output": [], "status": "in_progress"}}
    for index, item in enumerate(whole["output"]):
        place = {"item_id": item["id"], "output_index": index}
        emptied = {key: type(item[key])() for key in item.keys() & {"content", "arguments", "input"}}
        yield {"type": "response.output_item.added", "output_index": index, "item": item | emptied}
        if item["type"] == "message":
            part, place = item["content"][0], place | {"content_index": 0}
            yield {"type": "response.content_part.added", **place, "part": part | {"text": "", "annotations": []}}
            yield from (
                {"type": "response.output_text.delta", **place, "delta": piece, "logprobs": []}
                for piece in pieces(part["text"])
            )
            for number, annotation in enumerate(part["annotations"]):
                yield {
                    "type": "response.output_text.annotation.added",
                    **place,
                    "annotation_index": number,
                    "annotation": annotation,
                }
            yield {"type": "response.output_text.done", **place, "text": part["text"], "logprobs": []}
            yield {"type": "response.content_part.done", **place, "part": part}
        elif item["type"] == "custom_tool_call":
            yield {"type": "response.custom_tool_call_input.delta", **place, "delta": item["input"]}
            yield {"type": "response.custom_tool_call_input.done", **place, "input": item["input"]}
        elif item["type"] == "function_call":
            yield from (
                {"type": "response.function_call_arguments.delta", **place, "delta": piece}
                for piece in pieces(item["arguments"])
            )
            yield {
                "type": "response.function_call_arguments.done",
                **place,
                "name": item["name"],
                "arguments": item["arguments"],
            }
        yield {"type": "response.output_item.done", "output_index": index, "item": item}
    yield {"type": "response.completed", "response": whole}


def response_reply(request, items, response_id="resp_1"):
    whole = response(items, response_id, request)
    numbered = (event | {"sequence_number": number} for number, event in enumerate(response_events(whole)))
    return streamed(numbered, cut=29) if request.body.get("stream") else whole
