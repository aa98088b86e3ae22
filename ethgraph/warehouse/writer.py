"""The one way into the warehouse. A file lock makes one writer, for the CLI and Airflow alike."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

import duckdb

from ethgraph import database
from ethgraph.database import Connection
from ethgraph.errors import EthgraphError, one_line
from ethgraph.formats import LostStoreError, upgrades
from ethgraph.home import Home
from ethgraph.state import ledger

FORMAT = 2


@contextmanager
def writer(home: Home) -> Iterator[Connection]:
    """Waits for its turn, then opens the warehouse in today's format."""
    with home.locks.writer():
        if not home.warehouse_file.exists():
            if ledger.warehouse_was_made(home):
                raise LostStoreError(home.warehouse_file, "is missing")
            _create(home)
        with _opened(home) as (db, found):
            _upgrade(home, db, found)
            _refuse_changed_settings(home, db)
            _define_macros(home, db)
            _mirror_ledger(home, db)  # the last writer may have been killed before it could
            try:
                yield db
            except BaseException:
                with suppress(duckdb.Error):
                    _mirror_ledger(home, db)
                raise
            _mirror_ledger(home, db)


@contextmanager
def _opened(home: Home) -> Iterator[tuple[Connection, int]]:
    """With its format. DuckDB would notice a file that is cut short only on reading past its end."""
    path = home.warehouse_file
    with ExitStack() as stack:
        try:
            db = stack.enter_context(database.connect(home, path))
            ((found,),) = db.execute("SELECT format FROM home").fetchall()
            ((used,),) = db.execute("SELECT used_blocks * block_size FROM pragma_database_size()").fetchall()
        except (duckdb.IOException, duckdb.CatalogException, duckdb.SerializationException) as error:
            if one_line(error) or "Could not set lock" in str(error):
                raise
            raise LostStoreError(path, f"is damaged ({str(error).splitlines()[0]})") from None
        if path.stat().st_size < used:
            raise LostStoreError(path, "is cut short")
        yield db, found


@contextmanager
def writer_lock(home: Home) -> Iterator[None]:
    with home.locks.writer():
        yield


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


def _define_macros(home: Home, db: Connection) -> None:
    variables = {
        "chain": home.chain.key,
        "precompiles": [number.to_bytes(20) for number in home.chain.precompiles],
        "period_micros": int(home.period_length.total_seconds()) * 1_000_000,
    }
    for name, value in variables.items():
        db.execute(f"SET VARIABLE {name} = ?", [value])
    database.run(db, "warehouse/macros")


def _refuse_changed_settings(home: Home, db: Connection) -> None:
    current = {
        "period": home.settings.period,
        "source.kind": home.settings.source.kind,
        "chain": home.chain.key,
    }
    for loaded in db.execute("SELECT period, source, chain FROM home WHERE EXISTS (FROM loads)").fetchall():
        for (name, value), was in zip(current.items(), loaded, strict=True):
            if value != was:
                raise EthgraphError(
                    f'{name} is now "{value}", but this home was loaded with "{was}"; '
                    f"set it back in {home.settings_file}, or make a new home"
                )


def _mirror_ledger(home: Home, db: Connection) -> None:
    ledger.mirror(home, database.run(db, "warehouse/ledger").fetchall())
