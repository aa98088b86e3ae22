"""Making the next published file: from the start, or from the last one where only decisions have changed."""

from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

import duckdb
import pyarrow as pa

from ethgraph import database
from ethgraph.database import Connection
from ethgraph.errors import EthgraphError
from ethgraph.home import Home
from ethgraph.labels.resolve import resolve
from ethgraph.publish import categories, forecasts, inputs, scoring, tables, versions
from ethgraph.publish.reader import quoted
from ethgraph.publish.scoring import Model
from ethgraph.signatures import builtin
from ethgraph.state import ledger, registry
from ethgraph.taxonomy import CATEGORIES
from ethgraph.warehouse.window import Window, thin_periods

if TYPE_CHECKING:
    from ethgraph.graph.snapshot import Snapshot

_RUNS = pa.schema(
    dict.fromkeys(("model_version", "task", "status", "reason"), pa.string())
    | dict.fromkeys(("data_through", "trained_at"), pa.timestamp("us"))
)
_METRICS = pa.schema(
    dict.fromkeys(("model_version", "split", "model", "metric"), pa.string()) | {"value": pa.float64()}
)


@dataclass(frozen=True)
class Edition:
    """One publish. Its maker holds the warehouse, as `db`."""

    home: Home
    db: Connection
    window: Window
    runs: list[registry.Run]
    models: Mapping[registry.Task, Model]
    at: datetime
    restate: bool

    def write(self, folder: Path, snapshot: Callable[[], "Snapshot"]) -> None:
        """Makes the file in `folder`. It asks for the window's snapshot only if it must score."""
        db, file = self.db, folder / self.home.published_file.name
        scores = inputs.of_scores(self.home, self.runs)
        self._register_runs()
        resolve(db, self.home)
        database.run(db, "publish/account_labels")
        has_previous = self._attach_previous()
        never_loaded = not db.execute("SELECT 1 FROM addresses LIMIT 1").fetchall()
        if never_loaded and has_previous and db.execute("SELECT 1 FROM previous.accounts LIMIT 1").fetchall():
            raise EthgraphError(
                f"{self.home.warehouse_file} is empty, and the published tables are not; restore a backup or "
                f"load the data again, or delete {self.home.published} to publish empty tables"
            )

        basis, kept = self._basis(scores), db.execute("FROM scoring").fetchall()
        if has_previous and kept == [(basis,)] and versions.copy_current(self.home, basis, file):
            with tables.attached(db, file):
                self._amend()
        else:
            with tables.attached(db, file):
                basis = self._make(snapshot, scores, has_previous)
        versions.seal(file, basis)

    def _amend(self) -> None:
        db = self.db
        with database.transaction(db):
            categories.decide(db, self.window, self.at, restate=self.restate)
        with database.transaction(db):
            database.run(db, "publish/amend_accounts")
            database.run(db, "publish/amend_forecasts")
        tables.fill(db, "decisions")

    def _make(self, take_snapshot: Callable[[], "Snapshot"], scores: str, has_previous: bool) -> str:
        from ethgraph.publish import data

        home, db, window = self.home, self.db, self.window
        classifier, forecaster = self.models.get("classifier"), self.models.get("forecaster")
        self._register_facts()
        database.run(db, "snapshot/window_accounts", since=window.since, until=window.until)
        if snapshot := take_snapshot() if window.periods else None:
            scoring.find_wallet_kinds(db, snapshot)
            with _meanwhile(db, lambda: data.write(home, db, window, has_kinds=True)):
                classified = scoring.classify(home, snapshot, classifier)
            scoring.register(db, snapshot, classified)
            del classified
        else:
            data.write(home, db, window, has_kinds=False)

        with database.transaction(db):
            if snapshot:
                scoring.keep(db, window, classifier)
            forecasts.judge(home, db, window)
            categories.decide(db, window, self.at, restate=self.restate)
            basis = self._basis(scores)
            db.execute("INSERT INTO scoring VALUES (?)", [basis])
        tables.fill(db, "decisions")
        if snapshot is None:
            return basis

        tables.fill(db, "scores", categories=list(CATEGORIES))
        db.execute("DROP TABLE scored").unregister("scores").unregister("likenesses")
        if classifier and not classifier.folder and has_previous:
            database.run(db, "publish/carry_probabilities", outdated=classifier.version)
        if forecaster and forecaster.folder:
            forecasts.publish(home, db, window, snapshot, forecaster.version, forecaster.folder)
        elif forecaster and has_previous:
            database.run(db, "publish/carry_forecasts", outdated=forecaster.version)
            database.run(db, "publish/amend_forecasts")
        return basis

    def _basis(self, scores: str) -> str:
        return inputs.digest(scores, database.row(self.db, "publish/scoring_labels"))

    def _attach_previous(self) -> bool:
        """False where there is none, or it is damaged."""
        try:
            self.db.execute(f"ATTACH {quoted(self.home.published_file.resolve())} AS previous (READ_ONLY)")
        except duckdb.Error as error:
            if database.is_damage(error):
                return False
            raise
        return True

    def _register_runs(self) -> None:
        figures = [dict(zip(_METRICS.names, row, strict=True)) for row in registry.metrics(self.home)]
        self.db.register("runs", pa.Table.from_pylist([vars(run) for run in self.runs], _RUNS))
        self.db.register("metrics", pa.Table.from_pylist(figures, _METRICS))

    def _register_facts(self) -> None:
        thin = [period.start for period in thin_periods(ledger.loads(self.home))]
        known = builtin.functions() | builtin.events()
        self.db.register("thin", pa.table({"period_start": pa.array(thin, pa.timestamp("us"))}))
        self.db.register(
            "builtin_signatures", pa.table({"key": list(known), "signature": list(known.values())})
        )


@contextmanager
def _meanwhile(db: Connection, work: Callable[[], None]) -> Iterator[None]:
    """Does `work` on another thread, which has `db` to itself until the end of the block."""
    with ThreadPoolExecutor(1) as pool:
        done = pool.submit(work)
        try:
            yield
            done.result()
        finally:
            while not done.done():  # after Ctrl-C; one interrupt may fall between two statements
                db.interrupt()
                wait([done], timeout=0.1)
