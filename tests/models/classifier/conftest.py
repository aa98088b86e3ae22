import pytest

from ethgraph.models import classifier
from tests.models.classifier.support import SETTINGS, scores_of
from tests.simulated import simulated_home, snapshot_of


@pytest.fixture(scope="session")
def snapshot(tmp_path_factory):
    folder = tmp_path_factory.mktemp("classifier")
    return snapshot_of(simulated_home(folder / "home", source={"logs": True}), folder / "snapshot")


@pytest.fixture(scope="session")
def trained(snapshot, tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    return folder, classifier.train(snapshot, SETTINGS, folder, None)


@pytest.fixture(scope="session")
def model(trained):
    return trained[0]


@pytest.fixture(scope="session")
def scores(snapshot, model):
    return scores_of(snapshot, model)


@pytest.fixture
def labels(snapshot):
    return snapshot.labels.to_pylist()
