"""What the classifier and the rules for wallets say of a snapshot, and keeping it in the warehouse."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import pyarrow as pa

from ethgraph import database
from ethgraph.database import Connection
from ethgraph.home import Home
from ethgraph.models import starter
from ethgraph.progress import working
from ethgraph.warehouse.window import Window

if TYPE_CHECKING:
    from ethgraph.graph.snapshot import Snapshot
    from ethgraph.models.classifier import Classification


@dataclass(frozen=True)
class Model:
    version: str
    folder: Path | None
    """None for an outdated model, which cannot be run, and whose last results stay."""


def find_wallet_kinds(db: Connection, snapshot: "Snapshot") -> None:
    """Lets queries read `kinds`."""
    from ethgraph.models.wallet_kinds import wallet_kinds

    db.register("kinds", _addressed(snapshot, wallet_kinds(snapshot), address="node"))


def classify(home: Home, snapshot: "Snapshot", model: Model | None) -> "Classification":
    """The starter stands in for no model."""
    from ethgraph.models import classifier

    with working("Classifying contracts"):
        return classifier.classify(snapshot, model.folder if model else None, home.settings)


def register(db: Connection, snapshot: "Snapshot", result: "Classification") -> None:
    """Lets queries read `scores`, `likenesses` and `quality`."""
    db.register("scores", _addressed(snapshot, result.scores, address="node"))
    db.register("likenesses", _addressed(snapshot, result.similar, address="node", similar_address="similar"))
    db.register("quality", result.quality)


def keep(db: Connection, window: Window, model: Model | None) -> None:
    """Stores what `register` left, and leaves the temporary table `scored`."""
    database.run(
        db,
        "publish/keep_scores",
        classifier=model.version if model and model.folder else starter.version(),
        outdated=model.version if model and not model.folder else None,
        until=window.until,
    )


def _addressed(snapshot: "Snapshot", table: pa.Table, **nodes: str) -> pa.Table:
    for name, column in nodes.items():
        table = table.append_column(name, snapshot.addresses(table[column].to_numpy()))
    return table
