"""Libraries that come with an extra."""

from collections.abc import Iterator
from contextlib import contextmanager

from coatcheck.errors import SetupError


@contextmanager
def needing(extra: str) -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        raise SetupError(
            f"{error.name} is not installed. Run: pip install 'coatcheck[{extra}]'"
        ) from None
