"""Keeps chunks between the two passes over an input."""

import pickle
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from coatcheck.bulk.chunks import Chunk
from coatcheck.store import Key

_BYTES_IN_MEMORY = 16 << 20


@contextmanager
def spooled(chunks: Iterable[Chunk]) -> Iterator[Iterator[Chunk]]:
    """Takes all the chunks first, and then gives them again.

    What does not fit in memory goes to a nameless temporary file, under a key that
    only this process has.
    """
    key = Key.generate()
    sizes = []
    with tempfile.SpooledTemporaryFile(_BYTES_IN_MEMORY) as file:
        for chunk in chunks:
            sealed = key.seal(pickle.dumps(chunk), "chunk")
            try:
                sizes.append(file.write(sealed))
            except OSError as error:
                error.filename = tempfile.gettempdir()
                raise
        file.seek(0)
        yield (pickle.loads(key.unseal(file.read(size), "chunk")) for size in sizes)
