"""The guard's rules for the proxy: client keys, once there are any."""

from collections.abc import Callable

from starlette.datastructures import Headers
from starlette.types import Scope

from coatcheck.errors import AccessError, SetupError
from coatcheck.gate import LOCAL_CALLER
from coatcheck.protocols import MAX_BODY, error_response
from coatcheck.serving.guard import (
    Rules,
    is_loopback,
    refuse_weak_keys,
)
from coatcheck.serving.keys import ClientKeys
from coatcheck.settings import Settings

_OPEN_PATHS = ("/", "/healthz", "/docs", "/openapi.json")
_OPEN_FOLDERS = ("/page/", "/static-offline-docs/")


def refuse_unsafe_address(host: str, settings: Settings) -> None:
    if not is_loopback(host) and not settings.client_keys:
        raise SetupError(
            f"Serving on {host} would let anyone on the network open tokens. "
            "Set client_keys first."
        )
    refuse_weak_keys(host, settings)


def client_key_rules(
    settings: Settings,
    open_folders: tuple[str, ...] = (),
    keys_in_force: Callable[[], ClientKeys] | None = None,
    on_refusal: Callable[[], None] = lambda: None,
) -> Rules:
    """Paths that start with one of `open_folders` need no key. `keys_in_force` is for
    a server that reloads its settings."""
    first_keys = ClientKeys(settings)
    open_folders += _OPEN_FOLDERS

    def admit(scope: Scope, headers: Headers) -> None:
        keys = keys_in_force() if keys_in_force else first_keys
        path = scope["path"]
        if path not in _OPEN_PATHS and not path.startswith(open_folders):
            try:
                caller = keys.caller_of(scope) if settings.client_keys else LOCAL_CALLER
            except AccessError:
                on_refusal()
                raise
            scope.setdefault("state", {})["caller"] = caller
        keys.remove_from(scope)

    return Rules(
        settings.allowed_hosts,
        bool(settings.client_keys),
        MAX_BODY,
        admit,
        error_response,
    )
