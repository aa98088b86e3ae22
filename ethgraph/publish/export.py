"""An analyst's query, and its result as a file."""

import re
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb

from ethgraph.errors import EthgraphError
from ethgraph.home import Home
from ethgraph.publish import guard
from ethgraph.publish.reader import open_published, quoted

FORMATS = ("csv", "json", "parquet")

# A spreadsheet runs a cell that starts with one of these. A quote before it keeps it text.
_FORMULA = r"^(\s*[=+@-]|[\t\r])"


@contextmanager
def answer(home: Home, query: str) -> Iterator[duckdb.DuckDBPyRelation]:
    """The rows of the query's last statement. It may read any file, and writes none."""
    with (
        tempfile.TemporaryDirectory(prefix="ethgraph-") as spill,  # the home may be read-only to an analyst
        open_published(home, memory_limit=f"{home.settings.memory_gb}GB", temp_directory=spill) as db,
    ):
        db.execute(f"SET TimeZone = 'UTC'; SET enable_progress_bar = false; {guard.LOCK}")
        try:
            results = [db.sql(text) for text in list(map(guard.reading_only, db.extract_statements(query)))]
            if not results or results[-1] is None:
                raise EthgraphError(
                    "the query gives no rows; write a SELECT, as the published file is read-only"
                )
            yield results[-1]
        except (duckdb.OutOfMemoryException, duckdb.InterruptException):
            raise
        except duckdb.Error as error:
            cause = " ".join(str(error).split("\n\nLINE ")[0].split())
            raise EthgraphError(f"{cause} (`ethgraph query 'SHOW TABLES'` lists the tables)") from None


def write(result: duckdb.DuckDBPyRelation, format: str, target: Path) -> None:
    """The file appears whole or not at all."""
    if not target.parent.is_dir():
        raise EthgraphError(f"{target.parent} is not a folder; make it, or name another file")
    draft = target.with_name(f".{uuid.uuid4().hex}").absolute()
    try:
        if format == "csv":
            defused = dict.fromkeys(
                ("varchar", "enum", "blob"), f"regexp_replace({{}}::VARCHAR, '{_FORMULA}', '''\\1')"
            )
            names = [re.sub(_FORMULA, r"'\1", name) for name in result.columns]
            _cast(result, defused, names).write_csv(str(draft))
        elif format == "json":
            finite = dict.fromkeys(("double", "float"), "if(isfinite({0}), {0}, NULL)")
            _cast(result, finite).query("result", f"COPY result TO {quoted(draft)} (FORMAT json, ARRAY true)")
        else:
            # Parquet would round a 128-bit integer to a double.
            _cast(result, {"hugeint": "{}::DECIMAL(38, 0)"}).write_parquet(str(draft))
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def _cast(
    result: duckdb.DuckDBPyRelation, by_type: dict[str, str], names: list[str] | None = None
) -> duckdb.DuckDBPyRelation:
    return result.select(
        *(
            duckdb.SQLExpression(by_type.get(type_.id, "{}").format(f"#{place}")).alias(name)
            for place, (name, type_) in enumerate(zip(names or result.columns, result.types, strict=True), 1)
        )
    )
