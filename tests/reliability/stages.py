"""The life of a small home, as stages that can each be broken off and run again."""

import multiprocessing
import shutil
import sys
import time
import traceback
from dataclasses import dataclass
from pathlib import Path

import pyarrow.parquet as pq
from pyarrow import csv

from ethgraph.errors import one_line
from ethgraph.home import Home
from ethgraph.models import job
from ethgraph.pipeline import artifacts, chain_files, labels, training
from ethgraph.pipeline.ingest import ingest
from ethgraph.pipeline.publishing import publish
from ethgraph.pipeline.setup import init
from ethgraph.sources import simulator
from ethgraph.state import ledger, registry
from tests.simulated import QUICK, simulated_home
from tests.tables import published_tables

# Children start with the libraries loaded, so that a fault lands in the work rather than in the imports.
PROCESSES = multiprocessing.get_context("forkserver")
PROCESSES.set_forkserver_preload(
    [__name__, "ethgraph.models.classifier", "ethgraph.models.forecaster", "ethgraph.page.report", "pandas"]
)


def newest_job(home):
    return f"{artifacts.store(home).uri}/jobs/{registry.jobs(home)[-1].name}.json"


STAGES = {
    "import": lambda home, inputs: chain_files.import_files(home, [inputs / "later"]),
    "ingest": lambda home, inputs: ingest(home, list(ledger.loads(home))[1:3], force=True),
    "label sync": lambda home, inputs: labels.sync(home),
    "training": lambda home, inputs: job.run(training.prepare(home)),
    "promotion": lambda home, inputs: training.conclude(home, newest_job(home)),
    "publishing": lambda home, inputs: publish(home),
}


@dataclass(frozen=True)
class Checkpoint:
    before: Path
    seconds: float
    tables: dict
    """What a clean run publishes after this stage."""


def write_inputs(inputs):
    """Eight simulated hours as a user's files, in two overlapping exports, and their labels."""
    chain = simulated_home(inputs / "chain", loaded=False, simulator={"transactions": 1200, "wallets": 500})
    periods = sorted(simulator.open_source(chain).expected())[-8:]
    for folder, span in (("earlier", periods[:6]), ("later", periods[5:])):
        (inputs / folder).mkdir()
        for period in span:
            raw = simulator.raw_period(chain, period)
            for name in ("transactions", "traces"):
                pq.write_table(getattr(raw, name), inputs / folder / f"{name}-{period}.parquet")
    csv.write_csv(simulator.signatures(chain), inputs / "later" / "signatures.csv")
    csv.write_csv(simulator.labels(chain), inputs / "labels.csv")
    return simulator.labels(chain)["address"][0].as_py()


def clean_run(folder, inputs, feed_url):
    overridden = write_inputs(inputs)
    feeds = {"feeds": [{"name": "feed", "url": feed_url}]}
    home = init(Home(folder / "home"), period="hour", labels=feeds, **QUICK)
    chain_files.import_files(home, [inputs / "earlier"])
    labels.set_override(home, overridden, "social", "analyst")
    publish(home)
    checkpoints = {}
    for name in STAGES:
        before = copy(home.root, folder / name).root
        process, _ = start(name, home, inputs)
        started = time.monotonic()
        process.join()
        seconds = time.monotonic() - started
        assert process.exitcode == 0
        checkpoints[name] = Checkpoint(
            before, seconds, outcome(name, copy(home.root, folder / f"{name} done"))
        )
    return checkpoints


def outcome(name, home):
    """The tables that follow from a finished stage."""
    if name == "training":
        STAGES["promotion"](home, None)
    publish(home)
    return published_tables(home)


def copy(source, target):
    return Home(shutil.copytree(source, target, symlinks=True, dirs_exist_ok=True))


def start(name, home, inputs):
    """Returns once the stage has begun in another process, which sends the line that it fails with."""
    ours, theirs = PROCESSES.Pipe()
    process = PROCESSES.Process(target=_run, args=(name, home.root, inputs, theirs))
    process.start()
    theirs.close()
    ours.recv()
    return process, ours


def _run(name, root, inputs, pipe):
    pipe.send("started")
    try:
        STAGES[name](Home(root), inputs)
    except Exception as error:
        pipe.send(one_line(error) or traceback.format_exc())
        sys.exit(1)
