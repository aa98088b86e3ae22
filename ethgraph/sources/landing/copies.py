"""The folder of imported pieces: reading it, and changing it in one step."""

import fcntl
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from pathlib import Path

from ethgraph import state
from ethgraph.database import Connection, literal_path
from ethgraph.errors import EthgraphError
from ethgraph.home import Home
from ethgraph.progress import working
from ethgraph.sources.landing.catalog import Piece
from ethgraph.storage import sync


@contextmanager
def changing(home: Home) -> Iterator[None]:
    """One import or removal at a time. Afterwards the folders that the catalog does not name are deleted."""
    with ExitStack() as stack:
        with working("Waiting for another import"):
            stack.enter_context(_locked(home.root, fcntl.LOCK_EX))
        stack.callback(_sweep, home)
        yield


def held(home: Home) -> AbstractContextManager[None]:
    """Keeps pieces from being deleted while a load reads them."""
    home.landing.mkdir(exist_ok=True)
    return _locked(home.landing, fcntl.LOCK_SH)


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
    # While a load is reading, the next import or run sweeps instead.
    with (
        suppress(BlockingIOError, FileNotFoundError),
        _locked(home.landing, fcntl.LOCK_EX | fcntl.LOCK_NB),
        state.connect(home) as catalog,
    ):
        named = {folder for (folder,) in catalog.execute("SELECT folder FROM imports")}
        for folder in home.landing.glob("import-*"):
            if folder.name not in named:
                shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def _locked(folder: Path, lock: int) -> Iterator[None]:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, lock)
        yield
    finally:
        os.close(descriptor)
