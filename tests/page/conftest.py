import shutil

import pytest
from fastapi import HTTPException, Request
from fastapi.testclient import TestClient

from ethgraph.home import Home
from ethgraph.page.app import Reader, create_app
from tests.page.sample import sample_home


def identify(request: Request):
    """Whoever the cookie names is logged in, and all but `viewer` may edit."""
    if not (name := request.cookies.get("who")):
        raise HTTPException(401)
    return Reader(name, may_edit=name != "viewer")


@pytest.fixture(scope="session")
def app():
    return create_app(identify, "https://airflow.example/team/")


@pytest.fixture(scope="session")
def original(tmp_path_factory):
    return sample_home(tmp_path_factory.mktemp("sample"))


@pytest.fixture
def sample(original, tmp_path, monkeypatch):
    copy = shutil.copytree(original.root, tmp_path / "sample", symlinks=True)
    monkeypatch.setenv("ETHGRAPH_HOME", str(copy))
    return Home(copy)


@pytest.fixture
def visit(app, monkeypatch):
    def client(home, who="editor"):
        monkeypatch.setenv("ETHGRAPH_HOME", str(home.root))
        return TestClient(app, cookies={"who": who})

    return client
