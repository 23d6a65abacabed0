import os
import subprocess

import pytest

from coatcheck import Gate
from coatcheck.store.keys import Key
from tests.support.helpers import COATCHECK, EMAIL, run

WARNING = "will open only with the old master key"


@pytest.fixture
def key_file(home):
    Gate().scope("a").mask(EMAIL)
    return home / "master.key"


def rotate_in_a_script():
    command = [*COATCHECK, "keys", "rotate"]
    return subprocess.run(command, input="", capture_output=True, text=True, check=True)


def rotate_on_a_terminal(*options, answer=None, before_answering=lambda: None):
    """Gives the exit code, and what was shown up to the question or the result."""
    pty = pytest.importorskip("pty")
    ours, theirs = pty.openpty()
    command = [*COATCHECK, "keys", "rotate", *options]
    with subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs) as child:
        os.close(theirs)
        try:
            shown = b""
            while b"[y/N]" not in shown and b"Wrapped" not in shown:
                shown += os.read(ours, 4096)
            before_answering()
            if answer is not None:
                os.write(ours, f"{answer}\n".encode())
            return child.wait(timeout=120), shown.decode()
        finally:
            child.kill()
            os.close(ours)


def test_a_script_is_warned_first_and_not_asked(key_file):
    old = key_file.read_text()
    warning, result = rotate_in_a_script().stderr.splitlines()
    assert WARNING in warning
    assert f"copy {key_file}" in warning
    assert result.startswith("Wrapped 1 ")
    assert old not in key_file.read_text()


def test_the_warning_names_the_variable_but_no_key(monkeypatch):
    old = Key.generate().to_text()
    new = Key.generate().to_text()
    monkeypatch.setenv("COATCHECK_MASTER_KEY", old)
    Gate().scope("a").mask(EMAIL)
    monkeypatch.setenv("COATCHECK_MASTER_KEY", f"{new},{old}")
    said = rotate_in_a_script().stderr
    assert "copy the last key in COATCHECK_MASTER_KEY" in said
    assert old not in said
    assert new not in said


@pytest.mark.parametrize(("answer", "rotates"), [("y", True), ("n", False), ("", False)])
def test_a_terminal_is_asked_before_anything_changes(key_file, answer, rotates):
    keys = [key_file.read_text()]
    code, shown = rotate_on_a_terminal(answer=answer, before_answering=lambda: keys.append(key_file.read_text()))
    assert WARNING in shown
    assert keys[0] == keys[1]
    assert (key_file.read_text() != keys[0]) == rotates
    assert code == (0 if rotates else 1)


def test_yes_answers_the_question(key_file):
    code, shown = rotate_on_a_terminal("--yes")
    assert (code, WARNING in shown, "[y/N]" in shown) == (0, True, False)


@pytest.mark.usefixtures("each_database")
def test_an_older_backup_is_restored_with_the_key_that_was_kept(home):
    masked = Gate().scope("a").mask(EMAIL)
    key_file = home / "master.key"
    run("backup", "monday.db")
    old = key_file.read_text()
    run("keys", "rotate")
    new = key_file.read_text()
    assert "wrong one" in run("restore-backup", "monday.db", "--yes", expect=4)

    key_file.write_text(new + old)
    run("restore-backup", "monday.db", "--yes")
    run("keys", "rotate")
    assert key_file.read_text() == new
    assert Gate().scope("a").restore(masked) == EMAIL
