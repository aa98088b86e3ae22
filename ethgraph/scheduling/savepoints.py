"""Makes Airflow's savepoints on SQLite wait for the write lock. Importing this module is what does it.

Outside a transaction, a savepoint opens a deferred one. If that reads, and another process then writes, its
own first write fails at once, whatever the timeout. Airflow answers by deleting the half-made backfill,
whose runs the scheduler has already picked up.
"""

from typing import Any

from sqlalchemy import Connection, Engine, event


@event.listens_for(Engine, "savepoint")
def take_the_write_lock(connection: Connection, name: str | None) -> None:
    driver: Any = connection.connection.driver_connection
    if connection.dialect.name == "sqlite" and not driver.in_transaction:
        connection.exec_driver_sql("BEGIN IMMEDIATE")
