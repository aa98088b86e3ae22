"""The running of the shared SQL on DuckDB."""

from datetime import timedelta
from functools import cache
from pathlib import Path

import sqlglot

from ethgraph import database
from ethgraph.database import Connection
from ethgraph.resources import sql
from ethgraph.sources.raw_tables import RELATIONS
from ethgraph.sources.repeats import repeated
from ethgraph.warehouse.staged import Extract as Extract

HASH = "hash(text)"
HASH_KEY = "nullif(nullif(address_hash(text), address_hash(NULL::VARCHAR)), address_hash(''))"
TEXT_KEY = "lower(nullif(text, ''))"
# A staged file is soon deleted, so only the cheapest encodings pay.
QUICK_WRITE = (
    "FORMAT parquet, PARQUET_VERSION v2, COMPRESSION uncompressed, DICTIONARY_SIZE_LIMIT 512, "
    "WRITE_BLOOM_FILTER false"
)


def aggregate(db: Connection, target: Path, period_length: timedelta) -> Path | None:
    """Writes the calls of the `RELATIONS` that `db` holds. Returns `Extract.addresses`.

    Hashes group and join in two thirds of the time of text, so they stand for the addresses wherever each
    hash has just one.
    """
    db.execute("SET preserve_insertion_order = false")
    (lower_case,) = database.row(db, "extract/addresses")
    db.execute(f"CREATE OR REPLACE TEMP MACRO address_hash(text) AS {HASH}")
    hashed = lower_case and not len(repeated(db.sql("SELECT address_hash(text) FROM spellings")))
    db.execute(f"CREATE OR REPLACE TEMP MACRO address_key(text) AS {HASH_KEY if hashed else TEXT_KEY}")
    database.run(db, "extract/keyed")
    # DuckDB cannot tell that few traces are creations, and would build its hash tables of the large sides.
    db.execute("SET disabled_optimizers = 'join_order,build_side_probe_side'")
    _write(db, _calls_for_duckdb(period_length), target)
    db.execute("RESET disabled_optimizers")
    if not hashed:
        return None
    addresses = target.with_suffix(".addresses.parquet")
    _write(db, "SELECT address_hash(text) AS key, text FROM spellings WHERE text <> ''", addresses)
    return addresses


def _write(db: Connection, query: str, target: Path) -> None:
    db.execute(f"COPY ({query}) TO ? ({QUICK_WRITE})", [str(target)])


@cache
def _calls_for_duckdb(period_length: timedelta) -> str:
    text = sql("extract/calls").replace("@period_seconds", str(int(period_length.total_seconds())))
    keyed = {relation: relation.replace("period_", "keyed_") for relation in RELATIONS}
    return str(sqlglot.exp.replace_tables(sqlglot.parse_one(text, "bigquery"), keyed).sql("duckdb"))
