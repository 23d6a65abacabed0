"""Proves over HTTP which build a server runs, and that it works."""

import http.client
import json
from collections.abc import Sequence
from contextlib import closing
from typing import Any
from urllib.parse import urlsplit

from coatcheck.deploy.errors import ReleaseError
from coatcheck.errors import InputError, SetupError
from coatcheck.settings import Settings

_SCOPE = "coatcheck-verify"
_SECONDS, _IMPORT_SECONDS, _LARGEST_REPLY = 30, 120, 1 << 20


class UnreachableError(ReleaseError):
    """Nothing answers at the address, or not yet."""


def client_key(settings: Settings, name: str | None) -> str | None:
    if name is not None and name not in settings.client_keys:
        raise SetupError(f"client_keys has no key named {name}. Name one that it has.")
    return None if name is None else settings.client_keys[name].get_secret_value()


class Server:
    """Uses no proxy and follows no redirect, so that the answers and the key stay with this one address."""

    def __init__(self, url: str, key: str | None = None) -> None:
        try:
            self._parts = parts = urlsplit(url)
            usable = (
                parts.scheme in ("http", "https")
                and parts.hostname
                and parts.port != 0
                and not parts.username
            )
        except ValueError:
            usable = False
        if not usable or not url.isascii() or " " in url:
            raise InputError(
                "Give the server's URL with no user name in it, such as http://127.0.0.1:8787."
            )
        self.url, self._key = url, key

    def prove(self, revision: str, sample: str, extras: Sequence[str] = ()) -> None:
        if (running := self.revision()) != revision:
            raise ReleaseError(
                f"{self.url} runs revision {running}, not {revision}. Look for a cached build or an old process."
            )
        self._prove_round_trip(sample)
        if extras and (
            faults := self.ask(
                "/v1/extras", "faults", {"extras": extras}, _IMPORT_SECONDS
            )
        ):
            raise ReleaseError(
                f"{self.url} cannot use its extras. Install what is missing: {'; '.join(faults)}."
            )

    def revision(self) -> str:
        return str(self.ask("/healthz", "revision"))

    def _prove_round_trip(self, sample: str) -> None:
        text = f"Please write to {sample} today."
        masked = str(self.ask("/v1/mask", "text", {"text": text, "scope": _SCOPE}))
        remedy = "If its policy means that, set deploy.sample to an invented value that it swaps for a token."
        if sample in masked:
            raise ReleaseError(f"{self.url} left the sample readable. {remedy}")
        if self.ask("/v1/restore", "text", {"text": masked, "scope": _SCOPE}) != text:
            raise ReleaseError(f"{self.url} did not restore the sample. {remedy}")

    def ask(
        self, path: str, field: str, body: Any = None, seconds: float = _SECONDS
    ) -> Any:
        status, raw = self._exchange(path, body, seconds)
        if status == 401:
            raise ReleaseError(
                f"{self.url} wants a client key. Name one of client_keys in --client or deploy.client."
            )
        try:
            reply = json.loads(raw)
            if status == 200:
                return reply[field]
            reason = reply["error"]["message"]
        except (ValueError, LookupError, TypeError):
            reason = (
                "That is not Coatcheck's reply. Check the URL, and the server's log."
            )
        raise ReleaseError(f"{self.url} answered {path} with status {status}. {reason}")

    def _exchange(self, path: str, body: Any, seconds: float) -> tuple[int, bytes]:
        kind = (
            http.client.HTTPSConnection
            if self._parts.scheme == "https"
            else http.client.HTTPConnection
        )
        method, data, headers = "GET", None, {}
        if body is not None:
            method, data = "POST", json.dumps(body).encode()
            headers = {"Content-Type": "application/json"} | (
                {"X-Coatcheck-Key": self._key} if self._key else {}
            )
        try:
            with closing(kind(self._parts.netloc, timeout=seconds)) as connection:
                connection.request(
                    method, self._parts.path.rstrip("/") + path, data, headers
                )
                response = connection.getresponse()
                return response.status, response.read(_LARGEST_REPLY)
        except (OSError, http.client.HTTPException) as error:
            cause = getattr(error, "strerror", None) or type(error).__name__
            raise UnreachableError(
                f"{self.url} does not answer ({cause}). Check that it is running."
            ) from None
