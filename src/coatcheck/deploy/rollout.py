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
    deploy_lock,
    read_state,
    write_state,
)
from coatcheck.deploy.replicas import drain, is_running, replicas_of
from coatcheck.errors import NotFoundError, SetupError
from coatcheck.revision import checkout_revision
from coatcheck.settings import Settings

_WATCH_INTERVAL = 1.0
_ARRIVAL_SECONDS = 1.0  # for a request that Caddy routed just before a flip


class Rollout:
    """Moves traffic between releases. Each action returns the one that is then live."""

    def __init__(self, settings: Settings, say: Callable[[str], None]) -> None:
        self._settings = settings.deploy
        self._say = say
        self._caddy = Caddy(settings)
        self._folder = settings.deploy.folder.resolve()
        first_client = next(iter(settings.client_keys), None)
        self._key = client_key(settings, settings.deploy.client or first_client)

    def deploy(self) -> Release:
        """Builds the checkout and makes it live. Any failure rolls back."""
        with deploy_lock(self._folder):
            self._reconcile()
            release = self._new_release()
            with self._trial(release):
                self._build(release)
                self._go_live(release)
            return release

    def roll_back(self) -> Release:
        """Goes to the previous release, or undoes an interrupted deploy."""
        with deploy_lock(self._folder):
            state = read_state(self._folder)
            self._reconcile()
            if state.candidate and state.live:
                return state.live
            if not state.previous:
                raise NotFoundError(
                    "There is no earlier release here. "
                    "Check out the commit that you want, and deploy."
                )
            colour = self._idle_colour()
            placement = {"colour": colour, "ports": self._caddy.ports(colour)}
            release = state.previous.model_copy(update=placement)
            with self._trial(release):
                self._go_live(release)
            return release

    def recover(self) -> Release:
        """Undoes an interrupted deploy, and starts live replicas that have ended."""
        with deploy_lock(self._folder):
            self._reconcile()
            live = read_state(self._folder).live
            if not live:
                raise NotFoundError(
                    "Nothing has been released here. Run `coatcheck deploy`."
                )
            self._start(live)
            return live

    def _new_release(self) -> Release:
        source = self._settings.source.resolve()
        revision = _revision_of(source)
        colour = self._idle_colour()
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
        if self._caddy.colour == "green":
            return "blue"
        return "green"

    @contextmanager
    def _trial(self, release: Release) -> Iterator[None]:
        """Records the release as live only if the block ends well, then reconciles."""
        self._caddy.prove()
        before = read_state(self._folder)
        on_trial = State(live=before.live, previous=before.previous, candidate=release)
        passed = State(live=release, previous=before.live, retiring=before.live)
        write_state(self._folder, on_trial)
        try:
            yield
            write_state(self._folder, passed)
        finally:
            self._reconcile()

    def _build(self, release: Release) -> None:
        release.folder.mkdir()
        self._run_step("build", self._settings.build, release)
        self._run_step("push", self._settings.push, release)
        self._run_step("install", self._settings.install, release)

    def _run_step(self, step: str, listed: list[list[str]], release: Release) -> None:
        if listed:
            self._say(f"Running the {step} of {release.revision}")
        log = release.folder / f"{step}.log"
        for command in listed:
            arguments = commands.filled(command, release)
            commands.run(step, arguments, log, self._settings.command_seconds)

    def _go_live(self, release: Release) -> None:
        self._start(release)
        self._caddy.flip(release.colour)
        seconds = self._settings.watch_seconds
        self._say(f"Flipped to {release.colour}; watching for {seconds:g} seconds")
        deadline = time.monotonic() + seconds
        self._prove_live(release)
        while (seconds_left := deadline - time.monotonic()) > 0:
            time.sleep(min(seconds_left, _WATCH_INTERVAL))
            self._prove_live(release)

    def _start(self, release: Release) -> None:
        """Starts and proves one replica at a time.

        The first makes the key and migrates the database, and a bad build stops there.
        """
        for replica in replicas_of(release):
            if not replica.running:
                replica.start(self._settings.drain_seconds)
            replica.await_answer(self._settings.start_seconds)
            server = Server(replica.url, self._key)
            server.prove(release.revision, self._settings.sample, release.extras)
            self._say(f"Verified {release.colour} on port {replica.port}")

    def _prove_live(self, release: Release) -> None:
        sample = self._settings.sample
        self._caddy.prove()
        for replica in replicas_of(release):
            replica.require_running()
            Server(replica.url, self._key).prove(release.revision, sample)
        Server(self._settings.url, self._key).prove(release.revision, sample)

    def _reconcile(self) -> None:
        """Makes Caddy, the processes and the folders agree with the recorded state.

        It is safe to cut short and repeat.
        """
        state = read_state(self._folder)
        self._route_to(state.live)
        if state.candidate:
            live = state.live.revision if state.live else "nothing"
            self._say(f"Rolled back; {live} is live")
        if leaving := state.candidate or state.retiring:
            self._retire(leaving)
            write_state(self._folder, State(live=state.live, previous=state.previous))
        if state.candidate:
            self._keep_logs(state.candidate)
        self._delete_old_releases(state)

    def _route_to(self, live: Release | None) -> None:
        if live is None:
            self._caddy.flip("blue")
            return
        if self._caddy.colour != live.colour and not is_running(live):
            # It ended during the trial, and Caddy must have somewhere to go.
            try:
                self._start(live)
            except ReleaseError as error:
                # An unproven build must not stay, nor may this block the next deploy.
                self._say(f"The live release did not start again. {error}")
        self._caddy.flip(live.colour)

    def _retire(self, release: Release) -> None:
        if not is_running(release):
            return
        self._say(f"Draining {release.colour}")
        time.sleep(_ARRIVAL_SECONDS)
        for port in drain(release, self._settings.drain_seconds):
            self._say(
                f"Killed the replica on port {port}, "
                "which was still busy after deploy.drain_seconds"
            )

    def _keep_logs(self, failed: Release) -> None:
        folder = self._folder / "failed"
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(mode=0o700)
        for log in failed.folder.glob("*.log"):
            shutil.copy(log, folder)
        self._say(f"The logs of {failed.revision} are in {folder}")

    def _delete_old_releases(self, state: State) -> None:
        kept = {each.folder.name for each in (state.live, state.previous) if each}
        for folder in (self._folder / "releases").iterdir():
            if folder.name not in kept:
                shutil.rmtree(folder, ignore_errors=True)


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
