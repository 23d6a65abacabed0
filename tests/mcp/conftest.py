import json

import pytest

from coatcheck.serving import in_background
from tests.mcp.parties import ScriptedServer


@pytest.fixture
def received(tmp_path, monkeypatch):
    """Gives what the CRM server's tools were called with."""
    log = tmp_path / "crm.log"
    log.touch()
    monkeypatch.setenv("CRM_LOG", str(log))
    return lambda: [json.loads(line) for line in log.read_text().splitlines()]


@pytest.fixture
def scripted():
    server = ScriptedServer()
    with in_background(server) as origin:
        server.url = f"{origin}/mcp"
        yield server
