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
    """It keeps its own commands, so that it can be started again after the settings have changed."""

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
    try:
        return (
            State.model_validate_json(path.read_bytes()) if path.exists() else State()
        )
    except ValidationError:
        raise SetupError(
            f"{path} is damaged. Stop the replicas, delete it and deploy again."
        ) from None


def write_state(folder: Path, state: State) -> None:
    draft = folder / "state.json.new"
    with draft.open("w", encoding="utf-8") as file:
        file.write(state.model_dump_json(indent=2))
        file.flush()
        os.fsync(file.fileno())
    draft.replace(folder / "state.json")


@contextmanager
def only_deploy(folder: Path) -> Iterator[None]:
    """The kernel drops the lock with its process, so a killed deploy leaves none behind."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "releases").mkdir(mode=0o700, exist_ok=True)
    with (folder / "lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise ConflictError(
                "Another deploy is running. Wait for it, or interrupt it to roll it back."
            ) from None
        yield
