import os
import pickle
import subprocess
import sys
from pathlib import Path

import pytest

from coatcheck import Gate, Recognizer, Settings
from coatcheck.bulk.cluster import driver, worker
from coatcheck.errors import CoatcheckError, SetupError, UpstreamError
from coatcheck.knowledge.prepare import prepare, prepare_unmasked
from coatcheck.knowledge.prepare.steps import Steps
from tests.knowledge.support import FILLER, folder_of, hwpx
from tests.support.helpers import EMAIL, NAME, PHONE, assert_nothing_planted, bytes_under, free_port, run

SETTINGS = """
token_style = "typed"
policy.deny = ["Bluebird"]
knowledge.chunk_size = 300
recognizers = [{ name = "badge", label = "BADGE", pattern = "BDG-[0-9]{4}" }]
"""
LETTER = f"Please write to {NAME} at {EMAIL} or call {PHONE} about Bluebird, and show badge BDG-1234 at the door."


def files_in(folder):
    return {path.relative_to(folder): path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def assert_no_trace(head):
    assert not (head.folder / "home").exists()
    assert_nothing_planted(bytes_under(head.folder))


def test_mask_writes_what_a_local_run_writes(head):
    Path("coatcheck.toml").write_text(SETTINGS)
    rows = "".join(f"{number},{EMAIL},{'in stock ' * 20}\r\n" for number in range(1200))  # three chunks
    files = {
        "big.csv": f"id,email,note\r\n{rows}",
        "broken.jsonl": f"{EMAIL}\n",
        "empty.txt": "",
        "wide.txt": LETTER.encode("utf-16"),
        f"{EMAIL}/notes.jsonl": f'{{"note": "{LETTER}"}}\n',
    }
    folder = folder_of(files)
    here = run("mask", folder, "--redact", "-o", "here", "--jobs", 1, expect=2)
    there = run("mask", folder, "--redact", "-o", "there", "--ray", head.address, expect=2)
    assert files_in("there") == files_in("here")
    assert len(files_in("there")) == 4
    assert there.endswith(here.replace("in here", "in there"))
    assert_nothing_planted(bytes_under("there") + there.encode())
    assert_no_trace(head)


def test_prepare_writes_what_a_local_run_writes_with_duplicates_in_other_shards(head):
    Path("coatcheck.toml").write_text(SETTINGS)
    pages = {f"page{number:03}.md": f"# Page {number}\n\n{number} {FILLER}\n\nAll rights kept." for number in range(70)}
    assert len(pages) > driver._BATCH_ITEMS  # so a.md and z.md go to different tasks
    others = {
        f"{EMAIL}.pdf": "x",
        "picture.png": "x",
        "form.HWPX": hwpx(f"<hp:p><hp:run><hp:t>A form that {NAME} filled in.</hp:t></hp:run></hp:p>"),
    }
    folder = folder_of({"a.md": LETTER, **pages, "z.md": LETTER, **others})
    said = {}
    for place, option in (("here", ["--jobs", 1]), ("there", ["--ray", head.address])):
        outputs = ["-o", f"{place}/chunks.jsonl", "--drops", f"{place}/drops.jsonl", "--report", f"{place}/report.html"]
        said[place] = run("prepare", folder, *outputs, *option, expect=2).partition(" s; ")[2]
    assert files_in("there") == files_in("here")
    assert said["there"] == said["here"] != ""
    drops = Path("there/drops.jsonl").read_text().splitlines()
    assert any('"z.md"' in line and '"a.md"' in line for line in drops)
    assert_nothing_planted(bytes_under("there"))
    assert_no_trace(head)


def test_standard_output_holds_only_the_text(head):
    assert run("mask", "--redact", "--ray", head.address, given=f"Mail {EMAIL}\n") == "Mail [hidden]\n"


def test_order_holds_over_rounds_and_failures_name_their_cause_and_no_value(head, monkeypatch):
    def crash(_gate, text):
        print(text, flush=True)
        raise ValueError(text)

    monkeypatch.setattr(driver, "_BATCH_ITEMS", 1)
    monkeypatch.setattr(driver, "_ROUND_BATCHES", 3)
    with driver.cluster_at(head.address, Settings()) as cluster:
        texts = [f"{number} {EMAIL}" for number in range(5)]
        assert list(cluster.each(Gate.redact, texts)) == [f"{number} [hidden]" for number in range(5)]
        with pytest.raises(SetupError, match="worker has no database"):
            list(cluster.each(Gate.has_scope, ["case"]))
        monkeypatch.setattr(driver, "pickle", cluster._ray.cloudpickle)  # a worker cannot import `crash`
        with pytest.raises(CoatcheckError, match=r"^Unexpected ValueError on a Ray worker") as caught:
            list(cluster.each(crash, [EMAIL]))
        assert_nothing_planted(caught.value)
        monkeypatch.setattr(driver, "revision", lambda: "another")
        with pytest.raises(SetupError, match="this machine has another"):
            list(driver.Cluster(cluster._ray, Settings()).each(Gate.redact, texts))
    assert_no_trace(head)


def test_no_secret_travels(home):
    secret = "c2VjcmV0c2VjcmV0c2VjcmV0c2VjcmV0c2VjcmV0c2U="
    settings = Settings(master_key=secret, client_keys={"app": secret}, knowledge={"embedding_key": secret})
    gate = Gate(settings)
    travelling = worker.packed_settings(settings) + pickle.dumps(Steps(settings, gate).worker_keys())
    for kept in (secret.encode(), b"secretsecret", gate.database.keys.lookup._secret, os.fsencode(home)):
        assert kept not in travelling


def test_what_cannot_run_is_refused_with_its_cause():
    nobody, folder = f"127.0.0.1:{free_port()}", folder_of({"a.md": LETTER})
    assert "needs --redact" in run("mask", "--scope", "case", "--ray", nobody, expect=2)
    assert "HOST:PORT" in run("mask", "--redact", "--ray", "", expect=2)
    with pytest.raises(UpstreamError, match="Cannot reach"):
        prepare_unmasked(folder, ray=nobody)
    with pytest.raises(SetupError, match="written in Python"):
        prepare(folder, Gate(recognizers=[Recognizer("badge", "BADGE", "BDG-[0-9]{4}")]), ray=nobody)


def test_a_missing_extra_is_named(head):
    program = "import sys; sys.modules['ray'] = None; from coatcheck.cli.main import run; run()"
    command = [sys.executable, "-c", program, "mask", "--redact", "--ray", head.address]
    done = subprocess.run(command, input=EMAIL, capture_output=True, text=True, check=False)
    assert (done.returncode, done.stdout, "coatcheck[ray]" in done.stderr) == (4, "", True)
