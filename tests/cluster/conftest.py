import os
import secrets
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import pytest

from tests.support.helpers import free_port


class Head(NamedTuple):
    address: str
    folder: Path


@pytest.fixture(scope="module")
def head():
    """Its workers have another home than the driver, and settings that would show if they were read."""
    with tempfile.TemporaryDirectory(prefix="ray") as name, pytest.MonkeyPatch.context() as patch:  # short, for sockets
        patch.setenv("RAY_USAGE_STATS_ENABLED", "0")
        patch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")  # or Ray swaps loopback for the machine's address
        patch.setenv("RAY_AUTH_MODE", "token")
        patch.setenv("RAY_AUTH_TOKEN", secrets.token_hex())
        patch.setenv("RAY_TMPDIR", name)
        theirs = {"HOME": name, "COATCHECK_HOME": f"{name}/home", "COATCHECK_POLICY__LABELS": '{"EMAIL": "allow"}'}
        port = free_port()
        with subprocess.Popen(
            [sys.executable, Path(__file__).with_name("head.py"), str(port), name],
            env=os.environ | theirs,
            cwd=name,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        ) as process:
            assert b"ready\n" in process.stdout
            yield Head(f"127.0.0.1:{port}", Path(name))
