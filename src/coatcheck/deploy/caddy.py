"""Points Caddy at one colour.

Caddy looks for a marker file at each request. A flip through its admin API would reload
it, and a reload closes kept-alive connections under the requests arriving on them.
"""

import hashlib
import ipaddress
from urllib.parse import urlsplit

from coatcheck.deploy.errors import ReleaseError
from coatcheck.deploy.proof import Server
from coatcheck.deploy.records import Colour
from coatcheck.errors import SetupError
from coatcheck.settings import Settings

_MARKER = "green"
_ROUTE = "/healthz/route"
_SPECIAL = set('"\\{}*?[]\n')  # to a Caddyfile, or to its file matcher
_SITE = """\
{url} {{
{bind}\t@green file {{
\t\troot "{folder}"
\t\ttry_files /{marker}
\t}}
\thandle @green {{
{green}\t}}
\thandle {{
{blue}\t}}
}}
"""
# Caddy drops an idle connection before a replica does (75 seconds), or they would race.
# It loses a POST's body when it retries, so a failed replica is left out for a while.
_COLOUR = """\
\t\trespond {route} `{{"route": "{name}"}}`
\t\treverse_proxy {upstreams} {{
\t\t\tlb_policy round_robin
\t\t\tlb_try_duration 10s
\t\t\tfail_duration 5s
\t\t\ttransport http {{
\t\t\t\tkeepalive 60s
\t\t\t}}
\t\t}}
"""


class Caddy:
    """The site block that Caddy needs, and the colour that it sends requests to."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings.deploy
        self._folder = settings.deploy.folder.resolve()
        self._marker = self._folder / _MARKER
        host = urlsplit(settings.deploy.url).hostname or ""
        self._loopback = _loopback_address(host)
        if not self._loopback and not settings.client_keys:
            raise SetupError(
                f"{settings.deploy.url} would let anyone open tokens. "
                "Set client_keys first."
            )
        if _SPECIAL & set(str(self._folder)):
            raise SetupError(
                "Caddy cannot read deploy.folder. "
                "Choose a path with no quotes, brackets or wildcards."
            )

    def ports(self, colour: Colour) -> list[int]:
        first = self._settings.blue_port
        if colour == "green":
            first = self._settings.green_port
        return list(range(first, first + self._settings.replicas))

    def site_block(self) -> str:
        bind = f"\tbind {self._loopback}\n" if self._loopback else ""
        return _SITE.format(
            url=self._settings.url,
            bind=bind,
            folder=self._folder,
            marker=_MARKER,
            green=self._handler("green"),
            blue=self._handler("blue"),
        )

    @property
    def colour(self) -> Colour:
        if self._marker.exists():
            return "green"
        return "blue"

    def flip(self, colour: Colour) -> None:
        if colour == "green":
            self._marker.touch()
        else:
            self._marker.unlink(missing_ok=True)

    def prove(self) -> None:
        """Raises ReleaseError unless Caddy routes to the colour that was set.

        The revision would not show a failed flip between two releases of one commit.
        """
        remedy = (
            "Load the site block of `coatcheck deploy --caddyfile` into Caddy, "
            f"and let Caddy's user list {self._folder}."
        )
        try:
            route = Server(self._settings.url).ask(_ROUTE, "route")
        except ReleaseError as error:
            raise ReleaseError(f"{error} {remedy}") from None
        if route != self._route_name(self.colour):
            raise ReleaseError(
                f"Caddy does not send requests to the {self.colour} ports. {remedy}"
            )

    def _handler(self, colour: Colour) -> str:
        upstreams = " ".join(f"127.0.0.1:{port}" for port in self.ports(colour))
        return _COLOUR.format(
            route=_ROUTE, name=self._route_name(colour), upstreams=upstreams
        )

    def _route_name(self, colour: Colour) -> str:
        """It changes with the settings, which shows up an outdated site block."""
        made_from = f"{self._folder} {self.ports('blue')} {self.ports('green')}"
        return f"{colour}-{hashlib.sha256(made_from.encode()).hexdigest()[:8]}"


def _loopback_address(host: str) -> str | None:
    """The host as Caddy's `bind` takes it, or None if it is not loopback."""
    if host == "localhost":
        return "127.0.0.1"
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return None
    if not address.is_loopback:
        return None
    if address.version == 6:
        return f"[{address}]"
    return str(address)
