import pytest

from tests.publish.support import Script


@pytest.fixture
def script(monkeypatch):
    return Script().play(monkeypatch)
