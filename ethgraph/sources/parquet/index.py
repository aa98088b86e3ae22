"""Which table each file of an export holds, and which periods. Each file is looked at once."""

import json
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass, field
from datetime import datetime, timedelta
from pathlib import PurePosixPath

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ethgraph import buckets
from ethgraph.errors import EthgraphError
from ethgraph.home import Home
from ethgraph.periods import EPOCH, Period
from ethgraph.progress import log, working
from ethgraph.sources.parquet.location import File, Location
from ethgraph.sources.raw_tables import RAW_TABLES
from ethgraph.storage import Store

CACHE = "location.json"
# The first table whose sign a file shows. Logs, token transfers, receipts and blocks are not needed.
SIGNS = (
    ("traces", {"trace_type", "trace_address", "call_type"}),
    (None, {"token_address", "log_index", "parent_hash", "transaction_count"}),
    ("contracts", {"bytecode", "function_sighashes"}),
    ("transactions", {"from_address", "to_address", "hash", "transaction_hash"}),
)
NEEDED = {name: RAW_TABLES[name].needed for name, _ in SIGNS if name}


@dataclass(frozen=True)
class Entry:
    table: str | None = None
    columns: list[str] = field(default_factory=list)
    groups: dict[str, list[int]] = field(default_factory=dict)
    """The row groups that hold each period, by the period's start in seconds."""
    rows: dict[str, int] = field(default_factory=dict)
    """Each period's even share of its row groups' rows."""


@dataclass(frozen=True)
class Piece:
    """What one file holds of one period."""

    file: File
    table: str
    columns: list[str]
    groups: list[int]
    rows: int


def pieces(home: Home, location: Location) -> dict[Period, list[Piece]]:
    store, length = Store(home.root), home.period_length
    files = {f"{file} {length}": file for file in location.files()}
    cached = json.loads(store.read_text(CACHE) or "{}")
    entries = {key: Entry(**cached[key]) for key in files if key in cached}
    if new := [key for key in files if key not in entries]:
        with working(f"Looking at {len(new):,} files"), ThreadPoolExecutor(8) as pool:
            entries |= zip(new, pool.map(lambda key: _look(location, files[key], length), new), strict=True)
        store.write_text(CACHE, json.dumps({key: asdict(entry) for key, entry in entries.items()}))
        if skipped := [location.name(files[key]) for key in new if not entries[key].table]:
            more = f" and {len(skipped) - 3:,} more" if len(skipped) > 3 else ""
            log.info("Not Parquet of transactions, traces or contracts: %s%s", ", ".join(skipped[:3]), more)
    found = defaultdict(list)
    for key, entry in entries.items():
        for start, groups in entry.groups.items():
            period = Period(EPOCH + timedelta(seconds=int(start)), length)
            found[period].append(
                Piece(files[key], str(entry.table), entry.columns, groups, entry.rows[start])
            )
    return dict(found)


def _look(location: Location, file: File, length: timedelta) -> Entry:
    if PurePosixPath(file.path).suffix.lower() != ".parquet":  # BigQuery's shards may have no suffix
        with buckets.faults(location.name(file)), location.fs.open_input_file(file.path) as source:
            if source.read(4) != b"PAR1":
                return Entry()
    with location.open(file) as parquet:
        columns = parquet.schema_arrow.names
        table = next((table for table, signs in SIGNS if signs & set(columns)), None)
        if table is None or (
            table == "transactions" and "contract_address" in columns and "value" not in columns
        ):
            return Entry()
        location.require(file, columns, NEEDED[table])
        groups, rows = defaultdict(list), defaultdict[str, int](int)
        for group in range(parquet.num_row_groups):
            starts = _starts(location, file, parquet, group, length)
            for start in map(str, starts):
                groups[start].append(group)
                rows[start] += parquet.metadata.row_group(group).num_rows // len(starts)
        return Entry(table, columns, dict(groups), dict(rows))


def _starts(
    location: Location, file: File, parquet: pq.ParquetFile, group: int, length: timedelta
) -> list[int]:
    """The periods of a row group: by its statistics where they show just one, else by its times."""
    chunks = parquet.metadata.row_group(group)
    named = {chunks.column(index).path_in_schema: index for index in range(chunks.num_columns)}
    known = chunks.column(named["block_timestamp"]).statistics
    if known and known.has_min_max and known.null_count == 0 and isinstance(known.min, datetime):
        first, last = (Period.containing(time, length) for time in (known.min, known.max))
        if first == last:
            return [int(first.start.timestamp())]
    times = parquet.read_row_group(group, ["block_timestamp"])["block_timestamp"]
    if times.null_count:
        raise EthgraphError(f"{location.name(file)} has rows with no block_timestamp; export it with one")
    micros = location.typed(file, "block_timestamp", times).cast(pa.int64())
    numbers = pc.unique(pc.divide(micros, length // timedelta(microseconds=1))).to_pylist()
    if not all(0 <= number * length.total_seconds() < 2**32 for number in numbers):
        raise EthgraphError(
            f"{location.name(file)} has a block_timestamp past any block's; write a timestamp, or seconds"
        )
    return [int(number * length.total_seconds()) for number in numbers]
