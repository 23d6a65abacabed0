"""`coatcheck mcp`."""

import asyncio

from coatcheck.errors import InputError
from coatcheck.gate import Gate
from coatcheck.mcp import around_command, around_url, create_app
from coatcheck.protocols import Relay
from coatcheck.serving import checked_url, refuse_unsafe_address


def _headers(given: list[str]) -> dict[str, str]:
    if not all(":" in header for header in given):
        raise InputError("Write each --header as 'Name: value'.")
    return {
        name.strip().lower(): value.strip()
        for name, _, value in (header.partition(":") for header in given)
    }


def _gate(scope: str | None) -> Gate:
    return Gate(
        lasting_tokens=scope is not None
    )  # so that a bad master key stops the start, not the first call


def serve_stdio(
    command: list[str],
    url: str | None,
    headers: list[str],
    scope: str | None,
    caller: str,
) -> int:
    gate = _gate(scope)
    relay = Relay(gate.scope(scope, caller=caller), gate.settings)
    if url is None:
        return asyncio.run(around_command(relay, gate.redact, command))
    asyncio.run(
        around_url(
            relay,
            checked_url(url, "--url"),
            _headers(headers),
            gate.settings.upstream_timeout,
        )
    )
    return 0


def serve_http(
    url: str, headers: list[str], scope: str | None, host: str, port: int
) -> None:
    from coatcheck.serving import run

    gate = _gate(scope)
    refuse_unsafe_address(host, gate.settings)
    run(
        create_app(gate, scope, checked_url(url, "--url"), _headers(headers)),
        host,
        port,
    )
