"""Cutting landing's copies again, after the home's period has changed."""

from collections import defaultdict

import pyarrow as pa

from ethgraph import database, state
from ethgraph.home import Home
from ethgraph.sources.landing import catalog, copies, placement
from ethgraph.sources.landing.catalog import Piece, Survey
from ethgraph.sources.landing.cleaning import cleaner
from ethgraph.sources.landing.survey import survey


def recut(home: Home) -> None:
    """All of them or none. The imports keep their ids. The caller holds `copies.changing`."""
    with state.connect(home) as state_db:
        owners, pieces = catalog.of_other_period(state_db, home), catalog.pieces(state_db)
    if not owners:
        return
    kept: list[Piece] = []
    by_kind = defaultdict[str, list[Piece]](list)
    for piece in pieces:
        (by_kind[piece.kind] if piece.folder.partition("/")[0] in owners else kept).append(piece)
    surveys: dict[int, Survey] = {}
    with home.scratch("import") as scratch, cleaner(home) as db:
        db.register("owners", pa.table({"name": list(owners), "id": list(owners.values())}))
        for kind, own in by_kind.items():
            copies.define(db, home, "stored", own)
            seconds = int(home.period_length.total_seconds())
            database.run(db, "landing/recut", folder=str(scratch / kind), seconds=seconds)
            surveys |= survey(db, scratch / kind, kind)
        copies.admit(home, list(surveys.values()))
        made = [piece for found in surveys.values() for piece in found.pieces]
        findings = placement.examine(db, home, [], [*kept, *made], [])
    with state.connect(home, write=True) as state_db:
        for import_id, found in surveys.items():
            catalog.replace_copy(state_db, str(import_id), found, home.settings.period)
        findings.record(state_db)
