"""Scoring with the promoted models, and what the warehouse remembers of each publish."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

from ethgraph import database
from ethgraph.database import Connection
from ethgraph.home import Home
from ethgraph.progress import working
from ethgraph.taxonomy import CATEGORIES
from ethgraph.warehouse.window import Window

if TYPE_CHECKING:
    from ethgraph.graph.snapshot import Snapshot

# This many wallets' lists give a realised hit rate to within about half a point.
JUDGED_WALLETS = 200_000


@dataclass(frozen=True)
class Model:
    version: str
    folder: Path


@dataclass(frozen=True)
class Forecast:
    version: str
    until: datetime


def categorise(
    home: Home,
    db: Connection,
    window: Window,
    now: datetime,
    snapshot: "Snapshot | None",
    model: Model | None,
) -> None:
    """Leaves every contract's category in the temporary table `categories`, and extends the history."""
    if snapshot is None or model is None:
        database.run(db, "publish/no_scores")
    else:
        from ethgraph.models import classifier

        with working("Classifying contracts"):
            scores = classifier.score(snapshot, model.folder, home.settings)
        db.register("scores", scores.append_column("address", snapshot.addresses(scores["node"].to_numpy())))
    version = model and model.version
    database.run(db, "publish/answers", classifier=version, until=window.until)
    database.run(db, "publish/categories", classifier=version, until=window.until, now=now)
    db.unregister("scores")


def forecast(
    home: Home, db: Connection, window: Window, snapshot: "Snapshot", model: Model, folder: Path
) -> Forecast:
    """Leaves the views `forecasts` and `audiences`, over files in `folder`."""
    from ethgraph.models import forecaster

    categories = database.run(db, "publish/node_categories", categories=list(CATEGORIES)).fetchnumpy()
    folder.mkdir()
    with working("Forecasting"), database.making_room(db, home):
        horizon = forecaster.forecast(snapshot, model.folder, home.settings, categories["category"], folder)
    for view, file in (("forecasts", "wallet_forecasts"), ("audiences", "dapp_audiences")):
        db.register(view, db.read_parquet(database.literal_path(folder / f"{file}.parquet")))
    with database.transaction(db):
        database.run(
            db,
            "publish/issue_forecasts",
            forecaster=model.version,
            since=window.since,
            until=window.until,
            forecast_to=window.until + horizon,
            sample=JUDGED_WALLETS,
        )
    return Forecast(model.version, window.until + horizon)


def judge_forecasts(home: Home, db: Connection) -> None:
    due = database.run(db, "publish/forecasts_to_judge", period_seconds=home.period_length.total_seconds())
    for version, since, start, end in due.fetchall():
        times = {"window_from": since, "forecast_from": start, "forecast_to": end}
        database.run(db, "publish/judge_forecast", version=version, **times)


def regroup_activity(db: Connection, now: datetime, basis: str, *, restate: bool) -> None:
    """Computes `category_activity` again where loads touched it, and all of it when `basis` is new."""
    buckets = database.run(db, "publish/regroup_buckets", basis=basis, restate=restate).fetchall()
    with working("Grouping activity by category"):
        for grain, first, last in buckets:
            database.run(db, "publish/regroup", grain=grain, first=first, last=last, now=now)
