import json
import shutil
import time
from pathlib import Path

import pytest

from coatcheck import Settings
from coatcheck.privacy.moving import move_to_postgres
from coatcheck.store import audit
from coatcheck.store.database import SCHEMA_VERSION
from tests.releases.contents import contents
from tests.support.desk import Bench

FOLDERS = sorted(path.parent for path in Path(__file__).parent.glob("*/written.json"))


def as_far_as_written(found, written):
    """A later release may add fields."""
    if isinstance(written, dict):
        return {key: as_far_as_written(found[key], value) for key, value in written.items()}
    if isinstance(written, list):
        return [as_far_as_written(*pair) for pair in zip(found, written, strict=True)]
    return found


def test_the_current_format_has_its_folder():
    assert SCHEMA_VERSION in [folder.name for folder in FOLDERS]


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
def test_what_a_release_wrote_opens_whole(folder, home, each_database, monkeypatch):
    written = json.loads((folder / "written.json").read_text("utf-8"))
    monkeypatch.setattr(time, "time", lambda: written["at"] + 60)  # before anything expires
    shutil.copytree(folder, home)
    if url := Settings().database_url:
        move_to_postgres(Settings(), url.get_secret_value())
    bench = Bench({})
    assert all(written["contents"].values())
    assert as_far_as_written(contents(bench, written["masked"]), written["contents"]) == written["contents"]
    assert audit.verify(bench.gate.database) > 0
