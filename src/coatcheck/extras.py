"""The one way to say that an optional extra is not installed."""

import os
import shlex
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from importlib.util import find_spec

from coatcheck.errors import SetupError


class MissingExtraError(SetupError):
    """A library that comes with an extra cannot be imported."""

    def __init__(self, module: str, extra: str) -> None:
        super().__init__(module, extra)
        self.module = module
        self.extra = extra

    def __str__(self) -> str:
        return (
            f"This needs the `{self.extra}` extra ({self.module} cannot be imported). "
            f"Run: {install_command(self.extra)}"
        )


@contextmanager
def needing(extra: str) -> Iterator[None]:
    """Turn a failed import in the block into a MissingExtraError that names `extra`.

    Where blocks nest, the outermost names the extra, since it is nearest to what the
    user asked for. So put only imports in the block.
    """
    try:
        yield
    except MissingExtraError as error:
        error.extra = extra
        raise
    except ImportError as error:
        module = (error.name or "a library").partition(".")[0]
        if module == "coatcheck":  # no extra mends that
            raise
        raise MissingExtraError(module, extra) from None


def require(extra: str, *modules: str) -> None:
    """Raise MissingExtraError now, unless all of `modules` can be imported."""
    with needing(extra):
        for module in modules:
            import_module(module)


def install_command(extra: str) -> str:
    """A shell command that adds an extra to the installation that is running.

    It names this interpreter, where the installer finds Coatcheck and keeps it. A bare
    `pip` may belong to another environment, and would look for the name in an index.
    """
    installer = [sys.executable, "-m", "pip", "install"]
    if find_spec("pip") is None:  # as in an environment that uv made
        installer = ["uv", "pip", "install", "--python", sys.executable]
    join = subprocess.list2cmdline if os.name == "nt" else shlex.join
    return f'{join(installer)} "coatcheck[{extra}]"'
