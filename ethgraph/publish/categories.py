"""Every contract's usage and category, their history, and all activity grouped by them."""

from datetime import datetime

from ethgraph import database
from ethgraph.database import Connection
from ethgraph.progress import working
from ethgraph.warehouse.window import Window

# Buckets are regrouped about this many transactions at a time, which bounds the memory.
BATCH_TRANSACTIONS = 10_000_000


def decide(db: Connection, window: Window, now: datetime, *, restate: bool) -> None:
    """Leaves the temporary table `categories`. The caller holds a transaction.

    Activity is regrouped before the history is extended, since the history says how it was grouped.
    """
    database.run(db, "publish/categories", until=window.until)
    with working("Grouping activity"):
        plan = database.run(
            db, "publish/regroup_buckets", restate=restate, batch_transactions=BATCH_TRANSACTIONS
        )
        for grain, afresh, first, last in plan.fetchall():
            database.run(db, "publish/regroup", grain=grain, afresh=afresh, first=first, last=last)
        database.run(db, "publish/regroup_totals", now=now)
    database.run(db, "publish/history", now=now)
