"""The aws source, exports read in place and the store of snapshots, on S3 and Cloud Storage servers."""

# ruff: noqa: F811

import io
import random

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from ethgraph import buckets, storage
from ethgraph.errors import EthgraphError, NotReadyError, PassingError
from ethgraph.pipeline.ingest import ingest, is_ready
from ethgraph.pipeline.publishing import publish
from ethgraph.state import ledger
from ethgraph.storage import Store
from tests.services.clouds import gcs, moto, s3  # noqa: F401
from tests.services.whole_days import days  # noqa: F401
from tests.standins import chain
from tests.standins.aws import aws_files
from tests.standins.clock import day
from tests.standins.homes import home_with
from tests.tables import published_tables, rows
from tests.test_storage import check_store, files_in, folder_of

pytestmark = pytest.mark.services

PUBLIC = "aws-public-blockchain/v1.0/eth"
WEI = ("wei_sent", "wei_received", "value_wei", "value_eth", "internal_value_eth")
# AWS does not list a contract's selectors, which are evidence for these tables.
BY_SELECTORS = (
    *("contract_families", "contract_categories", "contract_probabilities", "usage_probabilities"),
    *("answer_quality", "similar_contracts", "review_queue", "category_activity", "usage_activity"),
)
DAY = day(1)
FILES = aws_files(chain.chain([DAY]))


def fill(s3, files):
    for path, data in files.items():
        s3.put(f"{PUBLIC}/{path}", data)


def test_aws_gives_the_counts_of_local_files_and_their_wei_to_a_doubles_precision(s3, days, tmp_path):
    fill(s3, aws_files(days.tables))
    home = home_with(tmp_path, "aws", source={"logs": True, "trace_input": True, "bytecode": True})
    assert ingest(home, days.periods) == days.periods
    publish(home)
    ignored = ("complete", "exact", *WEI, *(BY_SELECTORS if len(days.tables["contracts"]) else ()))
    assert published_tables(home, ignored) == days.published(ignored)
    wei = "SELECT value_wei::DOUBLE FROM account_pairs ORDER BY from_address, to_address, kind"
    ours, theirs = ([value for (value,) in rows(each, wei)] for each in (home, days.imported))
    assert ours == pytest.approx(theirs, rel=1e-14) and sum(ours) > 0
    assert rows(home, "SELECT DISTINCT source, complete, exact FROM loads") == [("aws", True, False)]


def test_aws_is_read_unsigned_and_only_for_the_needed_columns_and_dates(s3, tmp_path):
    tables = chain.chain([DAY])
    noise = [random.Random(row).randbytes(300_000).hex() for row in range(len(tables["traces"]))]
    for column in ("input", "output"):
        index = tables["traces"].schema.get_field_index(column)
        tables["traces"] = tables["traces"].set_column(index, column, pa.array(noise))
    files = aws_files(tables)
    fill(s3, files)
    ingest(home_with(tmp_path, "aws"), [DAY])
    reads = [
        (path, size) for method, path, _, size in s3.seen if method == "GET" and path.endswith(".parquet")
    ]
    assert all(str(DAY) in path or "/blocks/" in path for path, _ in reads)
    assert (
        0 < sum(size for _, size in reads) < sum(len(files[path]) for path in files if str(DAY) in path) / 5
    )
    assert not any(signed for _, _, signed, _ in s3.seen)


@pytest.mark.parametrize("late", [f"date={DAY}", f"transactions/date={DAY}/part-00001", f"traces/date={DAY}"])
def test_a_missing_day_or_a_late_file_leaves_no_partial_period(s3, tmp_path, late):
    home = home_with(tmp_path, "aws")
    fill(s3, {path: data for path, data in FILES.items() if late not in path})
    assert not is_ready(home, DAY)
    with pytest.raises(NotReadyError, match=str(DAY)):
        ingest(home, [DAY])
    assert not ledger.loads(home)
    fill(s3, {path: data for path, data in FILES.items() if late in path})
    ingest(home, [DAY])
    assert (ledger.loads(home)[DAY].transactions, ledger.loads(home)[DAY].traces) == (4, 3)


def test_a_broken_connection_leaves_no_partial_period_and_keeps_a_loaded_one(s3, tmp_path):
    home = home_with(tmp_path, "aws")
    fill(s3, FILES)
    for force in (False, True):
        before = ledger.loads(home)
        s3.breaks = lambda method, path: method == "GET" and "/traces/" in path and "part-00001" in path
        with pytest.raises(PassingError, match=r"could not reach s3://.*part-00001"):
            ingest(home, [DAY], force=force)
        assert ledger.loads(home) == before and not list(home.staging.iterdir())
        s3.breaks = lambda method, path: False
        ingest(home, [DAY])
        assert (ledger.loads(home)[DAY].transactions, ledger.loads(home)[DAY].traces) == (4, 3)


@pytest.fixture(params=["s3", "gs"])
def bucket(request):
    if request.param == "s3":
        request.getfixturevalue("s3").put("kept")
    else:
        request.getfixturevalue("gcs")
    return f"{request.param}://kept/{request.node.originalname}"


def test_an_export_in_a_bucket_gives_the_tables_of_local_files(bucket, days, tmp_path):
    fs, root = buckets.filesystem(f"{bucket}/{days.name}")
    for name in ("transactions", "traces", "logs", "contracts"):
        pq.write_table(days.tables[name], file := io.BytesIO(), row_group_size=20_000)
        with fs.open_output_stream(f"{root}/{name}/000000000000") as target:
            target.write(file.getvalue())
    home = home_with(tmp_path, "files", source={"location": f"{bucket}/{days.name}"})
    assert ingest(home) == days.periods
    publish(home)
    assert published_tables(home) == days.published()
    assert ingest(home) == []


def test_a_bucket_keeps_folders_and_texts(bucket, tmp_path):
    check_store(Store(bucket), tmp_path)


def test_a_broken_upload_is_never_fetched_and_is_swept_later(s3, tmp_path, monkeypatch):
    s3.put("kept")
    store, files = Store("s3://kept/home"), {"a": b"1", "b": b"2"}
    s3.breaks = lambda method, path: method != "HEAD" and storage.CONTENTS in path
    with pytest.raises(PassingError):
        store.put_folder(folder_of(tmp_path, files), "models/1")
    s3.breaks = lambda method, path: False
    assert store.names("models") == []
    with pytest.raises(EthgraphError, match="holds no whole"):
        files_in(store, "models/1")
    store.put_folder(tmp_path, "models/2")
    monkeypatch.setattr(storage, "ABANDONED_SECONDS", -60)
    store.sweep("models")
    assert (store.read_text("models/1/a"), files_in(store, "models/2")) == (None, files)
    store.write_text("models/2/b", "longer")
    with pytest.raises(EthgraphError, match="holds no whole"):
        files_in(store, "models/2")


def test_a_bucket_that_does_not_exist_is_not_waited_for(s3, tmp_path):
    for attempt in (
        lambda: Store("s3://absent/home").write_text("a", ""),
        lambda: ingest(home_with(tmp_path, "aws", source={"location": "s3://absent/eth"}), [DAY]),
    ):
        with pytest.raises(EthgraphError, match="s3://absent") as caught:
            attempt()
        assert not isinstance(caught.value, PassingError)
