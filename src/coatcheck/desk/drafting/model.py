"""The client for the model. It takes masked text only."""

from collections.abc import Sequence
from typing import Any, Protocol

import httpx

from coatcheck.errors import UpstreamError
from coatcheck.gate import Masked
from coatcheck.settings.desk import ModelSettings

_URLS = {
    "openai": "https://api.openai.com/v1",
    "anthropic": "https://api.anthropic.com",
}
_MOST_TOKENS = 4000


class Model(Protocol):
    name: str
    is_sample: bool

    def complete(self, instructions: str, turns: Sequence[Masked]) -> str:
        """`turns` alternate between the user and the model."""


class RemoteModel:
    is_sample = False

    def __init__(self, settings: ModelSettings) -> None:
        self.name, self._settings = settings.name, settings

    def complete(self, instructions: str, turns: Sequence[Masked]) -> str:
        if not all(isinstance(turn, Masked) for turn in turns):
            raise TypeError("Only text that has passed the gate may go to the model.")
        messages = [
            {"role": ("user", "assistant")[index % 2], "content": turn}
            for index, turn in enumerate(turns)
        ]
        key = self._settings.key.get_secret_value() if self._settings.key else ""
        try:
            if self._settings.api == "anthropic":
                body = {
                    "system": instructions,
                    "messages": messages,
                    "max_tokens": _MOST_TOKENS,
                }
                blocks = self._post(
                    "/v1/messages",
                    {"x-api-key": key, "anthropic-version": "2023-06-01"},
                    body,
                )["content"]
                return "".join(
                    block["text"] for block in blocks if block["type"] == "text"
                )
            body = {
                "messages": [{"role": "system", "content": instructions}, *messages]
            }
            return str(
                self._post(
                    "/chat/completions",
                    {"authorization": f"Bearer {key}"} if key else {},
                    body,
                )["choices"][0]["message"]["content"]
                or ""
            )
        except (ValueError, LookupError, TypeError):
            raise UpstreamError(
                "The model's endpoint does not answer in its protocol. Check desk.model.url and desk.model.api."
            ) from None

    def _post(self, path: str, headers: dict[str, str], body: dict[str, Any]) -> Any:
        url = (self._settings.url or _URLS[self._settings.api]).rstrip("/") + path
        try:
            response = httpx.post(
                url,
                headers=headers,
                json={"model": self.name, **body},
                timeout=self._settings.timeout,
            )
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise UpstreamError(
                f"The model cannot be reached ({type(error).__name__}). Check desk.model.url."
            ) from None
        if not response.is_success:
            raise UpstreamError(
                f"The model answered with HTTP status {response.status_code}. Check desk.model.name and desk.model.key."
            )
        return response.json()
