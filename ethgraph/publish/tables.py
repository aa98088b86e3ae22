"""Filling the analysts' file from the warehouse.

Each table has its query in a folder of `sql/publish/` that says what it depends on: the loaded `data`, the
classifier's `scores`, the `forecasts`, or the `decisions` of labels, overrides and the gate. The two
largest are written by `slices`.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal

from ethgraph import database
from ethgraph.database import Connection
from ethgraph.progress import working
from ethgraph.publish import schema
from ethgraph.publish.reader import quoted
from ethgraph.resources import SQL

Part = Literal["data", "scores", "forecasts", "decisions"]


@contextmanager
def attached(db: Connection, path: Path) -> Iterator[None]:
    """Opens the file as `published`. A new one gets every table, in a format that DuckDB 1.0 reads."""
    is_new = not path.exists()
    # A file that is not finished is thrown away, so it needs no log.
    options = "STORAGE_VERSION 'v1.0.0', RECOVERY_MODE no_wal_writes"
    db.execute(f"ATTACH {quoted(path)} AS published ({options})")
    with database.transaction(db):
        if is_new:
            database.run(db, "publish/packed")
        for table in schema.tables() if is_new else _tables("decisions"):
            db.execute(table.definition("published"))
    yield
    db.execute("CHECKPOINT published; DETACH published")


def fill(db: Connection, part: Part, **parameters: Any) -> None:
    with database.transaction(db):
        for table in _tables(part):
            with working(f"Writing {table.name}"):
                database.run(db, f"publish/{part}/{table.name}", **parameters)


def _tables(part: Part) -> list[schema.Table]:
    return [table for table in schema.tables() if (SQL / "publish" / part / f"{table.name}.sql").exists()]
