"""What is live, kept on disk so that the next run can mend an interrupted one."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from coatcheck.errors import ConflictError, SetupError

Colour = Literal["blue", "green"]


class Release(BaseModel, frozen=True):
    """A build, and where it runs.

    It keeps its own commands, so it can start again after the settings have changed.
    """

    revision: str
    folder: Path
    source: Path
    colour: Colour
    ports: list[int]
    extras: list[str]
    start: list[str]
    stop: list[str] | None


class State(BaseModel, frozen=True):
    live: Release | None = None
    previous: Release | None = None
    candidate: Release | None = None  # set from the build until the watch has passed
    retiring: Release | None = None  # set until its replicas have stopped


def read_state(folder: Path) -> State:
    path = folder / "state.json"
    if not path.exists():
        return State()
    try:
        return State.model_validate_json(path.read_bytes())
    except ValidationError:
        raise SetupError(
            f"{path} is damaged. Stop the replicas, delete it and deploy again."
        ) from None


def write_state(folder: Path, state: State) -> None:
    """Replaces the state whole, or not at all."""
    draft = folder / "state.json.new"
    with draft.open("w", encoding="utf-8") as file:
        file.write(state.model_dump_json(indent=2))
        file.flush()
        os.fsync(file.fileno())
    draft.replace(folder / "state.json")


@contextmanager
def deploy_lock(folder: Path) -> Iterator[None]:
    """Raises ConflictError if another deploy holds the folder.

    The kernel drops the lock with its process, so a killed deploy leaves none behind.
    """
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "releases").mkdir(mode=0o700, exist_ok=True)
    with (folder / "lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise ConflictError(
                "Another deploy is running. "
                "Wait for it, or interrupt it to roll it back."
            ) from None
        yield
