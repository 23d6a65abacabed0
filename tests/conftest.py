"""Every person in these tests is invented."""

import gc
import os
import shutil

import pytest
from hypothesis import HealthCheck, settings
from playwright.sync_api import sync_playwright

from coatcheck import Gate, Settings
from coatcheck.serving.running import in_background
from tests.support.postgres import running_postgres
from tests.support.upstream import Recorder

settings.register_profile(
    "quick", derandomize=True, deadline=None, max_examples=150, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="fail a test that would be skipped")


def pytest_collection():
    gc.disable()


def pytest_collection_finish():
    """Or each full collection would walk through all the SDKs, which takes a fifth of the run."""
    gc.freeze()
    gc.enable()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    report = yield
    if report.skipped and item.config.getoption("--no-skips"):
        report.outcome, report.longrepr = "failed", f"would be skipped: {report.longrepr[2]}"
    return report


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """No test sees the developer's own settings or data."""
    for name in [name for name in os.environ if name.startswith("COATCHECK_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("COATCHECK_HOME", str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path)
    return tmp_path / "home"


@pytest.fixture(scope="session")
def postgres():
    with running_postgres() as server:
        yield server


@pytest.fixture
def postgres_url(postgres):
    """Of an empty database."""
    with postgres.database() as url:
        yield url


@pytest.fixture(params=["sqlite", "postgres"])
def each_database(request, home, monkeypatch):
    if request.param == "postgres":
        monkeypatch.setenv("COATCHECK_DATABASE_URL", request.getfixturevalue("postgres_url"))
    return request.param


@pytest.fixture(scope="session")
def gate():
    """With default settings, for request scopes."""
    return Gate(Settings.model_construct())


@pytest.fixture(scope="session")
def _provider():
    recorder = Recorder()
    with in_background(recorder) as recorder.url:
        yield recorder


@pytest.fixture
def upstream(_provider):
    _provider.received, _provider.script = [], []
    return _provider


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not path:
        pytest.skip("needs Chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-background-networking"])


@pytest.fixture
def page(browser):
    page, faults = browser.new_page(), []
    page.on("pageerror", faults.append)
    yield page
    page.close()
    assert faults == []
