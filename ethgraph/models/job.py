"""A training job, which needs only the artifact store: `python -m ethgraph.models.job JOB_URI`."""

import logging
import sys
import tempfile
from contextlib import ExitStack
from datetime import datetime
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict

from ethgraph.errors import EthgraphError, PassingError
from ethgraph.models.gate import Metric, SkippedError, Verdict
from ethgraph.progress import log, working
from ethgraph.settings import Settings
from ethgraph.settings.classifier import ClassifierSettings
from ethgraph.settings.forecast import ForecastSettings
from ethgraph.settings.train import TrainSettings
from ethgraph.state.registry import TASKS, Task
from ethgraph.storage import Store


class Job(BaseModel):
    name: str
    data_through: datetime
    promoted: dict[Task, str]
    """The versions that the candidates are judged against."""
    train: TrainSettings
    classifier: ClassifierSettings
    forecast: ForecastSettings

    def version(self, task: Task) -> str:
        return f"{task}-{self.name}"


class Outcome(BaseModel):
    model_config = ConfigDict(ser_json_inf_nan="constants")

    status: Literal["promoted", "rejected", "skipped"]
    reason: str
    metrics: tuple[Metric, ...] = ()
    no_gpu: str | None = None
    """Why the job ran on the CPU, if its settings allowed a GPU."""


def save_job(store: Store, job: Job) -> str:
    store.write_text(f"jobs/{job.name}.json", job.model_dump_json())
    return f"{store.uri.rstrip('/')}/jobs/{job.name}.json"


def open_job(uri: str) -> tuple[Store, Job]:
    location, _, name = uri.rpartition("/jobs/")
    store = Store(location)
    if (text := store.read_text(f"jobs/{name}")) is None:
        raise EthgraphError(f"there is no training job at {uri}; check that this worker can see `artifacts`")
    return store, Job.model_validate_json(text)


def outcome(store: Store, version: str) -> Outcome | None:
    text = store.read_text(f"outcomes/{version}.json")
    return None if text is None else Outcome.model_validate_json(text)


def run(uri: str, scratch: Path | None = None) -> None:
    """Trains and judges each model. A retry keeps those that an earlier try finished.

    Working files go under `scratch`, else under TMPDIR.
    """
    from ethgraph.graph.snapshot import Snapshot
    from ethgraph.models import classifier, forecaster
    from ethgraph.models.device import why_no_gpu

    store, job = open_job(uri)
    settings = Settings(train=job.train, classifier=job.classifier, forecast=job.forecast)
    with ExitStack() as stack:
        snapshot = Snapshot(stack.enter_context(store.fetch_folder(f"snapshots/{job.name}")))
        stored = store.names("models")
        promoted = {
            task: stack.enter_context(store.fetch_folder(f"models/{version}"))
            for task, version in job.promoted.items()
            if f"models/{version}" in stored
        }

        def train(task: Task, folder: Path) -> Verdict:
            if task == "classifier":
                return classifier.train(snapshot, settings, folder, promoted.get(task))
            return forecaster.train(
                snapshot, settings, folder, promoted.get(task), promoted.get("classifier")
            )

        for task in TASKS:
            version = job.version(task)
            if (result := outcome(store, version)) is None:
                log.info("Training the %s", task)
                drafts = tempfile.TemporaryDirectory(prefix="ethgraph-", dir=scratch)
                folder = Path(stack.enter_context(drafts)) / task
                folder.mkdir()
                try:
                    with working(f"Training the {task}"):
                        verdict = train(task, folder)
                except SkippedError as error:
                    result = Outcome(status="skipped", reason=str(error))
                else:
                    result = Outcome(
                        status="promoted" if verdict.passed else "rejected",
                        reason=verdict.reason,
                        metrics=verdict.metrics,
                    )
                    if verdict.passed:
                        store.put_folder(folder, f"models/{version}")
                result.no_gpu = why_no_gpu(job.train)
                store.write_text(f"outcomes/{version}.json", result.model_dump_json())
            if task == "classifier" and result.status == "promoted":
                promoted[task] = stack.enter_context(store.fetch_folder(f"models/{version}"))


if __name__ == "__main__":
    logging.basicConfig(format="%(message)s")
    log.setLevel(logging.INFO)
    try:
        run(sys.argv[1])
    except EthgraphError as fault:
        log.error("%s", fault)
        sys.exit(1 if isinstance(fault, PassingError) else 2)
