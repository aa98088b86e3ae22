"""Adding files to landing and taking them out, all or nothing."""

import sqlite3
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

from ethgraph import state
from ethgraph.database import Connection
from ethgraph.errors import EthgraphError
from ethgraph.home import Home
from ethgraph.progress import working
from ethgraph.sources.landing import catalog, copies, placement
from ethgraph.sources.landing.catalog import Cleaned, Import, Piece
from ethgraph.sources.landing.cleaners import clean_files
from ethgraph.sources.landing.cleaning import cleaner
from ethgraph.tabular import expand


@dataclass(frozen=True)
class Intake:
    added: list[Import] = field(default_factory=list)
    known: list[Import] = field(default_factory=list)
    """Earlier imports of the same bytes."""
    empty: list[Path] = field(default_factory=list)
    """Whole files with no rows."""
    skipped: list[str] = field(default_factory=list)
    """A line for each stray in a folder."""


def add(home: Home, paths: Sequence[Path]) -> Intake:
    """The caller holds `copies.changing`."""
    intake = Intake()
    with state.connect(home) as state_db:
        catalog.refuse_other_period(state_db, home)
        kept = catalog.pieces(state_db)
    with home.scratch("import") as scratch, cleaner(home) as db:
        ready = _clean_all(db, home, paths, scratch, intake)
        if not (ready or intake.known or intake.empty):
            why = f" ({intake.skipped[-1]})" if intake.skipped else ""
            raise EthgraphError(f"{paths[0]} holds no chain files{why}; name the files or their folder")
        for _, cleaned in ready:
            copies.admit(home, cleaned.folder)
        added = [piece for _, cleaned in ready for piece in cleaned.pieces]
        with working("Matching files with their partners"):
            findings = placement.examine(db, home, kept, added, [])
    with state.connect(home, write=True) as state_db:
        ids = {catalog.add(state_db, cleaned, digest, home.settings.period) for digest, cleaned in ready}
        _conclude(state_db, findings, added)
        intake.added.extend(item for item in catalog.imports(state_db) if item.id in ids)
    return intake


def remove(home: Home, ids: Sequence[str]) -> None:
    """The caller holds `copies.changing`."""
    with state.connect(home) as state_db:
        removed = {piece for import_id in ids for piece in catalog.pieces(state_db, import_id)}
        kept = [piece for piece in catalog.pieces(state_db) if piece not in removed]
    with cleaner(home) as db:
        findings = placement.examine(db, home, kept, [], list(removed))
    with state.connect(home, write=True) as state_db:
        for import_id in ids:
            catalog.drop(state_db, import_id)
        _conclude(state_db, findings, list(removed))


def _clean_all(
    db: Connection, home: Home, paths: Sequence[Path], scratch: Path, intake: Intake
) -> list[tuple[str, Cleaned]]:
    """What is new, each with its file's digest. The rest is noted in `intake`."""
    files, strays = expand(paths)
    intake.skipped.extend(f"{stray} is not a table" for stray in strays)
    digests, ready = set(), []
    with closing(clean_files(db, home, files, scratch)) as outcomes:
        for outcome in outcomes:
            if outcome.digest in digests:
                intake.skipped.append(f"{outcome.path} is a copy of another of these files")
            elif outcome.stray:
                if outcome.path in paths:
                    raise outcome.stray
                intake.skipped.append(str(outcome.stray))
            else:
                digests.add(outcome.digest)
                ready += [(outcome.digest, cleaned) for cleaned in outcome.found]
                intake.known.extend(outcome.known)
                if not (outcome.found or outcome.known):
                    intake.empty.append(outcome.path)
    return ready


def _conclude(state_db: sqlite3.Connection, findings: placement.Findings, changed: Sequence[Piece]) -> None:
    findings.record(state_db)
    kinds = {piece.kind for piece in changed if piece.kind in catalog.FACTS and piece.period is None}
    state_db.executemany("INSERT OR IGNORE INTO import_backlog VALUES (?)", [[kind] for kind in kinds])
