"""Telling what a file holds from its columns."""

import re
from pathlib import Path

from ethgraph.database import Connection
from ethgraph.errors import EthgraphError
from ethgraph.sources.landing.layouts import (
    LABEL_MARKS,
    REQUIRED,
    STREAM,
    UNUSED,
    UNUSED_ITEM_TYPES,
    Layout,
    fitting,
    plainest,
    present,
)
from ethgraph.tabular import Table, UnknownColumnsError, open_tables


class NotChainDataError(EthgraphError):
    """A whole table of something else. In a folder it is a stray."""


def recognise(db: Connection, path: Path, scratch: Path) -> list[tuple[Table, Layout]]:
    """What to read from a file: more than one thing from a workbook or a stream."""
    if path.suffix.lower() in {".yaml", ".yml"}:
        raise _labels(path)
    try:
        tables = open_tables(path, lambda keys: bool(fitting(keys)))
    except UnknownColumnsError as error:
        _refuse_lookalikes(path, error.columns, error.keys)
        if any(re.fullmatch("0x[0-9a-f]{40}", key) for key in error.keys if "." not in key) or (
            "address" in error.keys and present(LABEL_MARKS, error.keys)
        ):
            raise _labels(path) from None
        raise NotChainDataError(
            f"{path} has unknown columns ({error.listed}); `ethgraph import --help` names the known ones"
        ) from None
    return [(table, layout) for table in tables for layout in _layouts(db, table, scratch)]


def _layouts(db: Connection, table: Table, scratch: Path) -> list[Layout]:
    if table.has("type") and table.has("item_id"):
        return _stream_layouts(db, table, scratch)
    _refuse_lookalikes(table.path, table.columns, table.keys)
    layout = fitting(table.keys)
    assert layout
    needs = [
        "|".join(layout.columns[field] for field in fields.split("|") if field in layout.columns)
        for fields in REQUIRED[layout.kind]
    ]
    for names in [*needs, layout.columns.get("ether_out")]:
        if names and not present(names, table.keys):
            raise EthgraphError(
                f"{table} looks like {layout.kind}, but has no column {plainest(names)}; "
                "export it with that column"
            )
    return [layout]


def _stream_layouts(db: Connection, table: Table, scratch: Path) -> list[Layout]:
    found = table.scan(
        db,
        ["type"],
        scratch,
        lambda rows: {name for (name,) in rows.project("lower(trim(type::VARCHAR))").distinct().fetchall()},
    )
    if unknown := found - STREAM.keys() - UNUSED_ITEM_TYPES:
        raise EthgraphError(
            f"{table}, column type: {min(unknown)[:40]!r} is not one of {', '.join(STREAM)}; correct it"
        )
    if not found & STREAM.keys():
        raise NotChainDataError(
            f"{table} holds only logs or tokens, which ethgraph does not use; leave it out"
        )
    return [layout for name, layout in STREAM.items() if name in found]


def _refuse_lookalikes(path: Path, columns: tuple[str, ...], keys: frozenset[str]) -> None:
    for name in columns:
        if re.fullmatch(r"value_in\s*\((?!eth\))\w+\)", name.strip(), re.IGNORECASE):
            raise EthgraphError(
                f"{path} is from another chain (column {name}); import Ethereum mainnet's only"
            )
    if mark := present(UNUSED, keys):
        raise NotChainDataError(
            f"{path} holds logs, tokens or transfers (column {mark}), which ethgraph does not use; "
            "import transactions and traces"
        )


def _labels(path: Path) -> EthgraphError:
    return NotChainDataError(f"{path} looks like a label file; give it to `ethgraph labels import`")
