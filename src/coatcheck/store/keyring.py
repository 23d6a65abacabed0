"""The master key, which stands outside the database, and the lasting keys that it wraps."""

import os
import tempfile
from pathlib import Path
from typing import NamedTuple

from sqlalchemy import Connection, select

from coatcheck.errors import SetupError
from coatcheck.settings import Settings
from coatcheck.store.keys import Key
from coatcheck.store.tables import keyring

VARIABLE = "COATCHECK_MASTER_KEY"


class Keyring(NamedTuple):
    master: Key
    tokens: Key  # derives request tokens, so they outlive restarts and a change of master key
    lookup: Key  # hashes names and values, so that rows can be found without being readable


def open_keyring(connection: Connection, settings: Settings) -> Keyring:
    """Call this under the write lock: a first use makes the keys."""
    wrapped = {row.name: row.wrapped for row in connection.execute(select(keyring))}
    path = settings.home / "master.key"
    source = VARIABLE if settings.master_key is not None else str(path)
    if settings.master_key is not None:
        master = Key.from_text(settings.master_key.get_secret_value(), source)
    elif path.exists():
        master = Key.from_text(path.read_text(encoding="utf-8-sig", errors="replace"), source)
    elif wrapped:
        raise SetupError(
            f"The data in {settings.home} is encrypted and its master key is missing. Put {path} back, "
            f"or set {VARIABLE}."
        )
    else:
        master = _create(path)

    if not wrapped:
        wrapped = {name: master.wrap(Key.generate(), name) for name in ("tokens", "lookup")}
        connection.execute(keyring.insert(), [{"name": name, "wrapped": key} for name, key in wrapped.items()])
    if not master.made(wrapped["tokens"]):
        raise SetupError(
            f"The master key in {source} is the wrong one for the data in {settings.home}. "
            "Supply the key it was written with."
        )
    return Keyring(master, master.unwrap(wrapped["tokens"], "tokens"), master.unwrap(wrapped["lookup"], "lookup"))


def _create(path: Path) -> Key:
    """The file appears whole or not at all, readable by its owner alone."""
    key = Key.generate()
    with tempfile.NamedTemporaryFile("w", dir=path.parent, delete=False) as file:
        file.write(key.to_text() + "\n")
        file.flush()
        os.fsync(file.fileno())
    Path(file.name).replace(path)
    return key
