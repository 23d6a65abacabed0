"""What commands leave behind when the disk is full or they are killed, and who may read their files."""

import os
import signal
import stat
import subprocess
import sys
from pathlib import Path

import pytest

from coatcheck import Gate
from coatcheck.bulk import OWNER_ONLY, replacing, writing
from tests.knowledge.support import FILLER, folder_of
from tests.support.helpers import COATCHECK, EMAIL, run

resource = pytest.importorskip("resource")


@pytest.fixture(params=["nameless files", "copies"])
def each_system(request, monkeypatch):
    if request.param == "copies":
        monkeypatch.setattr(writing, "_OPEN_FILES", Path("missing"))


@pytest.fixture(autouse=True)
def usual_umask():
    before = os.umask(0o022)
    yield
    os.umask(before)


def mode_of(path):
    return stat.S_IMODE(Path(path).stat().st_mode)


def failure_with_room_for(size, *arguments):
    """The message of a command that can write no file beyond `size` bytes."""

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))

    done = subprocess.run([*COATCHECK, *arguments], capture_output=True, text=True, preexec_fn=limit, check=False)
    assert done.returncode == 2, done.stderr
    (message,) = done.stderr.splitlines()
    return message


@pytest.mark.parametrize(
    ("before", "access", "after"),
    [(None, 0o777, 0o644), (None, 0o440, 0o640), (0o600, 0o777, 0o600), (0o666, OWNER_ONLY, 0o600)],
)
def test_a_file_is_never_opened_to_more_people(each_system, before, access, after):
    path = Path("out.txt")
    if before:
        path.write_text("old")
        path.chmod(before)
    with replacing(path, access) as file:
        file.write(b"new")
    assert (path.read_text(), mode_of(path), list(Path().iterdir())) == ("new", after, [path])


def test_a_failure_keeps_the_old_file_and_a_link_is_followed(each_system):
    Path("real.txt").write_text("old")
    Path("link.txt").symlink_to("real.txt")
    with pytest.raises(KeyboardInterrupt), replacing(Path("link.txt")) as file:
        file.write(b"half")
        raise KeyboardInterrupt
    assert Path("real.txt").read_text() == "old"
    with replacing(Path("link.txt")) as file:
        file.write(b"new")
    assert (Path("real.txt").read_text(), Path("link.txt").is_symlink()) == ("new", True)


@pytest.mark.parametrize("system", ["", "writing._OPEN_FILES = pathlib.Path('missing')"])
def test_a_killed_writer_leaves_nothing(system):
    program = f"""
import os, pathlib
from coatcheck.bulk import replacing, writing
{system}
with replacing(pathlib.Path("out.txt")) as file:
    file.write(b"{EMAIL}" * 10_000)
    os.kill(os.getpid(), {signal.SIGKILL:d})
"""
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == -signal.SIGKILL
    assert list(Path().iterdir()) == []


def test_a_backup_without_room_names_its_file_and_leaves_nothing():
    gate = Gate()
    gate.scope("a").hide("x" * 1_000_000)
    gate.database.close()
    Path("backups").mkdir()
    assert "backups/a.db" in failure_with_room_for(500_000, "backup", "backups/a.db")
    assert list(Path("backups").iterdir()) == []
    run("backup", "backups/a.db")
    assert "has room" in failure_with_room_for(500_000, "restore-backup", "backups/a.db", "--yes")


@pytest.mark.parametrize(
    ("command", "name"), [("init", "coatcheck.toml"), ("prepare docs --no-mask -o out.jsonl --jobs 1", "out.jsonl")]
)
def test_a_file_without_room_is_named_and_not_left_half(command, name):
    folder_of({"a.md": FILLER})
    assert failure_with_room_for(50, *command.split()) == f"coatcheck: {name}: File too large."
    assert list(Path().iterdir()) == [Path("docs")]


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs Linux's /dev/full")
def test_standard_output_without_room_is_an_error(monkeypatch):
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    with Path("/dev/full").open("wb") as full:
        done = subprocess.run([*COATCHECK, "--version"], stdout=full, stderr=subprocess.PIPE, text=True, check=False)
    assert (done.returncode, done.stderr) == (2, "coatcheck: input or output: No space left on device.\n")
