"""What Airflow needs in order to share SQLite's one write lock. Importing this module applies it."""

import asyncio
from typing import Any

from sqlalchemy import Connection, Engine, event
from sqlalchemy.orm import Session


@event.listens_for(Engine, "savepoint")
def take_the_write_lock(connection: Connection, name: str | None) -> None:
    """Outside a transaction, a savepoint would open a deferred one.

    If that reads, and another process then writes, its own first write fails at once, whatever the timeout.
    Airflow answers by deleting the half-made backfill, whose runs the scheduler has already picked up.
    """
    driver: Any = connection.connection.driver_connection
    if connection.dialect.name == "sqlite" and not driver.in_transaction:
        connection.exec_driver_sql("BEGIN IMMEDIATE")


@event.listens_for(Session, "before_commit")
def audit_in_a_thread(session: Session) -> None:
    """The API server writes the audit entry of each user's action on its event loop.

    If a task's request holds the write lock just then, it needs that loop in order to commit, and the whole
    server stands still until the timeout.
    """
    try:
        loop = asyncio.get_running_loop()
    except RuntimeError:
        return
    entries = [row for row in session.new if getattr(row, "__tablename__", None) == "log"]
    if entries and not (engine := session.get_bind()).dialect.is_async:
        for entry in entries:
            session.expunge(entry)
        loop.run_in_executor(None, _write, engine, entries)


def _write(engine: Engine | Connection, entries: list[object]) -> None:
    with Session(engine) as session, session.begin():
        session.add_all(entries)
