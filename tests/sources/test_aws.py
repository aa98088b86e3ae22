import io
from datetime import timedelta

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from ethgraph.errors import EthgraphError, NotReadyError
from ethgraph.periods import Period, parse_time
from ethgraph.pipeline.ingest import ingest, is_ready
from ethgraph.sources import completeness
from ethgraph.state import ledger
from ethgraph.warehouse.writer import writer
from tests.standins import chain
from tests.standins.aws import aws_files
from tests.standins.clock import clock, day  # noqa: F401
from tests.standins.homes import home_with
from tests.test_storage import folder_of

pytestmark = pytest.mark.usefixtures("clock")

FILES = aws_files(chain.chain([day(1), day(2)]))


@pytest.fixture
def bucket(tmp_path):
    return folder_of(tmp_path / "eth", FILES)


@pytest.fixture
def home(tmp_path, bucket):
    return home_with(tmp_path / "home", "aws", source={"location": str(bucket), "start": day(2).start})


def part(bucket, table, period, number=0):
    return bucket / table / f"date={period}" / f"part-{number:05}-c000.snappy.parquet"


def test_days_load_newest_first_as_whole_but_not_exact(home):
    assert ingest(home) == [day(1), day(2)]
    found = {
        (load.transactions, load.traces, load.complete, load.exact) for load in ledger.loads(home).values()
    }
    assert found == {(4, 3, True, False)}
    with writer(home) as db:
        assert db.sql("SELECT max(value_wei) FROM pairs").fetchall() == [(10**20,)]
    assert ingest(home) == []


@pytest.mark.parametrize("table", ["blocks", "transactions", "traces"])
def test_a_day_waits_for_its_late_file(home, bucket, table):
    late = part(bucket, table, day(1), 1).rename(bucket / "late")
    with pytest.raises(NotReadyError, match=f"{day(1)} is not whole"):
        ingest(home, [day(1), day(2)])
    assert list(ledger.loads(home)) == [day(2)]
    late.rename(part(bucket, table, day(1), 1))
    assert is_ready(home, day(1))


def test_a_recent_day_is_replaced_when_a_file_arrives_after_it_was_loaded(home, bucket):
    late = (bucket / f"contracts/date={day(1)}").rename(bucket / "late")
    ingest(home, [day(1)])
    late.rename(bucket / f"contracts/date={day(1)}")
    assert ingest(home, [day(1)]) == [day(1)]


def test_a_cut_file_or_a_missing_column_is_named_and_loads_nothing(home, bucket):
    cut, renamed = part(bucket, "traces", day(1)), part(bucket, "transactions", day(2))
    cut.write_bytes(cut.read_bytes()[:-9])
    pq.write_table(pq.read_table(io.BytesIO(renamed.read_bytes())).rename_columns({"input": "data"}), renamed)
    with pytest.raises(EthgraphError, match=f"{cut} is not a whole Parquet file"):
        ingest(home, [day(1)])
    with pytest.raises(EthgraphError, match=f"{renamed} has no column input"):
        ingest(home, [day(2)])
    assert not ledger.loads(home)


def blocks(period, *seconds, copies=1):
    rows = [
        completeness.Block(
            number, period.start + timedelta(seconds=second), "0x", 0, copies, 0, 0, 0, 0
        )._asdict()
        for number, second in enumerate(seconds, 500)
    ]
    return pa.Table.from_pylist(rows)


def test_since_the_merge_a_day_that_fills_its_first_and_last_slot_need_not_wait_for_the_next():
    assert completeness.judge(day(1), blocks(day(1), 11, 86_399)).transactions == 0
    before = Period(parse_time("2022-09-01"), timedelta(days=1))
    for period, seconds in [(day(1), (11, 86_387)), (day(1), (23, 86_399)), (before, (11, 86_399))]:
        with pytest.raises(NotReadyError, match="is missing"):
            completeness.judge(period, blocks(period, *seconds))


def test_a_block_that_is_there_twice_is_not_counted_twice():
    with pytest.raises(NotReadyError, match="block 500 is there 2 times"):
        completeness.judge(day(1), blocks(day(1), 11, 86_399, copies=2))
