"""The small SQLite file for what must answer at once, without the writer lock.

Its tables are the files of `sql/state/schema/`. Times in it are ISO 8601 text in UTC.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager

from ethgraph.formats import upgrades
from ethgraph.home import Home

FORMAT = 2


@contextmanager
def connect(home: Home, *, write: bool = False) -> Iterator[sqlite3.Connection]:
    """One transaction, committed on success. With `write`, no other writer runs between its statements."""
    with closing(sqlite3.connect(home.state_file, timeout=60, isolation_level=None)) as db:
        db.row_factory = sqlite3.Row
        if _format(db) != FORMAT:
            _upgrade(home, db)
        with db:
            db.execute("BEGIN IMMEDIATE" if write else "BEGIN")
            yield db


def _format(db: sqlite3.Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def _upgrade(home: Home, db: sqlite3.Connection) -> None:
    with db:
        db.execute("BEGIN IMMEDIATE")
        for script in upgrades("state", home.state_file, _format(db), FORMAT):
            statement = ""
            for line in script.splitlines(keepends=True):  # executescript would commit halfway
                statement += line
                if sqlite3.complete_statement(statement):
                    db.execute(statement)
                    statement = ""
        db.execute(f"PRAGMA user_version = {FORMAT}")
