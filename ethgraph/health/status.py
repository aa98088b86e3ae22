"""A home's health. It never waits for the writer."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from ethgraph.errors import EthgraphError
from ethgraph.home import Home
from ethgraph.periods import Period, between, now
from ethgraph.pipeline import chain_files, labels, publishing
from ethgraph.publish import versions
from ethgraph.sources.source import open_source
from ethgraph.state import attempts, label_feeds, ledger, overrides, registry, spend
from ethgraph.state.attempts import Attempt
from ethgraph.state.registry import Run
from ethgraph.state.spend import Spend


@dataclass(frozen=True)
class Gap:
    """A period that is not loaded, or whose last reload did not succeed."""

    period: Period
    outcome: str
    """missing (never tried), waiting, budget or failed."""
    cause: str


@dataclass(frozen=True)
class Feed:
    name: str
    synced_at: datetime | None
    fault: str | None


@dataclass(frozen=True)
class Status:
    home: str
    source: str
    period: str
    periods: int
    transactions: int
    data_from: datetime | None
    data_through: datetime | None
    gaps: list[Gap]
    empty_periods: int
    """Periods within the loaded span that the source is not expected to hold, as between two imports."""
    waiting: list[str]
    """Imported rows that wait for a partner file."""
    spend: Spend | None
    label_files: int
    overrides: int
    feeds: list[Feed]
    models: list[Run]
    """The promoted model of each task, and its newest run if that is another."""
    published_at: datetime | None
    unpublished_changes: bool
    problems: list[str]
    """What is stale or failing. `status --check` exits non-zero if there is any."""


def status(home: Home) -> Status:
    settings, loads, history = home.settings, ledger.loads(home), registry.runs(home)
    start, through = (min(loads).start, max(loads).end) if loads else (None, None)
    try:
        expected, unreadable = open_source(home).expected(), []
    except EthgraphError as fault:  # such as an unmounted export, which must not hide the rest
        expected, unreadable = [], [str(fault)]
    gaps = _gaps(home, set(expected) - set(loads))
    span = between(start, through, home.period_length) if start and through else []
    synced = attempts.latest(home, "labels")
    feeds = [_feed(name, synced.get(name)) for name in labels.feed_names(home)]
    shown = {*registry.promoted(history).values(), *{run.task: run for run in history}.values()}
    published_at, unpublished = versions.published_at(home), publishing.stale(home)
    problems = [
        *unreadable,
        *_data_problems(home, through, gaps),
        *_label_problems(home, feeds),
        *_model_problems(home, through, history),
        *_publish_problems(home, published_at, unpublished),
    ]
    return Status(
        home=str(home.root),
        source=settings.source.kind,
        period=settings.period,
        periods=len(loads),
        transactions=sum(load.transactions for load in loads.values()),
        data_from=start,
        data_through=through,
        gaps=gaps,
        empty_periods=len(set(span) - set(loads) - {gap.period for gap in gaps}),
        waiting=chain_files.waiting(home),
        spend=spend.this_month(home)
        if settings.source.kind == "bigquery" or settings.labels.oli_dataset
        else None,
        label_files=len(label_feeds.imports(home)),
        overrides=len(overrides.current(home)),
        feeds=feeds,
        models=[run for run in history if run in shown],
        published_at=published_at,
        unpublished_changes=unpublished,
        problems=problems,
    )


def _gaps(home: Home, missing: set[Period]) -> list[Gap]:
    gaps = {period: Gap(period, "missing", "") for period in missing}
    for subject, attempt in attempts.latest(home, "ingest").items():
        if subject[:1].isdigit():
            period = Period.containing(datetime.fromisoformat(subject), home.period_length)
            if attempt.outcome != "done":
                gaps[period] = Gap(period, attempt.outcome, attempt.cause)
    return [gaps[period] for period in sorted(gaps)]


def _feed(name: str, attempt: Attempt | None) -> Feed:
    if attempt is None:
        return Feed(name, None, None)
    return Feed(name, attempt.succeeded_at, attempt.cause if attempt.outcome != "done" else None)


def _data_problems(home: Home, through: datetime | None, gaps: list[Gap]) -> list[str]:
    problems = []
    if through is None:
        problems.append("no period is loaded")
    elif now() - through > home.settings.status.data_periods * home.period_length:
        problems.append(f"the data is stale: it ends at {through:%Y-%m-%d %H:%M}")
    if failed := [gap for gap in gaps if gap.outcome == "failed"]:
        others = f", and so did {len(failed) - 1} more" if len(failed) > 1 else ""
        problems.append(f"{failed[-1].period} failed to load{others}: {failed[-1].cause}")
    return problems


def _label_problems(home: Home, feeds: list[Feed]) -> list[str]:
    oldest = now() - timedelta(days=home.settings.status.label_days)
    return [
        f"the feed {feed.name} is stale: "
        + (f"it last synced on {feed.synced_at:%Y-%m-%d}" if feed.synced_at else "it has never synced")
        for feed in feeds
        if feed.synced_at is None or feed.synced_at < oldest
    ]


def _model_problems(home: Home, through: datetime | None, history: list[Run]) -> list[str]:
    promoted = registry.promoted(history)
    problems = [] if promoted else ["no model is promoted"]
    for task, run in promoted.items():
        if through and through - run.data_through > timedelta(days=home.settings.status.model_days):
            problems.append(
                f"the {task} is stale: it was trained on data through {run.data_through:%Y-%m-%d}"
            )
    return problems + _failure(home, "train")


def _publish_problems(home: Home, published_at: datetime | None, unpublished: bool) -> list[str]:
    problems = _failure(home, "publish")
    if published_at is None:
        problems.append("nothing is published")
    elif unpublished and now() - published_at > home.settings.status.data_periods * home.period_length:
        problems.append(f"the published tables are stale: they date from {published_at:%Y-%m-%d %H:%M}")
    return problems


def _failure(home: Home, stage: attempts.Stage) -> list[str]:
    failed = [attempt for attempt in attempts.latest(home, stage).values() if attempt.outcome == "failed"]
    return [f"the last try to {stage} failed: {attempt.cause}" for attempt in failed]
