"""Hand-written chains: clean rows go through the shared SQL into a home's warehouse."""

from datetime import UTC, datetime, timedelta

import pyarrow as pa

from ethgraph import database
from ethgraph.periods import Period, now
from ethgraph.sources.extract import aggregate
from ethgraph.sources.raw_tables import RELATIONS
from ethgraph.warehouse import loading
from ethgraph.warehouse.staged import Extract
from ethgraph.warehouse.writer import writer

MONDAY = datetime(2024, 1, 1)
ETH = 10**18


def address(name):
    """An address that spells a name, so that a failure is readable."""
    return "0x" + name.encode().hex().ljust(40, "0")


def day(number):
    return Period((MONDAY + timedelta(days=number)).replace(tzinfo=UTC), timedelta(days=1))


def transaction(sender, recipient, *, at=MONDAY, **columns):
    ends = {"from_address": address(sender), "to_address": recipient and address(recipient)}
    return "period_transactions", {**ends, "value": 0, "input": "0x", "block_timestamp": at, **columns}


def call(sender, recipient, **columns):
    return transaction(sender, recipient, **{"input": "0xa9059cbb", **columns})


def trace(sender, recipient, *, at=MONDAY, **columns):
    ends = {"from_address": sender and address(sender), "to_address": recipient and address(recipient)}
    usual = {"value": 0, "trace_type": "call", "call_type": "call", "trace_address": "0", "status": 1}
    return "period_traces", {**ends, **usual, "block_timestamp": at, **columns}


def contract(name, *, at=MONDAY, **columns):
    return "period_contracts", {"address": address(name), "block_timestamp": at, **columns}


def load(home, period, rows, *, read_at=None):
    with home.scratch("test") as folder:
        with database.connect(home) as db:
            for relation, columns in RELATIONS.items():
                nulls = ", ".join(f"NULL::{type_} AS {name}" for name, type_ in columns.items())
                schema = db.sql(f"SELECT {nulls}").to_arrow_table().schema
                given = [row for name, row in rows if name == relation]
                assert all(row.keys() <= columns.keys() for row in given)
                db.register(relation, pa.Table.from_pylist(given, schema))
            addresses = aggregate(db, folder / "calls.parquet", period.length)
        extract = Extract(
            period, folder / "calls.parquet", addresses, "files", "test", read_at or now(), None, True
        )
        with writer(home) as db:
            loading.load(db, extract)


def load_days(home, days):
    """`days` maps a day's number to its rows, which are moved to that day."""
    for number, rows in days.items():
        shift = timedelta(days=number)
        load(
            home,
            day(number),
            [(name, row | {"block_timestamp": row["block_timestamp"] + shift}) for name, row in rows],
        )
