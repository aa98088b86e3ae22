"""Which periods to load or check again, and in what order. Planning is free."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from ethgraph.errors import EthgraphError
from ethgraph.home import Home
from ethgraph.periods import EPOCH, Period, between, now
from ethgraph.sources.completeness import GENESIS
from ethgraph.sources.source import Metered, Source, open_source
from ethgraph.state import attempts, ledger

# The budget provides for one recheck of a period a day. A sooner one is paid for like a backfill.
RECHECK_INTERVAL = timedelta(hours=12)


@dataclass(frozen=True)
class Due:
    period: Period
    force: bool = False
    recheck: bool = False
    backfill: bool = False
    """It may not use what the month's scheduled runs need."""


def periods_between(home: Home, start: datetime | None, end: datetime | None) -> list[Period]:
    """The periods of a range, newest first, without those that have not ended. Either bound may be open."""
    if start and end and start >= end:
        raise EthgraphError("--from must be before --to, which is not included; for one day, name the next")
    known = sorted({*open_source(home).expected(), *ledger.loads(home)})
    finished = Period.containing(now(), home.period_length).start
    start = start or (known[0].start if known else finished)
    last = max(finished, known[-1].end) if known else finished
    end = min(end, last) if end else known[-1].end if known else last
    return between(max(start, GENESIS), end, home.period_length)[::-1] if start < end else []


def due(home: Home, source: Source, periods: Sequence[Period] | None, *, force: bool = False) -> list[Due]:
    """What `ingest` would do, with the scheduled work first so that a budget stop cannot hold it up."""
    loads, tried = ledger.loads(home), attempts.of_periods(home)
    wanted = source.expected() if periods is None else periods
    work = {
        period: Due(period, force, backfill=force or periods is not None or not is_recent(home, period))
        for period in wanted
        if force or period not in loads
    }
    rechecks = {}
    for period in source.unsettled(loads):
        if period not in work and (periods is None or period in periods):
            last = tried.get(period)
            again = last is not None and last.outcome != "budget" and now() < last.at + RECHECK_INTERVAL
            rechecks[period] = Due(period, recheck=True, backfill=again or periods is not None)
    everything = [*work.values(), *rechecks.values()]
    return sorted(everything, key=lambda item: item.backfill) if isinstance(source, Metered) else everything


def scheduled(home: Home, source: Source, besides: Period | None) -> list[Due]:
    """What a scheduled run does besides loading its own period: the rechecks, and a few gaps."""
    loads, tried = ledger.loads(home), attempts.of_periods(home)
    work = {item.period: item for item in due(home, source, None)}
    for period, last in reversed(tried.items()):  # a backfill that the budget stopped resumes by itself
        if last.outcome == "budget" and period not in loads:
            work.setdefault(period, Due(period, backfill=True))
    work = {period: item for period, item in work.items() if period != besides}

    def turn(item: Due) -> datetime:
        """Gaps that failed go to the back of the line, so that they cannot starve the others."""
        last = tried.get(item.period)
        return last.at if item.backfill and last and last.outcome != "budget" else EPOCH

    gaps = sorted((item for item in work.values() if not item.recheck), key=turn)
    chosen = [item for item in work.values() if item.recheck] + gaps[: home.settings.source.gaps_per_run]
    return sorted(chosen, key=lambda item: item.backfill)


def is_recent(home: Home, period: Period) -> bool:
    """Whether loading it is the schedule's own work, perhaps a little late."""
    return now() < period.end + timedelta(days=max(1, home.settings.source.recheck_days))
