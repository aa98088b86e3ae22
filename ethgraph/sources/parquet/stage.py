"""One period of a location's files, as DuckDB views.

DuckDB reads a local file of the usual types where it lies. Of any other, the needed columns are copied
first: DuckDB would download an extension to read a bucket, and would fetch a column once for each use of it.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ethgraph import buckets, database
from ethgraph.database import Connection
from ethgraph.errors import EthgraphError, one_line
from ethgraph.evm import created_address
from ethgraph.home import Home
from ethgraph.periods import Period
from ethgraph.sources.parquet.columns import COLUMNS, TIME, copied, is_rounded, is_usual, sql_of
from ethgraph.sources.parquet.location import File, Location

COPIES_AT_ONCE = 4
BATCH_ROWS = 65_536
# A copy is soon deleted, so only columns of few values are worth encoding.
QUICK_WRITE = {
    "compression": "none",
    "write_statistics": False,
    "use_dictionary": ["input", "trace_type", "call_type", "trace_address", "error"],
}
PLACE_KEY, HASH_KEY = "block * 1048576 + position", "lower(hash)"


@dataclass(frozen=True)
class Part:
    """A local file, and the wanted columns that it has."""

    path: Path
    schema: pa.Schema


@dataclass(frozen=True)
class Stage:
    location: Location
    db: Connection
    folder: Path
    """For the copies."""
    period: Period
    """It may span several of the home's."""

    def define(
        self,
        table: str,
        files: Mapping[File, Sequence[int] | None],
        wanted: Collection[str],
        needed: Collection[str],
    ) -> set[File]:
        """Makes a view of the period's rows in the files' row groups (None for all).

        The columns that are not `wanted` are NULL. Returns the files whose wei are rounded.
        """
        parts: list[Part] = []
        copies: list[Callable[[], Part]] = []
        rounded = set()
        for file, groups in files.items():
            with self.location.open(file) as parquet:
                self.location.require(file, parquet.schema_arrow.names, needed)
                schema = pa.schema(field for field in parquet.schema_arrow if field.name in wanted)
                if any(map(is_rounded, schema)):
                    rounded.add(file)
                if not buckets.is_bucket(self.location.uri) and _duckdb_reads(parquet, schema, groups):
                    parts.append(Part(Path(file.path), schema))
                    continue
                for group in range(parquet.num_row_groups) if groups is None else groups:
                    target = self.folder / f"{table}-{len(copies)}.parquet"
                    copies.append(partial(self._copy, file, parquet.metadata, group, schema, target))
        with ThreadPoolExecutor(COPIES_AT_ONCE) as pool:
            parts += pool.map(lambda copy: copy(), copies)
        self._define_view(table, parts)
        return rounded

    def define_relations(self, *, by_place: bool) -> None:
        """Those that `aggregate` reads. A transaction is known by its place in the chain, or by its hash."""
        self.db.create_function("created_address", created_address, ["VARCHAR", "BIGINT"], "VARCHAR")
        key = PLACE_KEY if by_place else HASH_KEY
        self.db.execute(f"CREATE TEMP MACRO key_of(hash, block, position) AS {key}")
        database.run(self.db, "parquet/relations")

    def _define_view(self, table: str, parts: Sequence[Part]) -> None:
        alike = defaultdict(list)
        for part in parts:
            alike[part.schema].append(database.literal_path(part.path))
        selects = []
        for number, (schema, paths) in enumerate(alike.items()):
            self.db.read_parquet(paths, hive_partitioning=False).create_view(f"{table}_{number}")
            select = f"SELECT {sql_of(COLUMNS[table], schema)} FROM {table}_{number} AS raw"
            if "block_timestamp" in schema.names:
                start, end = (f"'{time:%F %T}'" for time in (self.period.start, self.period.end))
                select += f" WHERE raw.block_timestamp >= {start} AND raw.block_timestamp < {end}"
            selects.append(select)
        rows = " UNION ALL ".join(selects) or f"SELECT {sql_of(COLUMNS[table], pa.schema([]))} WHERE false"
        self.db.execute(f"CREATE VIEW {table} AS {rows}")

    def _copy(
        self, file: File, metadata: pq.FileMetaData, group: int, schema: pa.Schema, target: Path
    ) -> Part:
        staged = pa.schema(map(copied, schema))
        with buckets.faults(str(self.folder)), pq.ParquetWriter(target, staged, **QUICK_WRITE) as writer:
            for batch in self._batches(file, metadata, group, schema.names):
                columns = {name: self.location.typed(file, name, batch[name]) for name in schema.names}
                for name in {"input", "bytecode"} & set(columns):  # the rest is never read
                    columns[name] = pc.utf8_slice_codeunits(columns[name], 0, 10)
                writer.write_batch(self._within_period(pa.record_batch(columns, schema=staged)))
        return Part(target, staged)

    def _within_period(self, rows: pa.RecordBatch) -> pa.RecordBatch:
        """Or else each period of an unsorted export would put the whole of it on the disk."""
        if "block_timestamp" not in rows.schema.names:
            return rows
        start, end = (time.replace(tzinfo=None) for time in (self.period.start, self.period.end))
        times = pc.field("block_timestamp")
        return rows.filter((times >= pa.scalar(start, TIME)) & (times < pa.scalar(end, TIME)))

    def _batches(
        self, file: File, metadata: pq.FileMetaData, group: int, names: list[str]
    ) -> Iterator[pa.RecordBatch]:
        with self.location.open(file, metadata) as parquet:
            yield from parquet.iter_batches(BATCH_ROWS, [group], names)


@contextmanager
def staging(home: Home, location: Location, period: Period) -> Iterator[Stage]:
    with database.connect(home) as db, home.scratch("inplace") as folder:
        try:
            yield Stage(location, db, folder, period)
        except duckdb.Error as error:
            cause = one_line(error) or f"{str(error).splitlines()[0]}; mend or replace that file"
            raise EthgraphError(f"{period} could not be read from {location.uri}: {cause}") from error


def _duckdb_reads(parquet: pq.ParquetFile, schema: pa.Schema, groups: Sequence[int] | None) -> bool:
    """Whether it reads these columns as they are, and can skip the row groups of other periods."""
    if not all(map(is_usual, schema)):
        return False
    if groups is None or len(groups) == parquet.num_row_groups:
        return True
    chunks = parquet.metadata.row_group(groups[0]).to_dict()["columns"]
    (times,) = (chunk for chunk in chunks if chunk["path_in_schema"] == "block_timestamp")
    return bool(times["is_stats_set"] and times["physical_type"] == "INT64")
