"""The client for the model. It takes masked text only."""

from collections.abc import Sequence
from typing import Any, Protocol

from coatcheck import http_client
from coatcheck.errors import UpstreamError
from coatcheck.gate import Masked
from coatcheck.settings import ModelSettings

_URLS = {
    "openai": "https://api.openai.com/v1",
    "anthropic": "https://api.anthropic.com",
}
_ROLES = ("user", "assistant")
_MOST_TOKENS = 4000
_Messages = list[dict[str, str]]


class Model(Protocol):
    """A language model, or with `is_sample` a stand-in for one."""

    name: str
    is_sample: bool

    def complete(self, instructions: str, turns: Sequence[Masked]) -> str:
        """The model's next turn. `turns` alternate between the user and the model."""


class RemoteModel:
    """A model behind OpenAI's chat API or Anthropic's messages API."""

    is_sample = False

    def __init__(self, settings: ModelSettings) -> None:
        self.name = settings.name
        self._settings = settings

    def complete(self, instructions: str, turns: Sequence[Masked]) -> str:
        if not all(isinstance(turn, Masked) for turn in turns):
            raise TypeError("Only text that has passed the gate may go to the model.")
        messages = [
            {"role": _ROLES[index % 2], "content": turn}
            for index, turn in enumerate(turns)
        ]
        key = self._settings.key.get_secret_value() if self._settings.key else ""
        try:
            if self._settings.api == "anthropic":
                return self._ask_anthropic(instructions, messages, key)
            return self._ask_openai(instructions, messages, key)
        except (ValueError, LookupError, TypeError):
            raise UpstreamError(
                "The model's endpoint does not answer in its protocol. "
                "Check desk.model.url and desk.model.api."
            ) from None

    def _ask_anthropic(self, instructions: str, messages: _Messages, key: str) -> str:
        headers = {"x-api-key": key, "anthropic-version": "2023-06-01"}
        body = {
            "system": instructions,
            "messages": messages,
            "max_tokens": _MOST_TOKENS,
        }
        blocks = self._post("/v1/messages", headers, body)["content"]
        return "".join(block["text"] for block in blocks if block["type"] == "text")

    def _ask_openai(self, instructions: str, messages: _Messages, key: str) -> str:
        headers = {}
        if key:
            headers["authorization"] = f"Bearer {key}"
        body = {"messages": [{"role": "system", "content": instructions}, *messages]}
        choices = self._post("/chat/completions", headers, body)["choices"]
        return str(choices[0]["message"]["content"] or "")

    def _post(self, path: str, headers: dict[str, str], body: dict[str, Any]) -> Any:
        base_url = self._settings.url or _URLS[self._settings.api]
        try:
            reply = http_client.request(
                "POST",
                base_url.rstrip("/") + path,
                headers=headers,
                json={"model": self.name, **body},
                timeout=self._settings.timeout,
                retry=True,
            )
        except http_client.HttpError as error:
            raise UpstreamError(
                f"The model cannot be reached. {error} Check desk.model.url."
            ) from None
        if not reply.ok:
            raise UpstreamError(
                f"The model answered with HTTP status {reply.status}. "
                "Check desk.model.name and desk.model.key."
            )
        return reply.json()
