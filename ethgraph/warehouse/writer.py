"""The one way into the warehouse. A file lock makes one writer, for the CLI and Airflow alike."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

import duckdb
from filelock import FileLock, Timeout

from ethgraph import database
from ethgraph.database import Connection
from ethgraph.errors import EthgraphError
from ethgraph.formats import upgrades
from ethgraph.home import Home
from ethgraph.progress import working
from ethgraph.state import ledger

FORMAT = 2


@contextmanager
def writer(home: Home) -> Iterator[Connection]:
    """Waits for its turn, then opens the warehouse in today's format."""
    with writer_lock(home):
        if not home.warehouse_file.exists():
            _create(home)
        with database.connect(home, home.warehouse_file) as db:
            _upgrade(home, db, db.execute("SELECT format FROM home").fetchall()[0][0])
            _refuse_changed_settings(home, db)
            database.run(db, "warehouse/macros")
            _mirror_ledger(home, db)  # the last writer may have been killed before it could
            try:
                yield db
            except BaseException:
                with suppress(duckdb.Error):
                    _mirror_ledger(home, db)
                raise
            _mirror_ledger(home, db)


@contextmanager
def writer_lock(home: Home) -> Iterator[None]:
    lock = FileLock(home.root / "writer.lock")
    try:
        lock.acquire(timeout=0)
    except Timeout:
        with working("Waiting for another writer"):
            lock.acquire()
    try:
        yield
    finally:
        lock.release()


def _create(home: Home) -> None:
    with home.scratch("warehouse") as folder:
        path = folder / home.warehouse_file.name
        with database.connect(home, path) as db:
            _upgrade(home, db, 0)
            db.execute("CHECKPOINT")
        path.rename(home.warehouse_file)


def _upgrade(home: Home, db: Connection, found: int) -> None:
    scripts = upgrades("warehouse", home.warehouse_file, found, FORMAT)
    if found < FORMAT:
        with database.transaction(db):
            for script in scripts:
                db.execute(script)
            db.execute("UPDATE home SET format = ?", [FORMAT])


def _refuse_changed_settings(home: Home, db: Connection) -> None:
    current = {"period": home.settings.period, "source.kind": home.settings.source.kind}
    for loaded in db.execute("SELECT period, source FROM home WHERE EXISTS (FROM loads)").fetchall():
        for (name, value), was in zip(current.items(), loaded, strict=True):
            if value != was:
                raise EthgraphError(
                    f'{name} is now "{value}", but this home was loaded with "{was}"; '
                    f"set it back in {home.settings_file}, or make a new home"
                )


def _mirror_ledger(home: Home, db: Connection) -> None:
    ledger.mirror(home, database.run(db, "warehouse/ledger").fetchall())
