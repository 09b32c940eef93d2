import matplotlib
import pytest

from wisense_lite import probe
from wisense_lite.data.registry import is_ready
from wisense_lite.training import optimise

matplotlib.use("agg")


@pytest.fixture
def needs(monkeypatch):
    """Skips a test unless an open dataset is in the cache or a mirror folder."""
    monkeypatch.setenv("WISENSE_OFFLINE", "1")

    def skip_without(name):
        if not is_ready(name):
            pytest.skip(f"{name} has not been downloaded")

    return skip_without


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("WISENSE_DATA", str(tmp_path / "cache"))
    monkeypatch.delenv("WISENSE_MIRROR", raising=False)
    monkeypatch.setenv("WISENSE_OFFLINE", "1")
    return tmp_path / "cache"


@pytest.fixture
def hasty_classifiers(monkeypatch):
    """Two steps for each classifier, in tests that look at a result's form and not its scores."""
    monkeypatch.setattr(probe, "optimise", lambda *arguments, steps: optimise(*arguments, steps=2))


@pytest.fixture
def csiread():
    """The independent parser, which is installed on Linux only."""
    return pytest.importorskip("csiread")
