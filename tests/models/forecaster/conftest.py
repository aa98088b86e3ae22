import pytest

from ethgraph.models import forecaster
from tests.models.forecaster.world import forecasts, settings, snapshot_from, town_calls


@pytest.fixture(scope="session")
def calls():
    return town_calls()


@pytest.fixture(scope="session")
def towns(calls, tmp_path_factory):
    return snapshot_from(calls, tmp_path_factory.mktemp("towns"))


@pytest.fixture(scope="session")
def trained(towns, tmp_path_factory):
    folder = tmp_path_factory.mktemp("forecaster")
    return folder, forecaster.train(towns, settings(), folder, None)


@pytest.fixture(scope="session")
def model(trained):
    return trained[0]


@pytest.fixture(scope="session")
def tables(towns, model, tmp_path_factory):
    return forecasts(towns, model, tmp_path_factory.mktemp("forecasts"))
