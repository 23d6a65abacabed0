"""Compares the record of a deployment with what answers."""

from collections.abc import Iterator

from coatcheck.deploy.caddy import Caddy
from coatcheck.deploy.errors import ReleaseError
from coatcheck.deploy.proof import Server
from coatcheck.deploy.records import Release, read_state
from coatcheck.deploy.replicas import replicas_of
from coatcheck.settings import Settings


def status_lines(settings: Settings) -> Iterator[str]:
    """The previous and the live release, and what each address answers.

    Raises after the last line, unless Caddy and every replica give the live revision.
    """
    state = read_state(settings.deploy.folder)
    if state.previous:
        yield f"previous    {state.previous.revision}"
    if unfinished := state.candidate or state.retiring:
        release = f"{unfinished.revision} ({unfinished.colour})"
        yield f"unfinished  {release}: a deploy is running, or was interrupted"
    if not state.live:
        raise ReleaseError("Nothing has been released here. Run `coatcheck deploy`.")
    yield f"live        {state.live.revision} ({state.live.colour})"
    urls = [settings.deploy.url, *(replica.url for replica in replicas_of(state.live))]
    faults = {url: _fault(url, state.live) for url in urls}
    for url, fault in faults.items():
        line = fault or f"{url} runs it"
        yield f"  {line}"
    Caddy(settings).prove()
    if any(faults.values()):
        raise ReleaseError(
            "What runs is not what was released. Run `coatcheck deploy --recover`."
        )


def _fault(url: str, live: Release) -> str | None:
    try:
        running = Server(url).revision()
    except ReleaseError as error:
        return str(error)
    if running != live.revision:
        return f"{url} runs {running}"
    return None
