import subprocess
import sys
import zipfile

import pytest

from tests.support.helpers import ROOT

pytestmark = pytest.mark.slow


def test_a_wheel_holds_all_that_the_commands_need(tmp_path):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        assert sum(each.file_size for each in wheel.infolist() if "/weights/" in each.filename) < 25_000_000
        wheel.extractall(tmp_path / "site")
    program = "import sys; sys.path.insert(0, 'site'); from coatcheck.cli import main; print(main.__file__); main.run()"
    shown = subprocess.run([sys.executable, "-c", program, "demo"], capture_output=True, text=True, check=True).stdout
    assert ("site" in shown.splitlines()[0], "What came back" in shown) == (True, True)
