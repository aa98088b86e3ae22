"""Training in three steps, so that the middle one can run on a worker that has no home."""

import secrets
from datetime import datetime, timedelta

from ethgraph.errors import EthgraphError
from ethgraph.formats import read_manifest
from ethgraph.home import Home
from ethgraph.periods import now
from ethgraph.pipeline import artifacts
from ethgraph.state import attempts, registry
from ethgraph.state.registry import TASKS, Run
from ethgraph.warehouse.window import window

# A daily schedule would otherwise find a training that ended just after its tick too young, and slip a day.
SCHEDULE_SLACK = timedelta(hours=12)


class NothingToTrain(EthgraphError):
    pass


def due(home: Home) -> bool:
    """Whether the last training is old enough, or skipped a model that newer data may now allow."""
    history = registry.runs(home)
    if not history:
        return True
    promoted, until = registry.promoted(history), window(home).until
    lacking = [run for run in history[-len(TASKS) :] if run.task not in promoted]
    if any(run.status == "skipped" and run.data_through < until for run in lacking):
        return True
    return now() - history[-1].trained_at >= timedelta(days=home.settings.train.every_days) - SCHEDULE_SLACK


def train(home: Home, as_of: datetime | None = None) -> list[Run]:
    from ethgraph.models import job

    uri = prepare(home, as_of)
    with attempts.recorded(home, "train"), home.scratch("train") as scratch:
        job.run(uri, scratch)
    return conclude(home, uri)


def prepare(home: Home, as_of: datetime | None = None) -> str:
    """Stores a snapshot and a job for `ethgraph.models.job`. Returns the job's URI."""
    if not window(home, as_of).periods:
        when = f" that ends by {as_of:%Y-%m-%d %H:%M}" if as_of else ""
        raise NothingToTrain(
            f"no period{when} is loaded, so there is nothing to train on; import or ingest first"
        )

    from ethgraph.models.job import Job, save_job
    from ethgraph.snapshots.accounts import select_accounts
    from ethgraph.snapshots.build import build_snapshot
    from ethgraph.warehouse.writer import writer

    settings, store = home.settings, artifacts.store(home)
    name = f"{now():%Y%m%dT%H%M%S}-{secrets.token_hex(2)}"
    with home.scratch("snapshot") as scratch:
        with writer(home) as db:
            artifacts.prune(home)
            periods = window(home, as_of)
            select_accounts(home, db, periods)
            build_snapshot(home, db, periods, scratch / name)
            registry.open_job(home, name)
        store.put_folder(scratch / name, f"snapshots/{name}")
    job = Job(
        name=name,
        data_through=periods.until,
        promoted={task: run.model_version for task, run in registry.promoted(registry.runs(home)).items()},
        train=settings.train,
        classifier=settings.classifier,
        forecast=settings.forecast,
    )
    return save_job(store, job)


def conclude(home: Home, uri: str) -> list[Run]:
    """Records what the job decided, promotes what passed, and prunes."""
    from ethgraph.models.job import open_job, outcome

    with attempts.recorded(home, "train"):
        store, job = open_job(uri)
        candidates, figures = [], []
        for task in TASKS:
            version = job.version(task)
            if (result := outcome(store, version)) is None:
                raise EthgraphError(f"job {job.name} has not trained the {task}; run its training task again")
            if result.status == "promoted":
                _require_whole(home, version)
            candidates.append(
                Run(version, task, job.name, job.data_through, result.status, result.reason, now())
            )
            figures += [(version, m.split, m.model, m.metric, m.value) for m in result.metrics]
        runs = registry.conclude(home, job.name, candidates, figures, job.promoted)
        with home.locks.writer():
            artifacts.prune(home)
    return runs


def rollback(home: Home, task: str | None = None) -> list[Run]:
    """Undoes the newest promotion: one task's, or all that the newest training made. Returns what is back."""
    if task not in (None, *TASKS):
        raise EthgraphError(f"{task!r} is not a task; name {' or '.join(TASKS)}")
    history = registry.runs(home)
    current = [run for run in registry.promoted(history).values() if task in (None, run.task)]
    if not current:
        raise EthgraphError(f"no {task or 'model'} is promoted, so there is nothing to roll back")
    newest = max(current, key=history.index).job
    earlier = registry.rollback_targets(history)
    targets = [earlier[run.task] for run in current if run.job == newest and run.task in earlier]
    if not targets:
        raise EthgraphError(f"there is no earlier {task or 'model'} to roll back to; see `ethgraph models`")
    for target in targets:
        _require_whole(home, target.model_version)
    registry.roll_back(home, targets)
    return targets


def _require_whole(home: Home, version: str) -> None:
    with artifacts.store(home).fetch_folder(f"models/{version}") as folder:
        read_manifest(folder)
