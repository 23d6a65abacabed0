"""`coatcheck demo`: the real proxy, in front of a model that only echoes.

Everyone in it is invented.
"""

import json
import tempfile
from contextlib import closing
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.text import Text
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.routing import Route

from coatcheck import http_client
from coatcheck.errors import UpstreamError
from coatcheck.gate import Gate, tokens
from coatcheck.proxy import create_app
from coatcheck.serving import in_background
from coatcheck.settings import Settings

_TIMEOUT_SECONDS = 120
_TICKET = (
    "Hi, this is Noor van der Linden. Order 58213 never arrived. "
    "Write to noor.vdl@example.nl.\n"
    "담당자 김서윤 님께는 010-2345-6789로 연락해 주세요."
)
_CRM_RESULT = {
    "full_name": "Noor van der Linden",
    "address": "Lindelaan 12, 3511 LX Utrecht",
    "iban": "NL91 ABNA 0417 1643 00",
    "order": {"id": 58213, "item": "Desk Lamp", "status": "lost in transit"},
}
_CALL = {
    "id": "call_1",
    "type": "function",
    "function": {"name": "find_order", "arguments": '{"id": 58213}'},
}
_MESSAGES: list[dict[str, Any]] = [
    {"role": "user", "content": _TICKET},
    {"role": "assistant", "tool_calls": [_CALL]},
    {"role": "tool", "tool_call_id": "call_1", "content": json.dumps(_CRM_RESULT)},
]


def _transcript(messages: list[dict[str, Any]]) -> str:
    sources = {"user": "Ticket", "tool": "CRM"}
    return "\n".join(
        f"{sources[message['role']]}: {message['content']}"
        for message in messages
        if message["role"] in sources
    )


def _echo_model(seen: list[str]) -> Starlette:
    async def complete(request: Request) -> JSONResponse:
        seen.append(_transcript((await request.json())["messages"]))
        message = {"role": "assistant", "content": f"You told me this.\n{seen[-1]}"}
        choice = {"index": 0, "message": message, "finish_reason": "stop"}
        return JSONResponse({"object": "chat.completion", "choices": [choice]})

    return Starlette(routes=[Route("/chat/completions", complete, methods=["POST"])])


def _ask(proxy: str) -> str:
    url = f"{proxy}/v1/chat/completions"
    body = {"model": "echo", "messages": _MESSAGES}
    reply = http_client.request("POST", url, json=body, timeout=_TIMEOUT_SECONDS)
    if not reply.ok:
        raise UpstreamError(f"The demo's proxy answered {reply.status}: {reply.text()}")
    return str(reply.json()["choices"][0]["message"]["content"])


def _exchange() -> tuple[str, str]:
    """What the model saw, and the answer that came back through the proxy."""
    seen: list[str] = []
    with (
        tempfile.TemporaryDirectory() as home,
        in_background(_echo_model(seen)) as model,
    ):
        # Defaults only, so that every machine shows the same and keeps nothing.
        gate = Gate(Settings.model_construct(home=Path(home), openai_url=model))
        with closing(gate.database), in_background(create_app(gate)) as proxy:
            answer = _ask(proxy)
    return seen[0], answer


def show_demo() -> None:
    """Print one exchange as it was sent, as the model saw it, and as it came back."""
    seen, answer = _exchange()
    views = {
        "What was sent (invented)": _transcript(_MESSAGES),
        "What the model saw": seen,
        "What came back": answer,
    }
    console = Console(highlight=False, soft_wrap=True)
    for title, text in views.items():
        shown = Text(f"{text}\n")
        shown.highlight_words(tokens.find(text), "bold yellow")
        console.print(Text(title, "bold underline"), shown, sep="\n")
