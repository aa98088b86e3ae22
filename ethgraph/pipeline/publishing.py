"""Scoring with the promoted models, and swapping in the analysts' file."""

from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

from ethgraph.formats import read_manifest
from ethgraph.home import Home
from ethgraph.periods import now
from ethgraph.pipeline import artifacts
from ethgraph.publish import inputs, versions
from ethgraph.state import attempts, registry

if TYPE_CHECKING:
    from ethgraph.graph.snapshot import Snapshot


def publish(home: Home, *, restate: bool = False) -> Path:
    from ethgraph.page.report import write_report

    with attempts.recorded(home, "publish"):
        _publish_tables(home, restate)
    with home.locks.writer(), home.scratch("report") as scratch:
        write_report(home, home.published_file.resolve(), scratch / "report.html")
        (scratch / "report.html").replace(home.published / "report.html")
        versions.prune(home)
        home.clear_abandoned_scratch()
    return home.published_file


def _publish_tables(home: Home, restate: bool) -> None:
    from ethgraph.labels.mapping import Mapping
    from ethgraph.publish.edition import Edition
    from ethgraph.publish.scoring import Model
    from ethgraph.warehouse.window import window
    from ethgraph.warehouse.writer import writer

    with ExitStack() as stack:
        scratch = stack.enter_context(home.scratch("publish"))
        db = stack.enter_context(writer(home))
        Mapping.of(home)  # reading an old mapping rewrites it, which would change the digest
        at, digest, periods, runs = now(), inputs.of_tables(home), window(home), registry.runs(home)

        def model(run: registry.Run) -> Model:
            if run.outdated:
                return Model(run.model_version, None)
            folder = stack.enter_context(artifacts.store(home).fetch_folder(f"models/{run.model_version}"))
            read_manifest(folder)  # a damaged model is named even when nothing needs scoring
            return Model(run.model_version, folder)

        def snapshot() -> "Snapshot":
            from ethgraph.graph.snapshot import Snapshot
            from ethgraph.snapshots.build import build_snapshot

            stored = artifacts.stored_snapshot(home, inputs.of_snapshot(home))
            return Snapshot(stored) if stored else build_snapshot(home, db, periods, scratch / "snapshot")

        models = {task: model(run) for task, run in registry.promoted(runs).items()}
        (scratch / "version").mkdir()
        Edition(home, db, periods, runs, models, at, restate).write(scratch / "version", snapshot)
        versions.swap_in(home, scratch / "version", at, digest)
