"""Loading periods from the home's source.

The command calls `attempt` or `ingest`. The DAG calls `is_ready` while it waits, then `load`, and in a
scheduled run `catch_up`.
"""

from collections.abc import Sequence
from dataclasses import replace

from ethgraph.errors import BudgetError, EthgraphError, NotReadyError
from ethgraph.home import Home
from ethgraph.periods import Period, now
from ethgraph.pipeline.ingest.budget import paying
from ethgraph.pipeline.ingest.loading import Report, load_each, load_period
from ethgraph.pipeline.ingest.plan import action_for, due, is_recent, scheduled
from ethgraph.progress import log
from ethgraph.sources.daily import DailySource
from ethgraph.sources.source import Metered, Source, open_source
from ethgraph.state import attempts, ledger


def ingest(home: Home, periods: Sequence[Period] | None = None, *, force: bool = False) -> list[Period]:
    """Loads the missing periods, and replaces those that the source changed. Returns what it touched.

    A period's failure is raised after the others have been loaded.
    """
    report = attempt(home, periods, force=force)
    conclude(home, report, ranged=periods is not None)
    return report.loaded


def attempt(
    home: Home, periods: Sequence[Period] | None = None, *, force: bool = False, incomplete: bool = False
) -> Report:
    """Like `ingest`, but reports failures instead of raising them.

    With `incomplete`, a day that BigQuery or AWS holds only part of is loaded as it is, and marked so.
    """
    source = _source(home, incomplete)
    return load_each(home, source, due(home, source, periods, force=force))


def conclude(home: Home, report: Report, *, ranged: bool) -> None:
    """Raises a report's fault, else refreshes the balances if they are due."""
    # Sources deliver a day some hours after it ends, so waiting for that one is no failure.
    report.check(
        period
        for period, fault in report.faults.items()
        if isinstance(fault, NotReadyError) and not ranged and now() < period.end + period.length
    )
    if not ranged and home.settings.bigquery.balances and isinstance(source := open_source(home), Metered):
        source.refresh_balances()


def is_ready(
    home: Home, period: Period, *, force: bool = False, backfill: bool = False, incomplete: bool = False
) -> bool:
    """Whether `load` can go ahead, for a sensor. While it cannot, `status` says why.

    A loaded period is ready at no cost unless forced. Paid checks grow rarer however often this is asked.
    """
    source = paying(_source(home, incomplete), backfill or not is_recent(home, period))
    action = action_for(source, ledger.loads(home).get(period), force=force)
    try:
        if action and isinstance(source, Metered):
            return source.poke(period)
        if action in ("load", "reload"):
            source.version(period)
    except NotReadyError as reason:
        if period.start <= now():  # a period of the future is no gap
            attempts.record(home, "ingest", str(period), "waiting", str(reason))
        log.info("%s", reason)
        return False
    except EthgraphError:
        with attempts.recorded(home, "ingest", str(period)):
            raise
    return True


def load(
    home: Home, period: Period, *, force: bool = False, backfill: bool = False, incomplete: bool = False
) -> bool:
    """Loads one period, and says whether anything changed. A loaded one costs nothing unless forced."""
    source = paying(_source(home, incomplete), backfill or not is_recent(home, period))
    action = action_for(source, ledger.loads(home).get(period), force=force)
    return action is not None and load_period(home, source, period, action)


def catch_up(home: Home, besides: Period | None = None, *, gaps: int | None = None) -> list[Period]:
    """Rechecks, and fills the newest `gaps`, or `source.gaps_per_run`. Returns what it touched.

    `besides` is the run's own period. A gap that must wait, for the source or for next month's budget, is no
    failure: `status` shows it, and a later run takes it up.
    """
    source = open_source(home)
    work = scheduled(home, source, besides, home.settings.source.gaps_per_run if gaps is None else gaps)
    report = load_each(home, source, work)
    backfills = {item.period for item in work if item.backfill}
    report.check(
        period
        for period, fault in report.faults.items()
        if isinstance(fault, NotReadyError) or (isinstance(fault, BudgetError) and period in backfills)
    )
    if isinstance(source, Metered):
        source.refresh_balances()
    return report.loaded


def _source(home: Home, incomplete: bool) -> Source:
    source = open_source(home)
    return replace(source, incomplete=True) if incomplete and isinstance(source, DailySource) else source
