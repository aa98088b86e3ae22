"""The running of the shared SQL on DuckDB."""

from datetime import timedelta
from functools import cache
from pathlib import Path

import sqlglot
from sqlglot import exp

from ethgraph import database
from ethgraph.chain import Chain
from ethgraph.database import Connection
from ethgraph.resources import sql
from ethgraph.sources.repeats import repeated

HASH = "hash(text)"
HASH_KEY = "nullif(nullif(address_hash(text), address_hash(NULL::VARCHAR)), address_hash(''))"
TEXT_KEY = "lower(nullif(text, ''))"
# A staged file is soon deleted, so only the cheapest encodings pay.
QUICK_WRITE = (
    "FORMAT parquet, PARQUET_VERSION v2, COMPRESSION uncompressed, DICTIONARY_SIZE_LIMIT 512, "
    "WRITE_BLOOM_FILTER false"
)


def aggregate(db: Connection, target: Path, period_length: timedelta, chain: Chain) -> Path | None:
    """Writes the calls of the relations (see `raw_tables`) that `db` holds. Returns `Extract.addresses`.

    Hashes group and join in two thirds of the time of text, so they stand for the addresses wherever each
    hash has just one.
    """
    _mark_origins(db, chain)
    (lower_case,) = database.row(db, "extract/addresses")
    db.execute(f"CREATE OR REPLACE TEMP MACRO address_hash(text) AS {HASH}")
    hashed = lower_case and not len(repeated(db.sql("SELECT address_hash(text) FROM spellings")))
    db.execute(f"CREATE OR REPLACE TEMP MACRO address_key(text) AS {HASH_KEY if hashed else TEXT_KEY}")
    database.run(db, "extract/keyed")
    keyed = tuple((f"period_{name}", f"keyed_{name}") for name in ("transactions", "traces", "contracts"))
    _write(db, _for_duckdb("calls", period_length, keyed), target)
    if not hashed:
        return None
    addresses = target.with_suffix(".addresses.parquet")
    _write(db, "SELECT address_hash(text) AS key, text FROM spellings WHERE text <> ''", addresses)
    return addresses


def aggregate_logs(db: Connection, target: Path, period_length: timedelta, chain: Chain) -> Path:
    """Writes the events and token transfers of `period_logs` beside `target`. Returns `Extract.logs`."""
    _mark_origins(db, chain)
    logs = target.with_suffix(".logs.parquet")
    _write(db, _for_duckdb("logs", period_length, (("period_transactions", "chain_transactions"),)), logs)
    return logs


def _mark_origins(db: Connection, chain: Chain) -> None:
    marks = {
        "system_senders": (chain.system_senders, "VARCHAR"),
        "system_types": (chain.system_types, "BIGINT"),
        "deposit_types": (chain.deposit_types, "BIGINT"),
    }
    for name, (values, type_) in marks.items():
        db.execute(f"SET VARIABLE {name} = ?::{type_}[]", [list(values)])
    has_marks = any(values for values, _ in marks.values())
    database.run(db, "extract/origins" if has_marks else "extract/one_origin")


def _write(db: Connection, query: str, target: Path) -> None:
    db.execute("SET preserve_insertion_order = false")
    # DuckDB cannot tell that few traces are creations, and would build its hash tables of the large sides.
    db.execute("SET disabled_optimizers = 'join_order,build_side_probe_side'")
    db.execute(f"COPY ({query}) TO ? ({QUICK_WRITE})", [str(target)])
    db.execute("RESET disabled_optimizers")


@cache
def _for_duckdb(name: str, period_length: timedelta, renamed: tuple[tuple[str, str], ...]) -> str:
    text = sql(f"extract/{name}").replace("@period_seconds", str(int(period_length.total_seconds())))
    query = exp.replace_tables(sqlglot.parse_one(text, "bigquery"), dict(renamed))
    # Counting distinct hashes is several times as quick. Among a million senders, two share one with a
    # chance of 3 in 100 million.
    for distinct in list(query.find_all(exp.Distinct)):
        (column,) = distinct.expressions
        column.replace(sqlglot.parse_one(f"IF({column} IS NULL, NULL, hash({column}))"))
    return str(query.sql("duckdb"))
