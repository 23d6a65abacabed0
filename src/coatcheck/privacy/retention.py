"""The housekeeping that servers do every hour, and `purge` on demand."""

from collections import Counter

from coatcheck.gate import Gate
from coatcheck.privacy.erasure import finish_pending, mend_indexes


def keep_house(gate: Gate) -> Counter[str]:
    """How many rows of each store had expired."""
    finish_pending(gate)
    with gate.database.write() as connection:
        purged = gate.database.purge()
        mend_indexes(gate, connection, [])
    gate.database.empty_log()
    return purged
