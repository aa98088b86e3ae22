"""Publishing forecasts, and judging them once their horizon has passed."""

from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from pyarrow import feather

from ethgraph import database
from ethgraph.database import Connection
from ethgraph.home import Home
from ethgraph.progress import working
from ethgraph.publish import tables
from ethgraph.warehouse.window import Window

if TYPE_CHECKING:
    from ethgraph.graph.snapshot import Snapshot

# This many wallets' lists give a realised hit rate to within about half a point.
JUDGED_WALLETS = 200_000
JUDGED_RANKS = 100

_FILES = {
    "forecasts": "wallet_forecasts",
    "audiences": "dapp_audiences",
    "co_use_audiences": "co_use_audiences",
    "dapp_contracts": "dapp_contracts",
    "base_rates": "base_rates",
}


def publish(
    home: Home, db: Connection, window: Window, snapshot: "Snapshot", version: str, model: Path
) -> None:
    """Forecasts from the answers in `categories`, fills the tables, and keeps what is to be judged."""
    from ethgraph.models import forecaster

    answers = database.select(db, "publish/published_answers").to_arrow_table()
    answers = answers.append_column("node", [np.arange(snapshot.contracts, dtype=np.int32)])
    with home.scratch("forecasts") as folder:
        with working("Forecasting"), database.making_room(db, home):
            horizon = forecaster.forecast(snapshot, model, home.settings, answers, folder)
        for view, file in _FILES.items():
            db.register(view, feather.read_table(folder / f"{file}.arrow", memory_map=True))
        issue = {
            "forecaster": version,
            "forecast_from": window.through,
            "forecast_to": window.through + horizon,
        }
        tables.fill(db, "forecasts", **issue)
        with database.transaction(db):
            limits = {"since": window.since, "sample": JUDGED_WALLETS, "judged_ranks": JUDGED_RANKS}
            database.run(db, "publish/issue_forecasts", **issue, **limits)
        for view in _FILES:
            db.unregister(view)


def judge(home: Home, db: Connection, window: Window) -> None:
    active_for = timedelta(days=home.settings.forecast.active_days)
    for version, since, start, end in database.run(db, "publish/forecasts_to_judge").fetchall():
        times = {"window_from": since, "forecast_from": start, "forecast_to": end}
        database.run(db, "publish/judge_forecast", version=version, **times)
        database.run(db, "publish/judge_audiences", version=version, active_from=start - active_for, **times)
    database.run(db, "publish/forget_forecasts", through=window.through)
