"""From one table of a user's file to checked, typed Parquet pieces."""

import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path

import duckdb
from duckdb import DuckDBPyRelation as Relation

from ethgraph import database, evm
from ethgraph.database import Connection
from ethgraph.errors import EthgraphError, one_line
from ethgraph.home import Home
from ethgraph.resources import sql
from ethgraph.sources.landing import spelling
from ethgraph.sources.landing.catalog import Cleaned
from ethgraph.sources.landing.fields import FIELDS, as_text, define_readers, read_fields
from ethgraph.sources.landing.layouts import Layout, plainest, present
from ethgraph.sources.landing.survey import survey
from ethgraph.tabular import Table
from ethgraph.tabular.records import Records


@contextmanager
def cleaner(home: Home) -> Iterator[Connection]:
    """A connection that `clean` can use."""
    with database.connect(home) as db:
        define_readers(db)
        db.create_function("dispatched_selectors", evm.dispatched_selectors, ["VARCHAR"], "VARCHAR[]")
        db.execute("SET preserve_insertion_order = false")
        db.execute("SET enable_progress_bar = true; SET enable_progress_bar_print = false")
        yield db


def clean(
    db: Connection, table: Table, layout: Layout, folder: Path, scratch: Path, period_length: timedelta
) -> Cleaned:
    """Writes the table's pieces under `folder`, or raises EthgraphError for its first bad row."""
    columns = _columns(table, layout)
    names = list(dict.fromkeys([*columns.values(), *(["type"] if layout.item_type else [])]))

    def land(rows: Relation) -> None:
        shutil.rmtree(folder, ignore_errors=True)
        _set(db, day_first=None, decimal_comma=None)
        if layout.item_type:
            rows = rows.filter(f"lower(trim(type::VARCHAR)) = '{layout.item_type}'")
        _define(db, read_fields(rows, columns), layout)
        if "row" in rows.columns:
            _set(db, decimal_comma=spelling.decimal_comma(db, columns))
            if "block_timestamp" in columns:
                _set(db, day_first=spelling.day_first(db, table, columns["block_timestamp"]))
            _refuse_first_fault(db, table, columns, rows)
        seconds, by_block = int(period_length.total_seconds()), layout.kind != "balances"
        database.run(db, "landing/land", folder=str(folder), seconds=seconds, by_block=by_block)

    def attempt(**variables: bool) -> Cleaned:
        _set(db, **variables)
        table.scan(db, names, scratch, land)
        return survey(db, table, layout, folder)

    # BigQuery's JSON has no trace_address where it is NULL.
    addressed = "trace_address" in columns and (
        table.has("trace_address")
        or (isinstance(table, Records) and bool(present("subtraces|item_id", table.keys)))
    )
    try:
        cleaned = attempt(addressed=addressed, rounds=False)
        # Two things show only in the rows as a whole, and are so rare that the file is then read again.
        if addressed and _lacks_addresses(db, cleaned):
            cleaned = attempt(addressed=False)
        if cleaned.reading.wei and database.row(db, "landing/rounds")[0]:
            cleaned = attempt(rounds=True)
    except duckdb.Error as error:
        cause = one_line(error) or f"{str(error).splitlines()[0]}; if the file is damaged, export it again"
        raise EthgraphError(f"{table} could not be imported: {cause}") from None
    return cleaned


def _columns(table: Table, layout: Layout) -> dict[str, str]:
    """The file's column for each field. JSON may have a key in records that were not sampled."""
    found = {field: present(names, table.keys) for field, names in layout.columns.items()}
    if isinstance(table, Records):
        for field, names in layout.columns.items():
            found[field] = found[field] or plainest(names)
    return {field: name for field, name in found.items() if name}


def _define(db: Connection, rows: Relation, layout: Layout) -> None:
    rows.create_view("fields")
    db.execute(f"CREATE OR REPLACE VIEW cleaned AS {sql(f'landing/clean/{layout.kind}')}")
    db.execute(f"CREATE OR REPLACE VIEW checked AS {sql('landing/checked')}")


def _set(db: Connection, **variables: bool | None) -> None:
    for name, value in variables.items():
        db.execute(f"SET VARIABLE {name} = ?::BOOLEAN", [value])


def _refuse_first_fault(db: Connection, table: Table, columns: Mapping[str, str], rows: Relation) -> None:
    first = db.view("checked").filter("fault IS NOT NULL").project("row, fault").order("row").limit(1)
    for row, fault in first.fetchall():
        field = next(name for name in (fault, "ether_in", "ether_shown", "block_number") if name in columns)
        name = columns[field]
        text = as_text(f'"{name}"', rows.types[rows.columns.index(name)].id)
        ((cell,),) = rows.filter(f"row = {row}").project(text).fetchall()
        raise table.fault(row, name, _problem(field, cell))


def _problem(field: str, cell: str | None) -> str:
    if not cell:
        return "the cell is empty; fill it in, or remove the row"
    shown = repr(cell if len(cell) < 80 else cell[:70] + "...")
    if field == "l1_fee" or (field == "chain_id" and cell[0].isdigit()):
        return f"it is {shown}, so these rows are from another chain"
    if FIELDS[field].type == "VARCHAR" and "e+" in cell.lower():
        return f"a spreadsheet has turned this into the number {shown}; import the original export"
    if field == "value" and cell.isascii() and cell.isdigit():
        return f"{shown} is more wei than there is; correct it, or remove the row"
    return f"{shown} is not {FIELDS[field].expected}; correct it, or remove the row"


def _lacks_addresses(db: Connection, cleaned: Cleaned) -> bool:
    """Whether an empty trace_address column means "not known": a transaction has only one top-level trace."""
    if not any(piece.repeats for piece in cleaned.pieces):
        return False
    return bool(database.row(db, "landing/lacks_addresses")[0])
