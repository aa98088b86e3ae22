"""The fields that a layout can map, and the SQL that reads each from a column of any type."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import timedelta

from duckdb import DuckDBPyRelation as Relation

from ethgraph import database
from ethgraph.database import Connection
from ethgraph.periods import now


@dataclass(frozen=True)
class Reader:
    macro: str
    """Of `sql/landing/readers.sql`. It takes text, and gives NULL for what it cannot read."""
    type: str
    expected: str
    """Completes "... is not"."""


_ADDRESS = Reader("read_address", "VARCHAR", "an address (0x and 40 hexadecimal digits)")
_COUNT = Reader("read_count", "BIGINT", "a whole number")
_ETHER = Reader("read_ether", "DECIMAL(38,0)", "an amount of ether with one clear decimal mark")
_HEX = "hexadecimal data (0x and digits)"

FIELDS = {
    "hash": Reader("read_hash", "VARCHAR", "a transaction hash (0x and 64 hexadecimal digits)"),
    "from_address": _ADDRESS,
    "to_address": _ADDRESS,
    "created": _ADDRESS,
    "address": _ADDRESS,
    "value": Reader("read_wei", "DECIMAL(38,0)", "a whole number of wei"),
    "ether_in": _ETHER,
    "ether_out": _ETHER,
    "ether_shown": _ETHER,
    "input": Reader("read_input", "VARCHAR", _HEX),
    "method": Reader("read_text", "VARCHAR", "text"),
    "shown_time": Reader("read_text", "VARCHAR", "text"),
    "gas": _COUNT,
    "gas_price": _COUNT,
    "gas_used": _COUNT,
    "nonce": _COUNT,
    "transaction_index": _COUNT,
    "transaction_count": _COUNT,
    "block_number": _COUNT,
    "block_timestamp": Reader(
        "read_time", "TIMESTAMP", "a time in the chain's life, such as 2024-10-19 10:00:00"
    ),
    "chain_id": _COUNT,
    "l1_fee": Reader("read_wei", "DECIMAL(38,0)", "a whole number of wei"),
    "status": Reader("read_status", "BIGINT", "a status (1 for success, 0 for failure)"),
    "is_error": Reader("read_is_error", "BOOLEAN", "a status that Etherscan writes"),
    "error": Reader("read_text", "VARCHAR", "text"),
    "trace_type": Reader("read_trace_type", "VARCHAR", "a type of trace, such as call, create or suicide"),
    "call_type": Reader("read_trace_type", "VARCHAR", "a type of call, such as call or delegatecall"),
    "trace_address": Reader("read_trace_address", "VARCHAR", "a trace address, such as 0,2,1"),
    "bytecode": Reader("read_bytecode", "VARCHAR", _HEX),
    "function_sighashes": Reader("read_selectors", "VARCHAR[]", "a list of selectors"),
    "selector": Reader("read_selector", "VARCHAR", "a selector (0x and 8 hexadecimal digits)"),
    "signature": Reader("read_text", "VARCHAR", "text"),
}

_INTEGERS = {prefix + size for prefix in ("", "u") for size in ("tinyint", "smallint", "integer", "bigint")}


def define_readers(db: Connection) -> None:
    """Gives a connection the macros that `read` names."""
    database.run(db, "landing/definitions")
    database.run(db, "landing/readers")
    db.execute("SET VARIABLE latest_time = ?", [(now() + timedelta(days=2)).replace(tzinfo=None)])


def read_fields(rows: Relation, columns: Mapping[str, str]) -> Relation:
    """Every field in its type, `rounded`, and `unreadable`: the first field whose cell makes no sense.

    `columns` gives the column of `rows` for each field that the file has.
    """
    types = {name: type_.id for name, type_ in zip(rows.columns, rows.types, strict=True)}
    named = ", ".join(f'"{name}" AS raw_{field}' for field, name in columns.items())
    kept = ", row" if "row" in types else ""
    typed = {field: types[name] for field, name in columns.items()}
    cells = {field: read(field, f"raw_{field}", type_) for field, type_ in typed.items()}
    values = ", ".join(
        f"({cells.get(field, 'NULL')})::{own.type} AS {field}" for field, own in FIELDS.items()
    )
    unreadable = " ".join(
        f"WHEN {field} IS NULL AND NOT is_blank({as_text(f'raw_{field}', type_)}) THEN '{field}'"
        for field, type_ in typed.items()
    )
    return (
        rows.project(named + kept)
        .project(f"*, {values}")
        .project(
            f"*, getvariable('rounds') OR {_rounded(typed)} AS rounded, CASE {unreadable} END AS unreadable"
        )
    )


def as_text(column: str, type_: str) -> str:
    return f"'0x' || hex({column})" if type_ == "blob" else f"{column}::VARCHAR"


def read(field: str, column: str, type_: str) -> str:
    """SQL for a field from a column whose DuckDB type has the id `type_`. NULL where it makes no sense.

    Parquet's numbers and times are only checked: a detour through text would double the time.
    """
    macro = FIELDS[field].macro
    if type_ in _INTEGERS | {"decimal"} and macro in {"read_count", "read_wei", "read_status"}:
        return f"{macro.replace('read', 'checked')}({column})"
    if type_.startswith(("timestamp", "date")) and macro == "read_time":
        zoned = "zone" in type_ or "tz" in type_
        return f"checked_time({'utc_time' if zoned else ''}({column})::TIMESTAMP)"
    return f"{macro}({as_text(column, type_)})"


def _rounded(typed: Mapping[str, str]) -> str:
    if {typed.get("value"), typed.get("ether_in")} & {"double", "float"}:
        return "true"
    if "ether_in" in typed:
        return "lost_decimals(greatest(ether_in, ether_out), shown_time)"
    if "ether_shown" in typed:
        return "ether_shown > 0"
    return "lost_digits(raw_value, value)" if typed.get("value") == "varchar" else "false"
