"""A home as one tar file, and back."""

import io
import json
import sqlite3
import tarfile
import tempfile
from contextlib import closing
from pathlib import Path

from ethgraph import state
from ethgraph.errors import EthgraphError
from ethgraph.formats import refuse_newer
from ethgraph.home import Home
from ethgraph.pipeline import artifacts
from ethgraph.progress import working
from ethgraph.publish import versions
from ethgraph.sources.landing import copies
from ethgraph.state import registry
from ethgraph.warehouse.writer import FORMAT as WAREHOUSE_FORMAT

# It is the last member, so a backup that has it is whole.
SEAL = "backup.json"
FORMATS = {"backup": 1, "state": state.FORMAT, "warehouse": WAREHOUSE_FORMAT}


def backup(home: Home, target: Path) -> None:
    """Writes what cannot be made again, and the published tables. Writers wait meanwhile; readers do not."""
    if target.exists():
        raise EthgraphError(f"{target} exists; name a new file")
    if not target.parent.is_dir():
        raise EthgraphError(f"{target.parent} is not a folder; make it, or name another file")
    with (
        tempfile.TemporaryDirectory(prefix=".backup-", dir=target.parent) as scratch,
        working("Backing up"),
    ):
        draft = Path(scratch) / "backup.tar"
        with copies.changing(home), home.locks.writer(), tarfile.open(draft, "w") as archive:
            _add_home(home, archive, Path(scratch))
            seal = json.dumps(FORMATS).encode()
            member = tarfile.TarInfo(SEAL)
            member.size = len(seal)
            archive.addfile(member, io.BytesIO(seal))
        draft.rename(target)


def restore(home: Home, source: Path) -> None:
    """Makes a home from a backup. It never writes over one."""
    if home.root.exists() and any(home.root.iterdir()):
        raise EthgraphError(f"{home.root} is not empty; move it away, or restore elsewhere with --home")
    home.root.mkdir(parents=True, exist_ok=True)
    # Inside the folder, which may be a mount point. The settings come last: they make it a home.
    with tempfile.TemporaryDirectory(prefix=".restore-", dir=home.root) as scratch, working("Restoring"):
        draft = Home(Path(scratch))
        _unpack(source, draft.root)
        place = artifacts.store(draft)
        for folder in list((draft.root / "models").glob("*")):
            if f"models/{folder.name}" not in place.names("models"):
                place.put_folder(folder, f"models/{folder.name}")
        for path in sorted(draft.root.iterdir(), key=lambda path: path == draft.settings_file):
            if path.name not in (SEAL, "models"):
                path.rename(home.root / path.name)


def _add_home(home: Home, archive: tarfile.TarFile, scratch: Path) -> None:
    copy = Home(scratch)
    with (
        closing(sqlite3.connect(home.state_file)) as live,
        closing(sqlite3.connect(copy.state_file)) as saved,
    ):
        live.backup(saved)
    archive.add(copy.state_file, copy.state_file.name)

    # After a crash the warehouse is only whole together with its write-ahead log.
    paths = [home.settings_file, *home.root.glob("*.csv"), *home.root.glob(f"{home.warehouse_file.name}*")]
    for path in paths:
        archive.add(path.resolve(), path.name)
    if home.landing.exists():
        archive.add(home.landing.resolve(), home.landing.name)
    if current := versions.current(home):
        archive.add(current, f"published/versions/{current.name}")
        for path in (home.published_file, *home.published.glob("report.html")):
            archive.add(path, f"published/{path.name}")

    place = artifacts.store(home)
    usable = {
        f"models/{run.model_version}"
        for run in registry.runs(copy)
        if run.status in ("promoted", "superseded")
    }
    for name in sorted(usable.intersection(place.names("models"))):
        with place.fetch_folder(name) as folder:
            archive.add(folder, name)


def _unpack(source: Path, folder: Path) -> None:
    try:
        with tarfile.open(source) as archive:
            formats = json.load(archive.extractfile(SEAL) or io.BytesIO())
            for store, current in FORMATS.items():
                refuse_newer(source, formats[store], current)
            archive.extractall(folder, filter="data")
    except (tarfile.TarError, KeyError, ValueError, EOFError):
        raise EthgraphError(
            f"{source} is not a whole backup; name a file that `ethgraph backup` wrote"
        ) from None
    if published := versions.current(Home(folder)):
        versions.make_read_only(published / Home(folder).published_file.name)
