"""The published tables that depend only on the loaded data, and on the kinds of wallets."""

import pyarrow as pa

from ethgraph import database
from ethgraph.database import Connection
from ethgraph.graph.compiled import map_ahead
from ethgraph.home import Home
from ethgraph.progress import working
from ethgraph.publish import tables
from ethgraph.publish.slices import DEALT_ROWS, Slices
from ethgraph.warehouse.window import Window

ROW_GROUP = 122_880
"""DuckDB's. It writes batches of this size side by side."""


def write(home: Home, db: Connection, window: Window, *, has_kinds: bool) -> None:
    """From `window_accounts`, which it uses up."""
    chain, span = home.chain, {"since": window.since, "until": window.until}
    with home.scratch("slices") as folder:
        with working("Totalling the window"):
            database.run(db, "publish/window", **span)
            slices = Slices(db, window.since, folder)
            for name in ("sent", "received", "made"):
                rows = database.select(db, f"publish/slices/{name}", **span)
                slices.deal(name, rows.to_arrow_reader(DEALT_ROWS))
        _write_pairs(db, slices)
        with database.transaction(db):
            if has_kinds:
                database.run(db, "publish/keep_wallet_kinds")
            database.run(db, "publish/keep_contracts", **span)
        _write_accounts(db, slices)
    del slices
    tables.fill(db, "data", **span, chain=chain.key, chain_name=chain.title, chain_id=chain.id)
    for name in ("window_accounts", "received", "contacts", "delegated_pairs"):
        db.execute(f"DROP TABLE {name}")


def _write_pairs(db: Connection, slices: Slices) -> None:
    done = 0
    with working("Writing account_pairs", lambda: 100 * done / len(slices.bounds)):
        for done in range(len(slices.bounds)):
            db.register("slice_sent", slices.rows("sent", done))
            pairs = database.select(db, "publish/slices/pairs").to_arrow_table(ROW_GROUP)
            db.unregister("slice_sent")
            if len(pairs):
                db.register(
                    "slice_pairs", pa.Table.from_batches(map_ahead(slices.with_ends, pairs.to_batches()))
                )
                database.run(db, "publish/slices/account_pairs")
                db.unregister("slice_pairs")


def _write_accounts(db: Connection, slices: Slices) -> None:
    done = 0
    db.execute("CREATE OR REPLACE TEMP TABLE labelled_accounts AS FROM account_labels")
    with working("Writing accounts", lambda: 100 * done / len(slices.bounds)):
        for done, (first, end) in enumerate(slices.bounds):
            db.register("slice_sent", slices.rows("sent", done, "id", "tx_count", "value_wei", "last_seen"))
            for name in ("received", "made"):
                db.register(f"slice_{name}", slices.rows(name, done))
            database.run(db, "publish/slices/accounts", first=first, end=end)
            for name in ("sent", "received", "made"):
                db.unregister(f"slice_{name}")
