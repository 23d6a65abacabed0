from itertools import pairwise
from pathlib import Path

import pytest

from coatcheck import Gate, privacy
from coatcheck.errors import SetupError
from coatcheck.privacy import sweep
from coatcheck.privacy.matching import Matcher
from coatcheck.vault.tables import entries
from tests.support.helpers import EMAIL

SYSTEM_FOLDERS = [
    "lost+found",
    ".snapshot",
    ".zfs",
    ".Trash-1000",
    ".Trashes",
    "$RECYCLE.BIN",
    "System Volume Information",
    "@eaDir",
]


def test_folders_that_a_system_made_do_not_stop_an_erasure(home):
    gate = Gate()
    gate.scope("call", subject=EMAIL).mask(EMAIL)
    for name in SYSTEM_FOLDERS:
        (home / name).mkdir(mode=0)
    try:
        assert privacy.erase(gate, EMAIL).stores["vault_entries"]
    finally:
        for name in SYSTEM_FOLDERS:
            (home / name).rmdir()


@pytest.mark.parametrize("name", ["exports", ".exports", "lost+found2", "snapshots"])
@pytest.mark.parametrize("mode", [0o700, 0])
def test_any_other_folder_stops_it(home, name, mode):
    gate = Gate()
    home.mkdir(exist_ok=True)
    (home / name).mkdir(mode=mode)
    with pytest.raises(SetupError, match="Nothing declares") as refusal:
        privacy.erase(gate, EMAIL)
    (home / name).rmdir()
    assert f"erase {name}/." in str(refusal.value)


def test_an_unreadable_file_stops_it_unless_a_system_made_it(home, monkeypatch):
    gate = Gate()
    masked = gate.scope("call", subject=EMAIL).mask(EMAIL)
    open_path = Path.open

    def open_as_a_plain_user(path, mode="r", *args, **kwargs):
        """No file mode keeps root out."""
        if mode == "rb" and path.name in ("aquota.user", "notes.txt"):
            raise PermissionError
        return open_path(path, mode, *args, **kwargs)

    monkeypatch.setattr(Path, "open", open_as_a_plain_user)
    (home / "aquota.user").write_text("quotas")
    (home / "notes.txt").write_text("notes")
    with pytest.raises(SetupError, match=r"cannot read .*notes\.txt"):
        privacy.erase(gate, EMAIL)
    (home / "notes.txt").unlink()
    assert privacy.erase(gate, EMAIL).checked
    assert gate.scope("call").restore(masked) != EMAIL


@pytest.mark.usefixtures("each_database")
@pytest.mark.parametrize(
    "search",
    [
        lambda vault, note: list(sweep.in_scopes(vault, Matcher([EMAIL]), None, note)),
        lambda vault, note: sweep.is_in_database(vault, [EMAIL], note),
        lambda vault, note: sweep.stores_holding(vault, [EMAIL], [], note),
    ],
)
def test_progress_rises_from_nothing_to_all(search):
    vault = Gate().vault
    with vault.database.write():
        for _ in range(501):
            vault.create_scope()
    reports = []
    search(vault, lambda done, total: reports.append((done, total)))
    [total] = {total for _, total in reports}
    done = [done for done, _ in reports]
    assert (done[0], done[-1]) == (0, total)
    assert len(done) > 2
    assert all(before < after for before, after in pairwise(done))


@pytest.mark.parametrize("damage", [{"token": "another"}, {"sealed": b"cut"}])
def test_a_row_that_does_not_open_stops_the_search(damage):
    gate = Gate()
    gate.scope("call").mask(EMAIL)
    with gate.database.write() as connection:
        connection.execute(entries.update().values(damage))
    with pytest.raises(SetupError, match="integrity check"):
        sweep.is_in_database(gate.vault, ["somebody@else.example"])
