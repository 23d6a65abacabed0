"""Serves SmolLM3 as Chat Completions on loopback: greedy, with thinking off, and not streamed.

python -m benchmarks.local_model --port 8790
"""

import argparse
import asyncio
import json
import re
import threading

from aiohttp import web
from transformers import AutoTokenizer

from benchmarks.local_model.decoder import Decoder

MODEL = "HuggingFaceTB/SmolLM3-3B"
TODAY = "01 March 2026"  # the chat template prints the date, which would change the answers from day to day
_CALL = re.compile(r"<tool_call>(.*?)</tool_call>", re.DOTALL)


def _as_text(message: dict) -> dict:
    """The chat template ignores `tool_calls`, so they are written as the model writes them."""
    content = message.get("content") or ""
    for call in message.get("tool_calls") or []:
        function = {"name": call["function"]["name"], "arguments": json.loads(call["function"]["arguments"])}
        content += f"<tool_call>\n{json.dumps(function, ensure_ascii=False)}\n</tool_call>"
    return {"role": message["role"], "content": content}


def _as_message(text: str) -> dict:
    """A call that is not well formed stays text."""
    calls = []
    for written in _CALL.findall(text):
        try:
            call = json.loads(written)
            function = {"name": call["name"], "arguments": json.dumps(call["arguments"], ensure_ascii=False)}
        except (ValueError, KeyError, TypeError):
            continue
        calls.append({"id": f"call_{len(calls)}", "type": "function", "function": function})
    if not calls:
        return {"role": "assistant", "content": text}
    return {"role": "assistant", "content": _CALL.sub("", text).strip() or None, "tool_calls": calls}


class Chat:
    def __init__(self) -> None:
        self._tokenizer = AutoTokenizer.from_pretrained(MODEL)
        template = self._tokenizer.chat_template
        self._tokenizer.chat_template = template.replace('strftime_now("%d %B %Y")', repr(TODAY))
        self.decoder = Decoder(MODEL, self._tokenizer.eos_token_id)

    async def complete(self, request: web.Request) -> web.Response:
        body = await request.json()
        prompt = self._tokenizer.apply_chat_template(
            [_as_text(message) for message in body["messages"]],
            xml_tools=[tool["function"] for tool in body.get("tools", [])],
            add_generation_prompt=True,
            enable_thinking=False,
            return_dict=False,
        )
        written = await asyncio.wrap_future(self.decoder.submit(prompt, body["max_tokens"]))
        message = _as_message(self._tokenizer.decode(written).removesuffix(self._tokenizer.eos_token))
        reason = "tool_calls" if "tool_calls" in message else "stop"
        if written[-1] != self._tokenizer.eos_token_id:
            reason = "length"
        choice = {"index": 0, "message": message, "finish_reason": reason}
        usage = {"prompt_tokens": len(prompt), "completion_tokens": len(written)}
        return web.json_response({"object": "chat.completion", "choices": [choice], "usage": usage})


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--port", type=int, default=8790)
    port = parser.parse_args().port
    chat = Chat()
    app = web.Application()
    app.router.add_post("/v1/chat/completions", chat.complete)
    serving = {"host": "127.0.0.1", "port": port, "handle_signals": False}
    threading.Thread(target=web.run_app, args=[app], kwargs=serving, daemon=True).start()
    chat.decoder.run_forever()  # in the main thread, so that its failure ends the process


if __name__ == "__main__":
    main()
