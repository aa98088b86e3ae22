"""The columns that are read in place, and the one type that each is read in."""

from collections.abc import Iterable

import pyarrow as pa

from ethgraph.sources import raw_tables

COLUMNS = {name: tuple(table.columns) for name, table in raw_tables.RAW_TABLES.items()}
HASHES = {"hash", "transaction_hash"}

TEXT, INTEGER, WEI, TIME = pa.string(), pa.int64(), pa.decimal128(38, 0), pa.timestamp("us")
_TYPES = {
    raw_tables.TEXT: TEXT,
    raw_tables.INTEGER: INTEGER,
    raw_tables.WEI: WEI,
    raw_tables.TIME: TIME,
    raw_tables.TEXTS: pa.list_(TEXT),
}
_FRACTION = "error('column value has a fraction, so it is not wei')"
# BigQuery exports nine decimal places, and DuckDB's cast would round.
_WEI_OF_DECIMAL = (
    f"CASE WHEN value = 0 THEN 0 WHEN value <> trunc(value) THEN {_FRACTION} ELSE value::DECIMAL(38, 0) END"
)
# By way of the shortest text, so that 1e23 stays a round number. A fraction that is only rounding goes.
_WEI_OF_DOUBLE = f"""CASE
    WHEN value = 0 THEN 0
    WHEN abs(value - round(value)) > abs(value) * 1e-14 THEN {_FRACTION}
    ELSE round(value)::VARCHAR::DECIMAL(38, 0)
END"""


def type_of(name: str) -> pa.DataType:
    return _TYPES[raw_tables.COLUMN_TYPES[name]]


def is_rounded(field: pa.Field) -> bool:
    return type_of(field.name) == WEI and field.type in (pa.float32(), pa.float64())


def is_usual(field: pa.Field) -> bool:
    """Whether `sql_of` can read it."""
    target, written = type_of(field.name), field.type
    if target == TIME:
        return bool(pa.types.is_timestamp(written))
    if target == INTEGER:
        return bool(pa.types.is_signed_integer(written))
    if target == WEI:
        return bool(pa.types.is_decimal128(written) or is_rounded(field))
    return bool(written == target or (target == TEXT and written == pa.large_string()))


def sql_of(names: Iterable[str], present: pa.Schema) -> str:
    """A select list of the columns in their types, with NULL for those that are not present."""

    def column(name: str) -> str:
        if name not in present.names:
            return "NULL"
        if type_of(name) == TIME:  # a cast from a zoned time is slow
            zoned = "::TIMESTAMPTZ" if present.field(name).type.tz else ""
            return f'make_timestamp(epoch_us("{name}"{zoned}))'
        if is_rounded(present.field(name)):
            return _WEI_OF_DOUBLE
        if type_of(name) == WEI and present.field(name).type.scale:
            return _WEI_OF_DECIMAL
        return "nullif(trace_address, '[]')" if name == "trace_address" else f'"{name}"'

    return ", ".join(f'{column(name)}::{raw_tables.COLUMN_TYPES[name]} AS "{name}"' for name in names)


def copied(field: pa.Field) -> pa.Field:
    """As a copy holds it."""
    return pa.field(field.name, field.type if is_rounded(field) else type_of(field.name))


def converted(name: str, column: pa.Array) -> pa.Array:
    """To its `copied` type, from any that exports use. Raises Arrow's errors rather than lose a digit."""
    target = copied(pa.field(name, column.type)).type
    if target == TIME and pa.types.is_integer(column.type):
        column = column.cast(pa.int64()).cast(pa.timestamp("s"))
    elif target == TIME and not pa.types.is_timestamp(column.type):
        raise pa.ArrowTypeError("it must be a timestamp")
    return column.cast(target)
