import os
import random
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import settings

settings.register_profile("quick", derandomize=True, max_examples=50, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """Every test has a data folder of its own, so none touches the user's key."""
    folder = tmp_path_factory.mktemp("home") / "hawksbill"
    monkeypatch.setenv("HAWKSBILL_HOME", str(folder))
    return folder


@pytest.fixture(autouse=True)
def seeded_keys(request, monkeypatch):
    """A test draws the same keys in every run, so that none fails by bad luck."""
    draws = random.Random(request.node.name)
    monkeypatch.setattr("hawksbill.core.key.secrets", SimpleNamespace(token_bytes=draws.randbytes))


@pytest.fixture(scope="session", autouse=True)
def coastline_cache(request):
    """The coastline takes a while to cut, so all tests and runs share one copy."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HAWKSBILL_CACHE", str(request.config.rootpath / ".coastline_cache"))
        yield


@pytest.fixture(scope="session")
def real_data():
    """The folder of real public files, which the project does not ship."""
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the real files are not beside this checkout")
    return folder


def pytest_sessionfinish(session):
    """In CI, a skipped test is a failure."""
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("HAWKSBILL_NO_SKIPS") and reporter and reporter.stats.get("skipped"):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
