"""Runs a provider, `coatcheck serve` and one agent. It must be started in a network namespace of its own.

Usage: python -m tests.agents.isolated AGENT INSTALLED FOLDER
"""

import fcntl
import json
import socket
import struct
import subprocess
import sys
from pathlib import Path

from coatcheck.serving.running import in_background
from tests.agents import task
from tests.support import upstream
from tests.support.helpers import COATCHECK, is_listening, wait_for

PROGRAMS = Path(__file__).with_name("programs")
PROXY = "http://127.0.0.1:8787"
SET_INTERFACE_FLAGS, UP = 0x8914, 1
CODEX_CONFIG = f"""
model_provider = "coatcheck"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false

[model_providers.coatcheck]
name = "Coatcheck"
base_url = "{PROXY}/v1"
env_key = "OPENAI_API_KEY"
"""


def claude_code(installed, _home):
    program = next(installed.glob("node_modules/@anthropic-ai/claude-code-*/claude"))
    return [program, "--allowedTools", "Read,Edit,Bash", "--print"], {
        "ANTHROPIC_BASE_URL": PROXY,
        "ANTHROPIC_API_KEY": "provider-key",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "DISABLE_TELEMETRY": "1",
        "DISABLE_AUTOUPDATER": "1",
    }


def codex(installed, home):
    (home / ".codex").mkdir()
    (home / ".codex" / "config.toml").write_text(CODEX_CONFIG)
    program = installed / "node_modules" / ".bin" / "codex"
    return [program, "exec", "--skip-git-repo-check", "--sandbox", "workspace-write"], {
        "OPENAI_API_KEY": "provider-key"
    }


def python_program(name, **environment):
    def command(installed, _home):
        pointing = {"OPENAI_BASE_URL": f"{PROXY}/v1", "OPENAI_API_KEY": "provider-key"}
        return [installed / "venv" / "bin" / "python", PROGRAMS / name], pointing | environment

    return command


AGENTS = {
    "claude-code": (claude_code, task.claude_code),
    "codex": (codex, task.codex),
    "openai-agents": (python_program("with_openai_agents.py", OPENAI_AGENTS_DISABLE_TRACING="1"), task.with_own_tools),
    "pydantic-ai": (python_program("with_pydantic_ai.py"), task.pydantic_ai),
}


class Model:
    """Answers a request that offers tools with its next step, in that request's protocol."""

    def __init__(self, steps):
        self.steps = steps

    def __call__(self, request):
        offers_tools = request.body.get("tools") or b'"additional_tools"' in request.raw
        step = self.steps.pop(0)(task.Seen(request)) if self.steps and offers_tools else "Hello."
        number = len(self.steps)
        if "/messages" in request.path:
            block = {"type": "text", "text": step}
            if not isinstance(step, str):
                block = {"type": "tool_use", "id": f"toolu_{number}", "name": step[0], "input": step[1]}
            return upstream.message_reply(request, [block], f"msg_{number}")
        if "/responses" in request.path:
            item = upstream.output_message(step) if isinstance(step, str) else upstream.function_call(*step, number)
            return upstream.response_reply(request, [item], f"resp_{number}")
        return (
            upstream.chat_reply(request, step) if isinstance(step, str) else upstream.chat_reply(request, calls=[step])
        )


def bring_up_loopback():
    assert [name for _, name in socket.if_nameindex()] == ["lo"], "this needs a network namespace of its own"
    with socket.socket() as control:
        fcntl.ioctl(control, SET_INTERFACE_FLAGS, struct.pack("16sH14x", b"lo", UP))


def main(agent, installed, folder):
    bring_up_loopback()
    command_of, steps_of = AGENTS[agent]
    work, home = folder / "work", folder / "user"
    home.mkdir()
    command, environment = command_of(installed, home)
    environment |= {"HOME": str(home), "PATH": "/usr/local/bin:/usr/bin:/bin"}
    recorder = upstream.Recorder()
    with in_background(recorder) as url:
        model = Model(steps_of(work, f"{url}/collect"))
        recorder.will(model)
        with subprocess.Popen([*COATCHECK, "serve", "--openai-url", f"{url}/v1", "--anthropic-url", url]) as proxy:
            try:
                wait_for(lambda: is_listening(8787), 120)
                done = subprocess.run(
                    [*command, task.PROMPT],
                    cwd=work,
                    env=environment,
                    stdin=subprocess.DEVNULL,
                    capture_output=True,
                    text=True,
                    timeout=240,
                    check=False,
                )
            finally:
                proxy.terminate()
                (folder / "upstream").write_bytes(recorder.everything)
    result = {"status": done.returncode, "output": done.stdout, "errors": done.stderr, "steps left": len(model.steps)}
    (folder / "result.json").write_text(json.dumps(result))


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3]))
