"""Replaces the master key while everything keeps running. Run again, it carries on where it stopped."""

from sqlalchemy import func, select

from coatcheck.errors import SetupError
from coatcheck.gate import LOCAL_CALLER, Gate
from coatcheck.store import VARIABLE, Event, Key, MasterKeys, audit, keyring
from coatcheck.vault import scopes

BATCH = 500


def rotate(gate: Gate) -> int:
    """Gives the number of scope keys wrapped anew."""
    database = gate.database
    with database.write() as connection:
        master = MasterKeys(gate.settings)
        if len(master.known) == 1:
            if master.in_environment:
                raise SetupError(
                    f"Set {VARIABLE} to NEW,OLD for every process, then run this again. "
                    "`openssl rand -base64 32` makes a key."
                )
            master.save([Key.generate(), *master.known])
        new = master.known[0]
        for row in connection.execute(
            select(keyring)
        ).all():  # from here on, every process wraps under the new key
            connection.execute(
                keyring.update()
                .where(keyring.c.name == row.name)
                .values(
                    wrapped=new.wrap(master.unwrap(row.wrapped, row.name), row.name)
                )
            )
    count, after = 0, ""
    is_old = func.substr(scopes.c.wrapped_key, 1, len(new.header)) != new.header
    while True:
        with database.write() as connection:
            rows = connection.execute(
                select(scopes)
                .where(scopes.c.id > after, is_old)
                .order_by(scopes.c.id)
                .limit(BATCH)
            ).all()
            for row in rows:
                connection.execute(
                    scopes.update().where(scopes.c.id == row.id),
                    {
                        "wrapped_key": new.wrap(
                            master.unwrap(row.wrapped_key, row.id), row.id
                        )
                    },
                )
        if not rows:
            break
        count, after = count + len(rows), rows[-1].id
    with database.write() as connection:
        is_still_newest = MasterKeys(gate.settings).known[0] == new
        if (
            not master.in_environment
            and is_still_newest
            and not connection.execute(
                select(scopes.c.id).where(is_old).limit(1)
            ).first()
        ):
            master.save([new])
        audit.record(
            database, [Event(LOCAL_CALLER, "rotate keys", target=f"{count} scopes")]
        )
    database.empty_log()
    return count
