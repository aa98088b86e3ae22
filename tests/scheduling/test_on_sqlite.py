import asyncio
import sqlite3
from contextlib import closing, suppress

import pytest
import sqlalchemy
from sqlalchemy import orm

from ethgraph.scheduling import on_sqlite


def create_a_run_while_another_process_writes(file):
    """As Airflow creates each run of a backfill: a savepoint, a look for an earlier run, and the insert."""
    with closing(sqlite3.connect(file, timeout=0, isolation_level=None)) as other:
        other.executescript("PRAGMA journal_mode = WAL; CREATE TABLE runs (name TEXT)")
        engine = sqlalchemy.create_engine(f"sqlite:///{file}", poolclass=sqlalchemy.NullPool)
        with engine.begin() as ours, ours.begin_nested():
            ours.exec_driver_sql("SELECT * FROM runs").fetchall()
            with suppress(sqlite3.OperationalError):  # with a timeout, it would wait its turn
                other.execute("INSERT INTO runs VALUES ('scheduled')")
            ours.exec_driver_sql("INSERT INTO runs VALUES ('backfill')")
        return other.execute("SELECT name FROM runs").fetchall()


def test_a_savepoint_that_has_read_can_still_write(tmp_path):
    assert create_a_run_while_another_process_writes(tmp_path / "with.db") == [("backfill",)]

    listener = (sqlalchemy.Engine, "savepoint", on_sqlite.take_the_write_lock)
    sqlalchemy.event.remove(*listener)
    try:
        with pytest.raises(sqlalchemy.exc.OperationalError, match="database is locked"):
            create_a_run_while_another_process_writes(tmp_path / "without.db")
    finally:
        sqlalchemy.event.listen(*listener)


def test_an_audit_entry_does_not_stop_the_loop_that_the_lock_waits_for(tmp_path):
    class Log(orm.declarative_base()):
        __tablename__ = "log"
        id = sqlalchemy.Column(sqlalchemy.Integer, primary_key=True)

    engine = sqlalchemy.create_engine(f"sqlite:///{tmp_path / 'airflow.db'}", poolclass=sqlalchemy.NullPool)
    Log.metadata.create_all(engine)

    async def serve():
        with orm.Session(engine) as task, orm.Session(engine) as user:
            task.execute(sqlalchemy.insert(Log).values(id=1))
            user.add(Log(id=2))
            user.commit()
            task.commit()

    asyncio.run(serve())
    with orm.Session(engine) as session:
        assert [entry.id for entry in session.query(Log)] == [1, 2]
