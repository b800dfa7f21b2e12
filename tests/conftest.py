from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=40,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def private_home(tmp_path_factory, monkeypatch):
    """No test touches the settings or label history of whoever runs it."""
    home = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("FACEGUI_HOME", str(home))
    monkeypatch.setenv("FACEGUI_RATER", "tester")
    return home


@pytest.fixture(scope="session")
def shared_data():
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("other people's scans and head models are not beside the checkout")
    return folder
