import pytest

from ethgraph.settings import merge
from tests.sources.bigquery.dataset import WHOLE
from tests.standins.bigquery import bigquery  # noqa: F401
from tests.standins.clock import clock, day  # noqa: F401
from tests.standins.homes import home_with


@pytest.fixture(autouse=True)
def _only_the_stand_in(bigquery, clock):  # noqa: F811
    pass


@pytest.fixture
def make_home(tmp_path, bigquery):  # noqa: F811
    bigquery.tables = dict(WHOLE)

    def make(days=1, **settings):
        return home_with(tmp_path, "bigquery", **merge({"source": {"start": day(days).start}}, settings))

    return make
