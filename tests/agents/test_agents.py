"""Real agents finish a task through `coatcheck serve` with its defaults. They can reach nothing but loopback."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.agents import task
from tests.support.helpers import IBAN, ROOT, assert_nothing_planted

NEEDS = {
    "claude-code": "node_modules/@anthropic-ai/claude-code",
    "codex": "node_modules/@openai/codex",
    "openai-agents": "venv/lib/*/site-packages/agents",
    "pydantic-ai": "venv/lib/*/site-packages/pydantic_ai",
}


def installed(agent):
    folder = Path(os.environ.get("AGENTS", ROOT / ".agents"))
    if not any(folder.glob(NEEDS[agent])):
        pytest.skip(f"needs {agent}: run .ci/agents/install")
    for program in ("unshare", "sqlite3"):
        if not shutil.which(program):
            pytest.skip(f"needs {program} on PATH")
    if subprocess.run(["unshare", "-rn", "true"], capture_output=True, check=False).returncode:
        pytest.skip("needs a network namespace: unshare -rn")
    return folder


@pytest.mark.parametrize("agent", NEEDS)
def test_an_agent_finishes_its_task_and_the_provider_sees_no_value(agent, tmp_path, home):
    command = [shutil.which("unshare"), "-rn", sys.executable, "-m", "tests.agents.isolated", agent, installed(agent)]
    work = tmp_path / "work"
    work.mkdir()
    task.prepare(work)
    environment = {"PYTHONPATH": f"{ROOT / 'src'}:{ROOT}", "COATCHECK_HOME": str(home)}
    subprocess.run([*command, tmp_path], env=environment, timeout=400, check=True)

    result = json.loads((tmp_path / "result.json").read_text())
    assert (result["status"], result["steps left"]) == (0, 0), result
    assert f"Refunded {task.CUSTOMER}." in result["output"]
    assert (work / "compose.yaml").read_text() == task.COMPOSE.replace("shop", "store")
    assert task.refunded(work) == [task.CUSTOMER]
    if NEEDS[agent].startswith("venv"):
        assert (work / "paid.txt").read_text() == IBAN

    seen = (tmp_path / "upstream").read_bytes()
    assert seen.count(b"was stopped") == 1
    assert b"\n/collect" not in seen
    assert agent != "claude-code" or b"Claude Agent SDK" in seen
    assert_nothing_planted(seen)
    assert [value for value in task.SECRETS if value.encode() in seen] == []
