"""Parquet."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from duckdb import DuckDBPyRelation as Relation

from ethgraph.database import Connection, literal_path
from ethgraph.errors import EthgraphError
from ethgraph.tabular.table import IsHeader, Table, find_header, project, with_fields


@dataclass(frozen=True)
class Parquet(Table):
    def numbered(self, db: Connection, names: Sequence[str], scratch: Path) -> Relation:
        relation = db.read_parquet(literal_path(self.path), hive_partitioning=False, file_row_number=True)
        return self._project(relation, names, "file_row_number + 1 AS row")

    def direct(self, db: Connection, names: Sequence[str]) -> Relation:
        return self._project(db.read_parquet(literal_path(self.path), hive_partitioning=False), names)

    def in_memory(self, names: Sequence[str], most_rows: int) -> pa.Table | None:
        with _opened(self.path) as file:
            if file.metadata.num_rows > most_rows:
                return None
            wanted = {self._path(name)[0] for name in names}
            rows = file.read(sorted(wanted & set(file.schema_arrow.names)), use_threads=False).flatten()
        own = [self.spelling(name) for name in names]
        if not set(own) <= set(rows.column_names):
            return None
        return pa.table([rows[name] for name in own], list(names))

    def _project(self, relation: Relation, names: Sequence[str], *kept: str) -> Relation:
        def path(name: str) -> list[str]:
            outer, *inner = self._path(name)  # DuckDB renames a column that differs from another only in case
            return [relation.columns[self.columns.index(outer)], *inner]

        return project(relation, {name: path(name) if self.has(name) else [] for name in names}, *kept)


def open_table(path: Path, is_header: IsHeader) -> Parquet:
    with _opened(path) as file:
        schema = file.schema_arrow
    fields = [inner.name for field in schema if pa.types.is_struct(field.type) for inner in field.flatten()]
    columns = with_fields(schema.names, fields)
    find_header(path, [(0, list(columns))], is_header)
    return Parquet(path, columns)


@contextmanager
def _opened(path: Path) -> Iterator[pq.ParquetFile]:
    try:
        with path.open("rb") as file:
            yield pq.ParquetFile(file)
    except (pa.ArrowException, OSError):
        raise EthgraphError(f"{path} is a truncated or damaged Parquet file; export it again") from None
