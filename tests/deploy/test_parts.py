"""The proof, the commands and the guards, without Caddy."""

import re
import socket
import subprocess
import tomllib

import pytest

from coatcheck import Settings, http_client
from coatcheck.deploy import commands
from coatcheck.deploy.caddy import Caddy
from coatcheck.deploy.errors import ReleaseError
from coatcheck.deploy.proof import Server
from coatcheck.deploy.records import Release
from coatcheck.deploy.replicas import Replica, drain
from coatcheck.deploy.rollout import Rollout
from coatcheck.errors import InputError, NotFoundError, SetupError
from coatcheck.proxy.app import create_app
from coatcheck.revision import checkout_revision, revision
from coatcheck.serving.running import in_background
from coatcheck.settings.deploy import DeploySettings
from tests.support.helpers import EMAIL, ROOT, free_port, gate_with, run, wait_for
from tests.support.http import answer, hang_up, scripted

KEY = "a-client-key-for-these-tests"


def release_in(folder, **changes):
    fields = {"revision": "abc", "colour": "green", "ports": [free_port()], "extras": [], "start": [], "stop": None}
    return Release(**{"folder": folder, "source": folder, **fields, **changes})


def test_verify_sends_a_key_only_when_told_which(monkeypatch):
    monkeypatch.setenv("COATCHECK_CLIENT_KEYS__APP", KEY)
    with in_background(create_app()) as url:
        assert "--client" in run("verify", url, "--revision", revision(), expect=1)
        assert "desk can be used" in run("verify", url, "--revision", revision(), "--client", "app", "--extra", "desk")
        with pytest.raises(ReleaseError, match="client key"):
            Server(url).ask("/v1/extras", "faults", {"extras": []})
        with pytest.raises(ReleaseError, match="no extra of that name"):
            Server(url, KEY).prove(revision(), EMAIL, ["dsek"])


@pytest.mark.parametrize(("action", "fault"), [("allow", "readable"), ("redact", "not restore"), ("block", "422")])
def test_a_healthy_server_that_does_not_mask_and_restore_fails(action, fault):
    app = create_app(gate_with(policy={"labels": {"EMAIL": action}}))
    with in_background(app) as url, pytest.raises(ReleaseError, match=fault):
        Server(url).prove(revision(), DeploySettings().sample)


def test_another_kind_of_server_fails(upstream):
    upstream.will({"status": "ok"})
    with pytest.raises(ReleaseError, match="not Coatcheck's reply"):
        Server(upstream.url).prove("abc", EMAIL)


@pytest.mark.parametrize("fault", [answer(307, headers={"location": "/elsewhere"}), answer(503), hang_up])
def test_a_proof_is_one_request_to_one_address(fault, monkeypatch):
    with scripted(fault, answer(body=b'{"text": ""}')) as server, scripted(answer()) as proxy:
        monkeypatch.setattr(http_client, "proxy_for", lambda url: proxy.url)
        with pytest.raises(ReleaseError):
            Server(server.url + "/gate/", KEY).ask("/v1/mask", "text", {})
    assert ([each.path for each in server.received], proxy.received) == (["/gate/v1/mask"], [])


def test_an_endless_reply_fails_the_proof():
    with scripted(answer(body=bytes(2 << 20))) as server, pytest.raises(ReleaseError, match="is over"):
        Server(server.url).revision()


@pytest.mark.parametrize(
    "url",
    ["", "127.0.0.1:8787", "ftp://127.0.0.1", "http://127.0.0.1:x", "http://a:b@127.0.0.1", "http://:b@127.0.0.1"],
)
def test_a_bad_url_is_refused(url):
    with pytest.raises(InputError):
        Server(url)


def test_each_uncommitted_change_has_its_own_revision(tmp_path):
    (tmp_path / "src").mkdir()
    (tmp_path / "src/a.py").write_text("1")
    for command in ("init", "add .", "-c user.name=T -c user.email=t@example.com -c commit.gpgsign=false commit -m a"):
        subprocess.run(["git", *command.split()], check=True, capture_output=True)
    seen = [checkout_revision(tmp_path)]
    (tmp_path / "coatcheck.toml").touch()
    assert checkout_revision(tmp_path) == seen[0]
    for name, text in (("a.py", "2"), ("a.py", "3"), ("new.py", "1"), ("new.py", "2")):
        (tmp_path / "src" / name).write_text(text)
        seen.append(checkout_revision(tmp_path))
    assert (len(set(seen)), {each.partition("-dirty-")[0] for each in seen}) == (5, {seen[0]})


