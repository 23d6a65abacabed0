"""A deployment on loopback, driven through the command, and steady traffic for it."""

import http.client
import json
import os
import shutil
import subprocess
import sysconfig
import threading
from contextlib import closing, contextmanager

from coatcheck.deploy.proof import Server
from coatcheck.deploy.records import read_state
from coatcheck.deploy.replicas import drain
from tests.support.helpers import COATCHECK, EMAIL, ROOT, free_port, is_listening, wait_for

KEY = "a-client-key-for-these-tests"
HEADERS = {"Content-Type": "application/json", "X-Coatcheck-Key": KEY}
BUILD = "import os, sys, hatchling.build as b; os.chdir(sys.argv[1]); b.build_wheel(sys.argv[2])"
# The real wheel in a fresh environment, which borrows its dependencies from the one that runs the tests.
INSTALL = """
import glob, pathlib, sys, venv, zipfile
release, borrowed = sys.argv[1:]
venv.create(f"{release}/venv", symlinks=True)
[packages] = glob.glob("venv/lib/*/site-packages", root_dir=release)
zipfile.ZipFile(next(pathlib.Path(release).glob("*.whl"))).extractall(pathlib.Path(release, packages))
pathlib.Path(release, packages, "borrowed.pth").write_text(borrowed)
"""


def free_pairs():
    taken = set()
    while True:
        port = free_port()
        if port < 65_000 and not taken & {port, port + 1} and not is_listening(port + 1):
            taken |= {port, port + 1}
            yield port


class Site:
    def __init__(self, root, provider_url):
        self.root, self.source = root, root / "a checkout; $(of it) {port}"
        self.folder, self._provider_url = root / "deploy folder", provider_url
        ports = free_pairs()
        self.port, self.admin_port = next(ports), next(ports)
        self.url = f"http://127.0.0.1:{self.port}"
        self.settings = {
            "url": self.url,
            "source": str(self.source),
            "folder": str(self.folder),
            "blue_port": next(ports),
            "green_port": next(ports),
            "watch_seconds": 0,
            "build": [["{python}", "-c", BUILD, "{source}", "{release}"]],
            "install": [["{python}", "-c", INSTALL, "{release}", sysconfig.get_path("purelib")]],
        }
        shutil.copytree(ROOT / "src", self.source / "src", ignore=shutil.ignore_patterns("__pycache__"))
        for name in ("pyproject.toml", "hatch_build.py", "README.md", "LICENSE", "NOTICE", ".gitignore"):
            shutil.copy(ROOT / name, self.source)
        self.git("init")
        self.git("add", ".")
        self.commit()

    def git(self, *arguments):
        settings = ["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]
        done = subprocess.run(["git", *settings, *arguments], cwd=self.source, capture_output=True, check=True)
        return done.stdout.decode().strip()

    def commit(self):
        self.git("commit", "--allow-empty", "--message", "A release")
        return self.git("rev-parse", "HEAD")

    @contextmanager
    def edited(self, module, line):
        path = self.source / "src/coatcheck" / module
        before = path.read_text(encoding="utf-8")
        path.write_text(f"{before}\n{line}\n", encoding="utf-8")
        try:
            yield
        finally:
            path.write_text(before, encoding="utf-8")

    @contextmanager
    def running(self, *arguments, **settings):
        environment = {name: value for name, value in os.environ.items() if not name.startswith("COATCHECK_")} | {
            "COATCHECK_HOME": str(self.root / "home"),
            "COATCHECK_OPENAI_URL": f"{self._provider_url}/v1",
            "COATCHECK_CLIENT_KEYS": json.dumps({"app": KEY}),
            "COATCHECK_DEPLOY": json.dumps(self.settings | settings),
        }
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        with subprocess.Popen([*COATCHECK, "deploy", *arguments], cwd=self.root, env=environment, **pipes) as process:
            try:
                yield process
            finally:
                process.kill()

    def run(self, *arguments, expect=0, **settings):
        with self.running(*arguments, **settings) as process:
            out, err = process.communicate(timeout=300)
        assert process.returncode == expect, err
        return subprocess.CompletedProcess(arguments, expect, out, err)

    @property
    def state(self):
        return read_state(self.folder)

    def assert_only_live(self, revision):
        state = self.state
        assert (Server(self.url).revision(), state.live.revision) == (revision, revision)
        assert (state.candidate, state.retiring) == (None, None)
        ports = [self.settings[first] + step for first in ("blue_port", "green_port") for step in (0, 1)]
        assert [port for port in ports if is_listening(port)] == state.live.ports
        assert set((self.folder / "releases").iterdir()) == {
            each.folder for each in (state.live, state.previous) if each
        }

    def stop_replicas(self):
        state = self.state
        for release in filter(None, (state.live, state.candidate, state.retiring)):
            drain(release, 0)

    def connection(self):
        return closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=120))

    @contextmanager
    def traffic(self):
        """POSTs on kept-alive connections, by clients that never retry. Every one must succeed."""
        outcomes, over = [], threading.Event()

        def send():
            with self.connection() as connection:
                while not over.wait(0.03):
                    try:
                        connection.request("POST", "/v1/mask", json.dumps({"text": EMAIL}).encode(), HEADERS)
                        response = connection.getresponse()
                        outcomes.append((response.status, EMAIL.encode() in response.read()))
                    except (OSError, http.client.HTTPException) as error:
                        outcomes.append(repr(error))

        clients = [threading.Thread(target=send) for _ in range(2)]
        for client in clients:
            client.start()
        try:
            yield
            sent = len(outcomes)
            wait_for(lambda: len(outcomes) > sent + 4)
        finally:
            over.set()
            for client in clients:
                client.join()
        assert set(outcomes) == {(200, False)}


def await_line(process, start):
    seen = []
    for line in process.stderr:
        if line.startswith(start):
            return
        seen.append(line)
    raise AssertionError("".join(seen))
