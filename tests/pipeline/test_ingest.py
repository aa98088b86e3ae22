import pytest

from ethgraph.errors import EthgraphError
from ethgraph.periods import parse_time
from ethgraph.pipeline import ingest
from ethgraph.pipeline.ingest.budget import quote
from ethgraph.pipeline.ingest.plan import periods_between
from ethgraph.state import attempts, ledger
from tests.standins.clock import clock, day  # noqa: F401
from tests.standins.homes import home_with

pytestmark = pytest.mark.usefixtures("clock")


@pytest.mark.parametrize(
    ("start", "end", "expected"),
    [
        ("2025-03-18", None, ["2025-03-19", "2025-03-18"]),
        (None, "2025-03-18", ["2025-03-17"]),
        ("2025-03-19", "2999-01-01", ["2025-03-19"]),
        ("2020-01-01T23:00", "2020-01-02T00:01", ["2020-01-02", "2020-01-01"]),
        ("1970-01-01", "2015-07-31", ["2015-07-30"]),
        ("2025-03-20", None, []),
    ],
)
def test_a_range_holds_the_chains_finished_periods_newest_first(tmp_path, start, end, expected):
    home = home_with(tmp_path, "aws", source={"start": day(3).start})
    periods = periods_between(home, start and parse_time(start), end and parse_time(end))
    assert list(map(str, periods)) == expected


def test_a_range_before_the_chain_began_is_refused(tmp_path):
    with pytest.raises(EthgraphError, match="Ethereum began on 2015-07-30"):
        periods_between(home_with(tmp_path, "simulator"), parse_time("2010-01-01"), parse_time("2010-01-02"))


@pytest.mark.parametrize("kind", ["bigquery", "aws"])
def test_a_remote_source_refuses_another_chain_and_says_what_to_do(tmp_path, kind):
    with pytest.raises(EthgraphError, match="import"):
        home_with(tmp_path, kind, chain="base")


def test_a_period_of_the_future_is_no_gap(tmp_path):
    home = home_with(tmp_path, "simulator")
    assert not ingest.is_ready(home, day(-400))
    assert not attempts.of_periods(home)


def test_a_new_home_fills_its_newest_gaps_first_and_leaves_no_hole(tmp_path):
    home = home_with(tmp_path, "simulator", simulator={"transactions": 10, "dapps": 9})
    assert ingest.catch_up(home, besides=day(1), gaps=2) == [day(2), day(3)]


def test_one_periods_failure_does_not_hold_up_the_others_and_the_next_run_loads_it(tmp_path, monkeypatch):
    home = home_with(tmp_path, "simulator", source={"start": day(2).start}, simulator={"transactions": 50})
    source = type(ingest.open_source(home))
    extract = source.extract

    def spoiled(self, period, *rest):
        if period == day(2):
            raise EthgraphError("a bad row")
        return extract(self, period, *rest)

    with monkeypatch.context() as patch:
        patch.setattr(source, "extract", spoiled)
        with pytest.raises(EthgraphError, match="a bad row"):
            ingest.ingest(home, [day(2), day(1)])
    assert list(ledger.loads(home)) == [day(1)]
    assert attempts.latest(home, "ingest")[str(day(2))].outcome == "failed"
    assert [(line.period, line.action, line.bytes) for line in quote(home).periods] == [(day(2), "load", 0)]
    assert ingest.ingest(home) == [day(2)]
