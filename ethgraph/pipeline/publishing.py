"""Scoring with the promoted models, and swapping in the analysts' file."""

from contextlib import ExitStack
from pathlib import Path

from ethgraph.home import Home
from ethgraph.periods import now
from ethgraph.pipeline import artifacts
from ethgraph.publish import inputs, versions
from ethgraph.publish.inputs import stale as stale
from ethgraph.state import attempts, label_feeds, registry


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
    from ethgraph import database
    from ethgraph.publish import answers, tables
    from ethgraph.snapshots.accounts import select_accounts
    from ethgraph.warehouse.window import window
    from ethgraph.warehouse.writer import writer

    with ExitStack() as stack:
        scratch = stack.enter_context(home.scratch("publish"))
        db = stack.enter_context(writer(home))
        at, digest, periods, runs = now(), inputs.of_tables(home), window(home), registry.runs(home)
        store = artifacts.store(home)
        models = {
            task: answers.Model(
                run.model_version, stack.enter_context(store.fetch_folder(f"models/{run.model_version}"))
            )
            for task, run in registry.promoted(runs).items()
        }
        classifier, forecaster = models.get("classifier"), models.get("forecaster")
        tables.register_runs(db, runs, registry.metrics(home))
        select_accounts(home, db, periods)
        snapshot = forecast = None
        if models and periods.periods:
            from ethgraph.snapshots.build import build_snapshot

            snapshot = build_snapshot(home, db, periods, scratch / "snapshot")

        # A new model or label file is a rare and deliberate change, and regroups all past activity.
        basis = repr(
            (classifier and classifier.version, label_feeds.imports(home), sorted(label_feeds.synced(home)))
        )
        with database.transaction(db):
            answers.categorise(home, db, periods, at, snapshot, classifier)
            answers.regroup_activity(db, at, basis, restate=restate)
            answers.judge_forecasts(home, db)
            database.run(db, "publish/settle", until=periods.until)
        if snapshot and forecaster:
            forecast = answers.forecast(home, db, periods, snapshot, forecaster, scratch / "forecasts")

        folder = scratch / "version"
        folder.mkdir()
        tables.write_tables(db, folder / home.published_file.name, periods, forecast)
        versions.swap_in(home, folder, at, digest)
