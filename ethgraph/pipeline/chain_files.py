"""Importing a user's chain files, and withdrawing them. `status` imports this, so DuckDB comes in late."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from ethgraph import state
from ethgraph.errors import EthgraphError
from ethgraph.home import Home
from ethgraph.sources.landing import catalog
from ethgraph.sources.landing.catalog import Import
from ethgraph.sources.landing.catalog import waiting as waiting

if TYPE_CHECKING:
    from ethgraph.sources.landing.intake import Intake


def import_files(home: Home, paths: Sequence[Path], *, load: bool = True) -> "Intake":
    """Adds the files to landing, all or none, and reloads the periods that they change.

    Without `load`, the warehouse is left for `load_imported`.
    """
    from ethgraph.sources.landing import copies, intake

    with copies.changing(home):
        result = intake.add(home, [Path(path) for path in paths])
    if load:
        load_imported(home)
    return result


def imported(home: Home) -> list[Import]:
    with state.connect(home) as db:
        return catalog.imports(db)


def remove(home: Home, ids: Sequence[str]) -> None:
    """Withdraws imports of chain files, and reloads their periods."""
    from ethgraph.sources.landing import copies, intake

    with copies.changing(home):
        if unknown := set(ids) - {item.id for item in imported(home)}:
            raise EthgraphError(f"there is no import {min(unknown)}; `ethgraph imports` lists them")
        intake.remove(home, ids)
    load_imported(home)


def load_imported(home: Home) -> None:
    """Brings the warehouse level with landing."""
    from ethgraph.pipeline.ingest import ingest
    from ethgraph.sources.landing import copies

    settle(home)
    if catalog.is_source(home):
        # A removal must wait, or a load that began before it could end after it.
        with copies.changing(home):
            ingest(home)


def settle(home: Home) -> None:
    """Gives the warehouse the balances, undated code and signatures that a killed import left behind."""
    if _backlog(home):
        from ethgraph.sources.landing import copies, facts

        with copies.changing(home):
            facts.hand_over(home, _backlog(home))


def _backlog(home: Home) -> list[str]:
    with state.connect(home) as db:
        return [kind for (kind,) in db.execute("SELECT kind FROM import_backlog")]
