"""Replacing and withdrawing periods. Each is one transaction, with its ledger row."""

from collections.abc import Sequence
from datetime import datetime

from ethgraph import database
from ethgraph.database import Connection
from ethgraph.errors import EthgraphError
from ethgraph.periods import LENGTHS, Period, now, utc
from ethgraph.warehouse.staged import Extract


def load(db: Connection, *extracts: Extract) -> int:
    """Checks staged periods, which share one file, and puts them in place of those that were there.

    Returns their transactions. Nothing is replaced by an extract that was read before it.
    """
    periods = [extract.period for extract in extracts]
    totals = _stage(db, extracts)
    read_at = {
        utc(start): utc(at) for start, at in db.sql("SELECT period_start, read_at FROM loads").fetchall()
    }
    replaced = [extract for extract in extracts if extract.period.start in read_at]
    if any(read_at[extract.period.start] > extract.started_at for extract in replaced):
        return 0
    ledger_rows = [
        {
            "period_start": extract.period.start,
            "source": extract.source,
            "version": extract.version,
            "transactions": totals[extract.period.start][0],
            "traces": totals[extract.period.start][1],
            "complete": extract.complete,
            "exact": extract.exact,
            "bytes_billed": extract.bytes_billed,
            "read_at": extract.started_at,
            "loaded_at": now(),
        }
        for extract in extracts
    ]
    name = next(name for name, length in LENGTHS.items() if length == periods[0].length)
    with database.transaction(db):
        if replaced:
            _withdraw(db, [extract.period for extract in replaced])
        db.execute("CREATE OR REPLACE TEMP TABLE arriving AS SELECT unnest(?, max_depth := 2)", [ledger_rows])
        database.run(db, "warehouse/arrivals")
        order = "ORDER BY period_start" if len(periods) > 1 else ""  # a snapshot reads one period at a time
        for table in ("pairs", "selectors"):
            db.execute(f"INSERT INTO {table} FROM arriving_{table} {order}")
        database.run(db, "warehouse/load", start=min(periods).start, end=max(periods).end, period=name)
    return sum(transactions for transactions, _ in totals.values())


def unload(db: Connection, *periods: Period) -> None:
    with database.transaction(db):
        _withdraw(db, periods)


def _withdraw(db: Connection, periods: Sequence[Period]) -> None:
    starts = [period.start for period in periods]
    database.run(db, "warehouse/unload", starts=starts, start=min(starts), end=max(periods).end)


def _stage(db: Connection, extracts: Sequence[Extract]) -> dict[datetime, tuple[int, int]]:
    """Each period's transactions and internal traces."""
    first, totals = extracts[0], {extract.period.start: (0, 0) for extract in extracts}
    db.register("staged_file", db.read_parquet(database.literal_path(first.calls)))
    if first.addresses:
        db.register("staged_keys", db.read_parquet(database.literal_path(first.addresses)))
    else:
        db.register("staged_keys", database.select(db, "warehouse/text_keys"))
    database.run(db, "warehouse/stage", period_seconds=int(first.period.length.total_seconds()))
    for start, transactions, traces, fault in database.run(db, "warehouse/check").fetchall():
        if start is None or utc(start) not in totals:
            fault = "a row is dated outside it"
        if fault:
            raise EthgraphError(
                f"{first.period} was not loaded: {fault}; mend the {first.source} source's rows"
            )
        totals[utc(start)] = transactions, traces
    return totals
