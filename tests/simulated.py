"""Small simulated homes whose models train in seconds."""

from ethgraph.home import Home
from ethgraph.pipeline import labels
from ethgraph.pipeline.ingest import ingest
from ethgraph.pipeline.setup import init
from ethgraph.settings import merge
from ethgraph.snapshots.accounts import select_accounts
from ethgraph.snapshots.build import build_snapshot
from ethgraph.warehouse.window import window
from ethgraph.warehouse.writer import writer

QUICK = {"classifier": {"trees": 24, "steps": 2}, "forecast": {"steps": 60, "cuts": 2, "candidates": 40}}
END = "2025-03-01T12:00:00"


def simulated_home(folder, period="hour", *, loaded=True, **settings):
    """A home of the simulated chain up to END, with its periods and labels in, unless `loaded` is false."""
    home = init(Home(folder), "simulator", period, **merge(QUICK | {"simulator": {"end": END}}, settings))
    if loaded:
        ingest(home)
        labels.sync(home)
    return home


def snapshot_of(home, folder, as_of=None):
    with writer(home) as db:
        periods = window(home, as_of)
        select_accounts(home, db, periods)
        return build_snapshot(home, db, periods, folder)
