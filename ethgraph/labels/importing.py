"""Importing label files: all of a command's files, or none."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ethgraph import database, tabular
from ethgraph.errors import EthgraphError
from ethgraph.home import Home
from ethgraph.labels import files, store
from ethgraph.labels.documents import NotLabelsError
from ethgraph.labels.mapping import Mapping
from ethgraph.labels.summary import Summary, summarise
from ethgraph.progress import working
from ethgraph.state.label_feeds import import_id


@dataclass(frozen=True)
class Imported:
    files: list[Summary]
    skipped: list[str]


def import_files(home: Home, paths: Sequence[Path]) -> Imported:
    found, strays = tabular.expand(paths, files.SUFFIXES)
    readings, unread = {}, []
    with database.connect(home) as db, working("Reading labels"):
        reader = files.Reader(home, db, Mapping.of(home))
        for path in found:
            try:
                feed = os.fsencode(path.resolve()).decode(errors="backslashreplace")  # DuckDB takes UTF-8
                readings[feed] = reader.read(path)
            except NotLabelsError as error:
                unread.append(str(error))
    if not readings:
        cause = unread[0] if unread else f"no label files are in {', '.join(map(str, paths))}"
        raise EthgraphError(f"{cause}; name a file that has addresses and their usages or categories")
    with store.label_writer(home) as db, working("Storing labels"), database.transaction(db):
        stored = {
            feed: (read, store.replace(db, feed, read, imported=True)) for feed, read in readings.items()
        }
        return Imported(
            summarise(db, home, stored), [*unread, *(f"{path} is no label file" for path in strays)]
        )


def remove(home: Home, wanted: str) -> bool:
    with store.label_writer(home) as db:
        found = [feed for feed in store.feeds(db, imported=True) if import_id(feed).lower() == wanted.lower()]
        for feed in found:
            store.end(db, feed)
    return bool(found)
