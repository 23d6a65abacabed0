"""Proves over HTTP which build a server runs, and that it works."""

from collections.abc import Sequence
from typing import Any
from urllib.parse import urlsplit

from coatcheck import http_client
from coatcheck.deploy.errors import ReleaseError
from coatcheck.errors import InputError, SetupError
from coatcheck.settings import Settings

_SCOPE = "coatcheck-verify"
_SECONDS = 30
_IMPORT_SECONDS = 120
_LARGEST_REPLY = 1 << 20
_SAMPLE_REMEDY = (
    "If its policy means that, set deploy.sample to an invented value that it swaps "
    "for a token."
)


class UnreachableError(ReleaseError):
    """Nothing answers at the address, or not yet."""


def client_key(settings: Settings, name: str | None) -> str | None:
    """The client key of this name, or None if no name is given."""
    if name is None:
        return None
    if name not in settings.client_keys:
        raise SetupError(f"client_keys has no key named {name}. Name one that it has.")
    return settings.client_keys[name].get_secret_value()


class Server:
    """A running Coatcheck proxy. Its methods raise ReleaseError if a proof fails.

    No network proxy is used and no redirect followed, so that the key goes to this one
    address and the answers come from it. Nothing is retried, so a fault shows.
    """

    def __init__(self, url: str, key: str | None = None) -> None:
        if not _is_usable(url):
            raise InputError(
                "Give the server's URL with no user name in it, "
                "such as http://127.0.0.1:8787."
            )
        self.url = url
        self._key = key

    def prove(self, revision: str, sample: str, extras: Sequence[str] = ()) -> None:
        """Proves its revision, that it masks and restores `sample`, and its extras."""
        running = self.revision()
        if running != revision:
            raise ReleaseError(
                f"{self.url} runs revision {running}, not {revision}. "
                "Look for a cached build or an old process."
            )
        self._prove_round_trip(sample)
        if extras:
            self._prove_extras(extras)

    def revision(self) -> str:
        return str(self.ask("/healthz", "revision"))

    def _prove_round_trip(self, sample: str) -> None:
        text = f"Please write to {sample} today."
        masked = str(self.ask("/v1/mask", "text", {"text": text, "scope": _SCOPE}))
        if sample in masked:
            raise ReleaseError(f"{self.url} left the sample readable. {_SAMPLE_REMEDY}")
        restored = self.ask("/v1/restore", "text", {"text": masked, "scope": _SCOPE})
        if restored != text:
            raise ReleaseError(
                f"{self.url} did not restore the sample. {_SAMPLE_REMEDY}"
            )

    def _prove_extras(self, extras: Sequence[str]) -> None:
        faults = self.ask("/v1/extras", "faults", {"extras": extras}, _IMPORT_SECONDS)
        if faults:
            raise ReleaseError(
                f"{self.url} cannot use its extras. "
                f"Install what is missing: {'; '.join(faults)}."
            )

    def ask(
        self, path: str, field: str, body: Any = None, seconds: float = _SECONDS
    ) -> Any:
        """One field of the JSON reply to a GET, or with a body to a POST."""
        reply = self._request(path, body, seconds)
        if reply.status == 401:
            raise ReleaseError(
                f"{self.url} wants a client key. "
                "Name one of client_keys in --client or deploy.client."
            )
        try:
            if reply.status == 200:
                return reply.json()[field]
            reason = reply.json()["error"]["message"]
        except (ValueError, LookupError, TypeError):
            reason = (
                "That is not Coatcheck's reply. Check the URL, and the server's log."
            )
        raise ReleaseError(
            f"{self.url} answered {path} with status {reply.status}. {reason}"
        )

    def _request(self, path: str, body: Any, seconds: float) -> http_client.Reply:
        method = "GET"
        headers = {}
        if body is not None:
            method = "POST"
            if self._key:
                headers["X-Coatcheck-Key"] = self._key
        base = urlsplit(self.url)
        try:
            return http_client.request(
                method,
                f"{base.scheme}://{base.netloc}{base.path.rstrip('/')}{path}",
                headers=headers,
                json=body,
                timeout=seconds,
                max_bytes=_LARGEST_REPLY,
                use_proxy=False,
            )
        except http_client.HttpError as error:
            raise UnreachableError(
                f"{self.url} does not answer. {error} Check that it is running."
            ) from None


def _is_usable(url: str) -> bool:
    """Messages quote the URL, so it must hold no credentials."""
    if not url.isascii() or " " in url:
        return False
    try:
        parts = urlsplit(url)
        has_address = bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False
    return parts.scheme in ("http", "https") and has_address and "@" not in parts.netloc
