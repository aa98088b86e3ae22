"""Filling the analysts' file from the warehouse."""

from collections.abc import Sequence
from pathlib import Path

import pyarrow as pa

from ethgraph import database
from ethgraph.database import Connection
from ethgraph.progress import working
from ethgraph.publish import schema
from ethgraph.publish.answers import Forecast
from ethgraph.state.registry import Run
from ethgraph.taxonomy import CATEGORIES
from ethgraph.warehouse.window import Window

FORECAST_TABLES = ("wallet_forecasts", "dapp_audiences")

_RUNS = pa.schema(
    dict.fromkeys(("model_version", "task", "status", "reason"), pa.string())
    | dict.fromkeys(("data_through", "trained_at"), pa.timestamp("us"))
)
_METRICS = pa.schema(
    dict.fromkeys(("model_version", "split", "model", "metric"), pa.string()) | {"value": pa.float64()}
)


def register_runs(db: Connection, runs: list[Run], metrics: Sequence[tuple[object, ...]]) -> None:
    """Lets queries read the registry as `runs` and `metrics`."""
    db.register("runs", pa.Table.from_pylist([vars(run) for run in runs], _RUNS))
    figures = [dict(zip(_METRICS.names, row, strict=True)) for row in metrics]
    db.register("metrics", pa.Table.from_pylist(figures, _METRICS))


def write_tables(db: Connection, path: Path, window: Window, forecast: Forecast | None) -> None:
    """Writes every table to a new file that DuckDB 1.0 can read."""
    quoted = str(path).replace("'", "''")
    db.execute(f"ATTACH '{quoted}' AS published (STORAGE_VERSION 'v1.0.0')")
    with working("Totalling the window"):
        database.run(db, "publish/window", since=window.since)
    with database.transaction(db):
        for table in schema.tables():
            db.execute(table.definition("published"))
            if forecast is None and table.name in FORECAST_TABLES:
                continue
            with working(f"Writing {table.name}"):
                database.run(
                    db,
                    f"publish/tables/{table.name}",
                    since=window.since,
                    until=window.until,
                    forecaster=forecast and forecast.version,
                    forecast_to=forecast and forecast.until,
                    categories=list(CATEGORIES),
                )
    db.execute("CHECKPOINT published; DETACH published")
