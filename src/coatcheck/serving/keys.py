"""Client keys: finding one wherever an SDK puts its API key, and taking it out."""

import hmac
import re
from collections.abc import Iterator, Set
from urllib.parse import unquote_to_bytes

from starlette.types import Scope

from coatcheck.errors import AccessError
from coatcheck.serving.guard import KEY_HEADER, OWN_HEADERS, SHORTEST_KEY
from coatcheck.settings import Settings

_OWN_KEY = KEY_HEADER.lower().encode()
_API_KEY_HEADERS = (b"x-api-key", b"api-key", b"x-goog-api-key")
# AWS's SDKs name their access key id in a signature.
_AUTHORIZATION = re.compile(
    rb"(?i:bearer)\s++(?P<key>.++)|AWS4-\S++ Credential=(?P<id>[^/]++)/"
)
_WORD = re.compile(rb"""[^\s,;=/:"']++""")
# These never go upstream as the client wrote them, and the server needs them.
_KEPT = frozenset(
    name.lower().encode() for name in (*OWN_HEADERS, "host", "origin", "content-length")
)


class ClientKeys:
    def __init__(self, settings: Settings, revoked: Set[str] = frozenset()) -> None:
        """`revoked` are the callers whose keys no longer count."""
        self.revoked = revoked
        self._keys = {
            name: key.get_secret_value().encode()
            for name, key in settings.client_keys.items()
        }

    def caller_of(self, request: Scope) -> str:
        """The name of the request's key. Raises AccessError if it has none of these."""
        own = [value for name, value in request["headers"] if name == _OWN_KEY]
        shown = list(filter(None, own)) or list(filter(None, _api_keys_in(request)))
        if not shown:
            raise AccessError(
                "No key was sent, and this needs one of the server's client_keys. "
                f"Give yours as the API key, or in the {KEY_HEADER} header."
            )
        callers = {name for name in map(self._name_of, shown) if name}
        if len(callers) > 1:
            raise AccessError(
                "Two callers' keys were sent, and their policies may differ. Send one."
            )
        if callers & self.revoked:
            raise AccessError("This key was taken out of the server's client_keys.")
        if callers:
            return callers.pop()
        if any(own):
            raise AccessError(
                f"The key in {KEY_HEADER} is wrong: "
                "it is not one of the server's client_keys."
            )
        raise AccessError(
            "The API key is wrong: it is not one of the server's client_keys. If it "
            f"is the provider's, send your client key in the {KEY_HEADER} header too."
        )

    def remove_from(self, request: Scope) -> None:
        """Drops each header and query parameter that holds anybody's client key, so
        that nothing later can forward or log one."""
        if not self._keys:
            return
        request["headers"] = [
            (name, value)
            for name, value in request["headers"]
            if name != _OWN_KEY and (name in _KEPT or not self._is_in(value))
        ]
        parameters = request["query_string"].split(b"&")
        request["query_string"] = b"&".join(
            each for each in parameters if not any(map(self._is_in, _decodings(each)))
        )

    def _name_of(self, shown: bytes) -> str | None:
        for name, key in self._keys.items():
            if hmac.compare_digest(shown, key):
                return name
        return None

    def _is_in(self, value: bytes) -> bool:
        """A short key, as on loopback, could be part of another word by chance."""
        for key in self._keys.values():
            if key not in value:
                continue
            is_a_word = _WORD.fullmatch(key) is not None
            if len(key) >= SHORTEST_KEY or not is_a_word or key in _WORD.findall(value):
                return True
        return False


def _api_keys_in(request: Scope) -> Iterator[bytes]:
    for name, value in request["headers"]:
        if name in _API_KEY_HEADERS:
            yield value
        elif name == b"authorization" and (match := _AUTHORIZATION.match(value)):
            yield match["key"] or match["id"]
    for parameter in request["query_string"].split(b"&"):
        name, _, value = parameter.partition(b"=")
        if name == b"key":
            yield from _decodings(value)


def _decodings(written: bytes) -> tuple[bytes, bytes]:
    """A plus sign is a space, unless the key was pasted into the URL as it is."""
    return unquote_to_bytes(written), unquote_to_bytes(written.replace(b"+", b" "))