def test_values_are_filled_in_once_and_other_braces_stay(tmp_path):
    (wheel := tmp_path / "coatcheck-1-py3-none-any.whl").touch()
    release = release_in(tmp_path, revision="a b; {port}", extras=["desk", "postgres"])
    filled = commands.filled(["x:{revision}", "{{.Id}}", "{package}"], release)
    assert filled == ["x:a b; {port}", "{{.Id}}", f"{wheel}[desk,postgres]"]


@pytest.mark.parametrize(
    ("command", "seconds", "fault"),
    [
        (["{python}", "-c", "raise SystemExit('no such image')"], 60, "status 1.*\n.*no such image"),
        (["{python}", "-c", "import signal; signal.pause()"], 0.01, "command_seconds"),
        (["{release}/absent"], 60, "Mend deploy.push"),
    ],
)
def test_a_failed_command_is_explained(tmp_path, command, seconds, fault):
    with pytest.raises(ReleaseError, match=fault):
        commands.run("push", commands.filled(command, release_in(tmp_path)), tmp_path / "log", seconds)


def test_a_replica_that_will_not_drain_is_stopped(tmp_path):
    deaf = "import signal; signal.signal(15, signal.SIG_IGN); print('ready', flush=True); signal.pause()"
    release = release_in(tmp_path, start=["{python}", "-c", deaf], stop=["touch", "{release}/stopped-{port}"])
    (replica := Replica(release, release.ports[0])).start(0)
    wait_for(replica.log.read_text)
    assert drain(release, 0) == release.ports
    assert (replica.running, (tmp_path / f"stopped-{replica.port}").exists()) == (False, True)


def test_a_replica_does_not_end_its_streams_before_the_drain_does(tmp_path, monkeypatch):
    monkeypatch.setenv("COATCHECK_SHUTDOWN_SECONDS", "1")
    show = "import os; print(os.environ['COATCHECK_SHUTDOWN_SECONDS'])"
    replica = Replica(release_in(tmp_path, start=["{python}", "-c", show]), free_port())
    replica.start(600)
    wait_for(lambda: not replica.running)
    assert float(replica.log.read_text()) == 605


def test_a_port_that_another_process_holds_is_refused(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as holder, pytest.raises(ReleaseError, match="green_port"):
        Replica(release_in(tmp_path), holder.getsockname()[1]).start(0)


@pytest.mark.parametrize(
    ("deploy", "fault"),
    [
        ({"url": "https://gate.example.com"}, "client_keys"),
        ({"folder": 'a"b'}, "deploy.folder"),
        ({"blue_port": 9000, "green_port": 9001}, "apart"),
        ({"start": "coatcheck serve"}, "deploy.start"),
    ],
)
def test_unsafe_settings_are_refused(deploy, fault):
    with pytest.raises(SetupError, match=fault):
        Caddy(Settings(deploy=deploy))


def test_with_no_checkout_and_no_earlier_release_the_remedy_is_given(tmp_path):
    rollout = Rollout(Settings(deploy={"folder": tmp_path, "url": f"http://127.0.0.1:{free_port()}"}), print)
    with pytest.raises(SetupError, match=r"deploy\.source"):
        rollout.deploy()
    with pytest.raises(NotFoundError, match="no earlier release"):
        rollout.roll_back()


def test_the_page_names_every_setting_and_its_samples_are_accepted():
    page = (ROOT / "docs/deploy.md").read_text(encoding="utf-8")
    assert set(DeploySettings.model_fields) <= set(re.findall(r"^\| `(\w+)` \|", page, re.MULTILINE))
    for block in re.findall(r"^```toml\n(.*?)^```$", page, re.DOTALL | re.MULTILINE):
        Settings(**tomllib.loads(block))
