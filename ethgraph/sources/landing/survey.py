"""What a cleaned table turned out to hold."""

import os
from collections.abc import Mapping
from dataclasses import fields
from pathlib import Path
from typing import Any

from ethgraph import database
from ethgraph.chain import ETHEREUM
from ethgraph.database import Connection, literal_path
from ethgraph.errors import EthgraphError
from ethgraph.periods import utc
from ethgraph.sources.landing.catalog import Cleaned, Piece, Reading
from ethgraph.sources.landing.layouts import Layout
from ethgraph.tabular import Table


def survey(db: Connection, table: Table, layout: Layout, folder: Path) -> Cleaned:
    """Reads the pieces under `folder`, and leaves them as the view `landed`."""
    # SQLite takes only text, and a file's name may be any bytes.
    names = (layout.kind, os.fsencode(table.path.resolve()).decode(errors="replace"), layout.tool, folder)
    if not any(folder.glob("*/*.parquet")):
        return Cleaned(*names, Reading(0, None, None, True, None, None), [])
    landed = db.read_parquet(f"{literal_path(folder)}/*/*.parquet", hive_partitioning=True)
    landed.create_view("landed")
    query = database.select(db, "landing/survey")
    found = [dict(zip(query.columns, row, strict=True)) for row in query.fetchall()]
    for piece in found:
        for block, time in (
            (piece["first_block"], piece["first_time"]),
            (piece["last_block"], piece["last_time"]),
        ):
            if block is not None and time and (cause := ETHEREUM.misfit(block, time)):
                raise EthgraphError(f"{table}: {cause}")
    times = [utc(piece[end]) for piece in found for end in ("first_time", "last_time") if piece[end]]
    has_senders = "from_address" in landed.columns
    reading = Reading(
        rows=sum(piece["rows"] for piece in found),
        senders=landed.aggregate("count(DISTINCT from_address)").fetchall()[0][0] if has_senders else None,
        wei=sum(int(piece["wei"] or 0) for piece in found) if "wei" in landed.columns else None,
        exact=not any(piece["rounded"] for piece in found),
        first_time=min(times, default=None),
        last_time=max(times, default=None),
    )
    return Cleaned(*names, reading, [_piece(layout.kind, folder, piece) for piece in found])


def _piece(kind: str, folder: Path, found: Mapping[str, Any]) -> Piece:
    counts = {field.name: found[field.name] for field in fields(Piece) if field.name in found}
    number = found["piece"]
    return Piece(f"{folder.name}/piece={number}", kind, number if number >= 0 else None, **counts)
