"""The order of a release, and the way back from any point in it."""

import shutil
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

from coatcheck.deploy import commands
from coatcheck.deploy.caddy import Caddy
from coatcheck.deploy.errors import ReleaseError
from coatcheck.deploy.proof import Server, client_key
from coatcheck.deploy.records import (
    Colour,
    Release,
    State,
    only_deploy,
    read_state,
    write_state,
)
from coatcheck.deploy.replicas import drain, replicas_of
from coatcheck.errors import NotFoundError, SetupError
from coatcheck.revision import checkout_revision
from coatcheck.settings import Settings

_WATCH_INTERVAL = 1.0
_ARRIVAL_SECONDS = 1.0  # for a request that Caddy routed just before a flip


class Rollout:
    def __init__(self, settings: Settings, say: Callable[[str], None]) -> None:
        self._settings, self._say, self._caddy = settings.deploy, say, Caddy(settings)
        self._folder = settings.deploy.folder.resolve()
        self._key = client_key(
            settings, settings.deploy.client or next(iter(settings.client_keys), None)
        )

    def deploy(self) -> Release:
        with only_deploy(self._folder):
            self._settle()
            with self._trial(release := self._new_release()):
                self._build(release)
                self._go_live(release)
            return release

    def roll_back(self) -> Release:
        """To the release before the live one; after an interrupted deploy, to the live one."""
        with only_deploy(self._folder):
            state = read_state(self._folder)
            self._settle()
            if state.candidate and state.live:
                return state.live
            if not state.previous:
                raise NotFoundError(
                    "There is no earlier release here. Check out the commit that you want, and deploy."
                )
            colour = self._idle_colour()
            release = state.previous.model_copy(
                update={"colour": colour, "ports": self._caddy.ports(colour)}
            )
            with self._trial(release):
                self._go_live(release)
            return release

    def recover(self) -> Release:
        """Undoes an interrupted deploy, and starts the live replicas that have ended."""
        with only_deploy(self._folder):
            self._settle()
            if not (live := read_state(self._folder).live):
                raise NotFoundError(
                    "Nothing has been released here. Run `coatcheck deploy`."
                )
            self._start(live)
            return live

    def _new_release(self) -> Release:
        source, colour = self._settings.source.resolve(), self._idle_colour()
        revision = _revision_of(source)
        return Release(
            revision=revision,
            folder=self._folder / "releases" / f"{revision[:12]}-{uuid4().hex[:8]}",
            source=source,
            colour=colour,
            ports=self._caddy.ports(colour),
            extras=self._settings.extras,
            start=self._settings.start,
            stop=self._settings.stop,
        )

    def _idle_colour(self) -> Colour:
        return "blue" if self._caddy.colour == "green" else "green"

    @contextmanager
    def _trial(self, release: Release) -> Iterator[None]:
        """The release counts as live only if the block ends well. Either way, settling does the rest."""
        self._caddy.prove()
        before = read_state(self._folder)
        write_state(
            self._folder,
            State(live=before.live, previous=before.previous, candidate=release),
        )
        try:
            yield
            write_state(
                self._folder,
                State(live=release, previous=before.live, retiring=before.live),
            )
        finally:
            self._settle()

    def _build(self, release: Release) -> None:
        release.folder.mkdir()
        steps = {
            "build": self._settings.build,
            "push": self._settings.push,
            "install": self._settings.install,
        }
        for step, listed in steps.items():
            if listed:
                self._say(f"Running the {step} of {release.revision}")
            for command in listed:
                log = release.folder / f"{step}.log"
                commands.run(
                    step,
                    commands.filled(command, release),
                    log,
                    self._settings.command_seconds,
                )

    def _go_live(self, release: Release) -> None:
        self._start(release)
        self._caddy.flip(release.colour)
        self._say(
            f"Flipped to {release.colour}; watching for {self._settings.watch_seconds:g} seconds"
        )
        deadline = time.monotonic() + self._settings.watch_seconds
        self._prove_live(release)
        while (left := deadline - time.monotonic()) > 0:
            time.sleep(min(left, _WATCH_INTERVAL))
            self._prove_live(release)

    def _start(self, release: Release) -> None:
        """One at a time: the first makes the key and migrates the database, and a bad build stops there."""
        for replica in replicas_of(release):
            if not replica.running:
                replica.start()
            replica.await_answer(self._settings.start_seconds)
            Server(replica.url, self._key).prove(
                release.revision, self._settings.sample, release.extras
            )
            self._say(f"Verified {release.colour} on port {replica.port}")

    def _prove_live(self, release: Release) -> None:
        self._caddy.prove()
        for replica in replicas_of(release):
            replica.require_running()
            Server(replica.url, self._key).prove(
                release.revision, self._settings.sample
            )
        Server(self._settings.url, self._key).prove(
            release.revision, self._settings.sample
        )

    def _settle(self) -> None:
        """Makes Caddy, the processes and the folders agree with the record. It is safe to cut short and repeat."""
        state = read_state(self._folder)
        self._return_to(state.live)
        if state.candidate:
            self._say(
                f"Rolled back; {state.live.revision if state.live else 'nothing'} is live"
            )
        if leaving := state.candidate or state.retiring:
            self._retire(leaving)
            write_state(self._folder, State(live=state.live, previous=state.previous))
        if state.candidate:
            self._keep_logs(state.candidate)
        kept = {
            release.folder.name for release in (state.live, state.previous) if release
        }
        for folder in (self._folder / "releases").iterdir():
            if folder.name not in kept:
                shutil.rmtree(folder, ignore_errors=True)

    def _return_to(self, live: Release | None) -> None:
        if (
            live
            and self._caddy.colour != live.colour
            and not any(each.running for each in replicas_of(live))
        ):
            try:
                self._start(
                    live
                )  # it ended during the trial, and Caddy must have somewhere to go
            except ReleaseError as error:  # an unproven build must not stay, nor may this block the next deploy
                self._say(f"The live release did not start again. {error}")
        self._caddy.flip(live.colour if live else "blue")

    def _retire(self, release: Release) -> None:
        if any(replica.running for replica in replicas_of(release)):
            self._say(f"Draining {release.colour}")
            time.sleep(_ARRIVAL_SECONDS)
            for port in drain(release, self._settings.drain_seconds):
                self._say(
                    f"Killed the replica on port {port}, which was still busy after deploy.drain_seconds"
                )

    def _keep_logs(self, failed: Release) -> None:
        shutil.rmtree(kept := self._folder / "failed", ignore_errors=True)
        kept.mkdir(mode=0o700)
        for log in failed.folder.glob("*.log"):
            shutil.copy(log, kept)
        self._say(f"The logs of {failed.revision} are in {kept}")


def _revision_of(source: Path) -> str:
    if not (source / ".git").exists() or not (source / "src" / "coatcheck").is_dir():
        raise SetupError(
            f"{source} is not a git checkout of Coatcheck. Set deploy.source to one."
        )
    try:
        return checkout_revision(source)
    except (OSError, subprocess.CalledProcessError):
        raise SetupError(
            f"git cannot read {source}. See what `git log -1` says there."
        ) from None
