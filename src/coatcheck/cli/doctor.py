"""`coatcheck doctor`: tries each thing that the settings name."""

import asyncio
import os
from collections.abc import Callable, Iterator
from functools import cache, partial

import aiohttp

from coatcheck.errors import CoatcheckError, SetupError, UpstreamError
from coatcheck.extras import needing
from coatcheck.gate import Gate, Masked
from coatcheck.settings import Settings
from coatcheck.settings.desk import SourceSettings
from coatcheck.store import VARIABLE, MasterKeys, audit

_NOBODY = "nobody@example.com"
_SECONDS = 10
Check = tuple[str, Callable[[], str | None]]


def _master_key(settings: Settings) -> str:
    keys = MasterKeys(settings)
    if not keys.known:
        return "none yet; new data gets one"
    if len(keys.known) > 1:
        raise SetupError(
            "A rotation is not finished. Run `coatcheck keys rotate`, and follow what it says."
        )
    if (
        not keys.in_environment
        and os.name == "posix"
        and keys.path.stat().st_mode & 0o077
    ):
        raise SetupError(f"Other users can read it. Run: chmod 600 {keys.path}")
    return f"in {VARIABLE if keys.in_environment else keys.path}"


def _database(gate: Gate) -> str:
    try:
        database = gate.database
    except SetupError as error:
        if "cannot be used" not in str(error):
            raise
        remedy = (
            "Check database_url, and that the server runs."
            if gate.settings.database_url
            else "Restore a backup."
        )
        raise SetupError(f"{error} {remedy}") from None
    return f"{database.backend.place}; the key opens it, and its {audit.verify(database)} audit events verify"


def _detector(gate: Gate) -> str:
    gate.scan(f"Write to Noor de Wit at {_NOBODY}.")
    return f"the tagger, the policy and {len(gate.settings.recognizers)} recognizers of your own load"


async def _upstream(url: str, setting: str) -> str:
    """The client brings the provider's key, so a refusal shows that the provider is there."""
    try:
        async with (
            aiohttp.ClientSession(
                trust_env=True, timeout=aiohttp.ClientTimeout(_SECONDS)
            ) as session,
            session.get(url, allow_redirects=False) as response,
        ):
            status = response.status
    except (aiohttp.ClientError, TimeoutError) as error:
        raise UpstreamError(
            f"It cannot be reached ({type(error).__name__}). Start it, or mend {setting}."
        ) from None
    if status not in (200, 400, 401, 403, 429):
        raise UpstreamError(
            f"Listing its models gave HTTP {status}. {setting} must be that SDK's base_url."
        )
    return "it answers"


def _embedder(settings: Settings) -> str:
    with needing("knowledge"):
        from coatcheck.knowledge import configured_embedder

    embedder = configured_embedder(settings)
    assert embedder is not None
    return f"{len(embedder.embed([Masked('A coat.')])[0])} dimensions"


def _source(settings: SourceSettings) -> None:
    from coatcheck.desk import declared

    try:
        declared(settings, _NOBODY).look_up()
    except (
        Exception
    ) as error:  # any driver's; its message may quote a URL with a password
        cause = (
            str(error)
            if isinstance(error, CoatcheckError)
            else f"{type(error).__name__}."
        )
        keys = {
            "http": "url and headers",
            "sql": "url and query",
            "csv": "path, column and encoding",
        }[settings.kind]
        raise UpstreamError(f"{cause[:300]} Check this source's {keys}.") from None


def _desk_checks(gate: Gate) -> Iterator[Check]:
    settings = gate.settings.desk
    with needing("desk"):
        from coatcheck.desk import Desk, run_checks

    problems = cache(lambda: dict(run_checks(Desk(gate))))

    def outcome(check: str) -> None:
        if problem := problems()[check]:
            raise SetupError(problem)

    if settings.mailbox and settings.mailbox.imap:
        yield "reading mail", partial(outcome, "Reading mail")
    if settings.mailbox and settings.mailbox.smtp:
        yield "sending mail", partial(outcome, "Sending mail")
    if settings.model:
        yield "the desk's model", partial(outcome, "The model")
    for source in settings.sources:
        yield f"source {source.name}", partial(_source, source)


def _checks(gate: Gate) -> Iterator[Check]:
    settings = gate.settings
    yield "master key", partial(_master_key, settings)
    yield "database", partial(_database, gate)
    yield "detector", partial(_detector, gate)
    for setting, path in (("openai_url", "/models"), ("anthropic_url", "/v1/models")):
        if (
            setting in settings.model_fields_set
        ):  # a provider that the user never named is not called
            url = getattr(settings, setting).rstrip("/") + path
            yield (
                setting,
                partial(lambda *given: asyncio.run(_upstream(*given)), url, setting),
            )
    if settings.knowledge.embedding_model:
        yield "embedding model", partial(_embedder, settings)
    if settings.desk.mailbox or settings.desk.model or settings.desk.sources:
        yield from _desk_checks(gate)


def examine() -> None:
    failed = []
    for name, check in _checks(Gate()):
        try:
            print(f"ok      {name}: {check() or 'it answers'}", flush=True)
        except (CoatcheckError, OSError) as error:
            print(f"FAILED  {name}: {error}", flush=True)
            failed.append(name)
    if failed:
        raise SetupError(f"Mend {', '.join(failed)}.")
