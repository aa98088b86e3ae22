"""Imported facts that belong to no period, on their way to the warehouse."""

import pyarrow as pa

from ethgraph import database, state
from ethgraph.home import Home
from ethgraph.resources import sql
from ethgraph.sources.landing import catalog, copies
from ethgraph.warehouse import reference
from ethgraph.warehouse.writer import writer


def hand_over(home: Home, kinds: list[str]) -> None:
    """Replaces the warehouse's facts of these kinds with landing's. The caller holds `copies.changing`."""
    with state.connect(home) as state_db:
        undated = [piece for piece in catalog.pieces(state_db) if piece.period is None]
    with writer(home) as db:
        database.run(db, "landing/definitions")
        for kind in kinds:
            pieces = [piece for piece in undated if piece.kind == kind]
            copies.define(db, home, "facts", pieces)
            if kind == "balances":
                folders = pa.array([piece.folder for piece in pieces], pa.string())
                db.register("import_order", pa.table({"folder": folders, "turn": pa.arange(0, len(pieces))}))
                reference.replace_balances(db, db.sql(sql("landing/latest_balances")))
            elif kind == "contracts":
                reference.replace_undated_code(db, db.view("facts"))
            else:
                reference.replace_signatures(db, "files", db.view("facts"))
    with state.connect(home, write=True) as state_db:
        state_db.executemany("DELETE FROM import_backlog WHERE kind = ?", [[kind] for kind in kinds])
