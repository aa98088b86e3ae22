"""Cleaning a list of files, several at once.

DuckDB gives a Parquet row group or a gzipped file one thread, so a file of a few hundred megabytes may not
fill two cores. A larger one is cleaned on the caller's thread, where Ctrl-C can stop it.
"""

import hashlib
import os
import threading
import uuid
from collections.abc import Generator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from ethgraph import state
from ethgraph.database import Connection
from ethgraph.errors import EthgraphError
from ethgraph.home import Home
from ethgraph.progress import working
from ethgraph.sources.landing import catalog
from ethgraph.sources.landing.catalog import Cleaned, Import
from ethgraph.sources.landing.cleaning import clean, cleaner
from ethgraph.sources.landing.recognition import NotChainDataError, recognise
from ethgraph.tabular.text import reading

LARGE_BYTES = 256 << 20
MOST_AT_ONCE = 4


@dataclass(frozen=True)
class Outcome:
    path: Path
    digest: str
    known: list[Import]
    """Earlier imports of the same bytes."""
    found: list[Cleaned]
    stray: NotChainDataError | None = None


def clean_files(
    db: Connection, home: Home, files: Sequence[Path], scratch: Path
) -> Generator[Outcome, None, None]:
    """In the order of `files`, as is the first fault. Close the iterator before removing `scratch`."""
    sizes, own = [path.stat().st_size for path in files], threading.local()
    done = current = 0
    reached = 0.0

    def percent() -> float:
        nonlocal reached  # the queries that follow a file's reading start from zero again
        reached = max(reached, (100 * done + db.query_progress() * current) / max(sum(sizes), 1))
        return reached

    def clean_aside(path: Path) -> Outcome:
        if not hasattr(own, "db"):
            own.db = connections.enter_context(cleaner(home))
        return _clean_file(own.db, home, path, scratch)

    with working("Importing", percent), ExitStack() as connections:
        pool = ThreadPoolExecutor(min(os.cpu_count() or 1, MOST_AT_ONCE))
        try:
            futures = [
                pool.submit(clean_aside, path) if size < LARGE_BYTES and len(files) > 1 else None
                for path, size in zip(files, sizes, strict=True)
            ]
            for path, size, future in zip(files, sizes, futures, strict=True):
                current = 0 if future else size
                yield future.result() if future else _clean_file(db, home, path, scratch)
                done += size
        finally:
            pool.shutdown(cancel_futures=True)


def _clean_file(db: Connection, home: Home, path: Path, scratch: Path) -> Outcome:
    with reading(path), path.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    with state.connect(home) as state_db:
        known = catalog.imports(state_db, digest)
    found = []
    with home.scratch("rows") as rows:
        try:
            tables = recognise(db, path, rows)
        except NotChainDataError as stray:
            return Outcome(path, digest, [], [], stray)
        for table, layout in tables:
            if layout.kind not in {item.kind for item in known}:
                if layout.kind not in catalog.FACTS:
                    _refuse_second_source(home, path, layout.kind)
                folder = scratch / f"import-{uuid.uuid4().hex[:16]}"
                found.append(clean(db, table, layout, folder, rows, home.period_length))
                if found[-1].reading.first_time:
                    _refuse_second_source(home, path, f"dated {layout.kind}")
    return Outcome(path, digest, known, [cleaned for cleaned in found if cleaned.pieces])


def _refuse_second_source(home: Home, path: Path, kind: str) -> None:
    source = home.settings.source
    if not catalog.is_source(home):
        raise EthgraphError(
            f"{path} holds {kind}, but this home reads the chain from {source.location or source.kind}, "
            "and an import would replace whole periods; make a home for files with `ethgraph --home DIR init`"
        )
