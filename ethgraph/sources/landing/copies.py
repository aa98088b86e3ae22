"""The folder of imported pieces: reading it, and changing it in one step."""

import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from ethgraph import state
from ethgraph.database import Connection, literal_path
from ethgraph.errors import EthgraphError
from ethgraph.home import Home
from ethgraph.sources.landing.catalog import Piece
from ethgraph.storage import sync


@contextmanager
def changing(home: Home) -> Iterator[None]:
    """One import or removal at a time. Afterwards the folders that the catalog does not name are deleted."""
    with home.locks.imports():
        try:
            yield
        finally:
            _sweep(home)


def admit(home: Home, folder: Path) -> None:
    """Moves a cleaned folder in, and onto the disk before the catalog can name it."""
    home.landing.mkdir(exist_ok=True)
    target = folder.rename(home.landing / folder.name)
    for path in [*target.rglob("*"), target, home.landing]:
        sync(path)


def define(db: Connection, home: Home, view: str, pieces: Iterable[Piece]) -> None:
    """Makes a view of the pieces' rows, with every column of `no_rows` in `sql/landing/definitions.sql`."""
    files: list[str] = []
    for piece in pieces:
        found = sorted((home.landing / piece.folder).glob("*.parquet"))
        if not found:
            raise EthgraphError(
                f"{home.landing / piece.folder} is missing; restore it, or `ethgraph imports remove` its "
                "file and import that again"
            )
        files += map(literal_path, found)
    if files:
        db.register(f"{view}_files", db.read_parquet(files, hive_partitioning=False, filename=True))
    rows = f"landed_rows({view}_files)" if files else "no_rows"
    db.execute(f"CREATE OR REPLACE TEMP VIEW {view} AS FROM {rows}")


def _sweep(home: Home) -> None:
    with home.locks.sweeping_landing() as alone, state.connect(home) as catalog:
        named = {folder for (folder,) in catalog.execute("SELECT folder FROM imports")}
        # While a load is reading, the next import or run sweeps instead.
        for folder in home.landing.glob("import-*") if alone else ():
            if folder.name not in named:
                shutil.rmtree(folder, ignore_errors=True)
