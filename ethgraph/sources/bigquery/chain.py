"""The chain source over BigQuery's `crypto_ethereum`."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Self

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ethgraph import buckets, database
from ethgraph.errors import NotReadyError
from ethgraph.periods import Period, now
from ethgraph.progress import log, working
from ethgraph.sources import completeness
from ethgraph.sources.bigquery import queries
from ethgraph.sources.bigquery.query import Query
from ethgraph.sources.source import OptIn, Price, SourceError
from ethgraph.state import attempts, ledger, spend
from ethgraph.warehouse.staged import Extract

if TYPE_CHECKING:
    from ethgraph.sources.bigquery.runner import Result, Runner

DAY = timedelta(days=1)
# A scheduled day usually takes this many checks. The headroom is for larger days, late ones and reloads.
CHECKS_TO_LOAD = 2
HEADROOM = 1.25
LONGEST_PAUSE = timedelta(hours=6)


@dataclass(frozen=True)
class BigQuerySource(completeness.DailySource):
    backfill: bool = False
    _whole: dict[Period, completeness.Counts] = field(default_factory=dict)

    @cached_property
    def runner(self) -> "Runner":
        from ethgraph.sources.bigquery.runner import (
            Runner,
        )  # `status` lists the gaps without Google's libraries

        return Runner(self.home)

    def version(self, period: Period) -> str | None:
        if period.end <= completeness.GENESIS:
            return None
        self._check(period).discard()
        return self._whole[period].version

    def poke(self, period: Period) -> bool:
        checks = [job.started_at for job in self._jobs("check", period, 2 * DAY) if job.key is None]
        last = attempts.of_periods(self.home).get(period)
        # Each pause is as long as the whole wait so far, so a day's wait costs about ten checks.
        waiting = checks and last and last.outcome == "waiting"
        if waiting and now() < checks[-1] + min(checks[-1] - checks[0], LONGEST_PAUSE):
            return False
        if period.end > completeness.GENESIS:
            self._check(period)  # its job is left for the load that follows
        return True

    def extract(self, period: Period, version: str, target: Path) -> Extract:
        counted = self._whole[period]
        result = self.runner.run(self._calls(period, version), self._keep())
        counts: Counter[str] = Counter()
        _write(_counted(result.batches(), counts), target)
        # The newest rows of the public tables can be rolled back between the check and the scan.
        if (counts["transactions"], counts["internal"]) != (counted.transactions, counted.internal):
            result.discard()
            raise NotReadyError(
                f"{period} changed in BigQuery while it was being read; it will be read again"
            )
        exact = all(column.field_type not in ("FLOAT", "FLOAT64") for column in result.rows.schema)
        job = result.job
        return Extract(
            period, target, None, "bigquery", version, job.started_at, True, exact, job.billed or 0
        )

    def as_backfill(self) -> Self:
        return replace(self, backfill=True)

    def scheduled_need(self) -> int:
        """The cost of a day's load, checks, feeds and balances, for each day left and one more."""
        recent, side_work = spend.jobs(self.home, now() - 7 * DAY), Counter[date]()
        for job in recent:
            if job.purpose == "feed":
                side_work[job.started_at.date()] += job.reserved if job.billed is None else job.billed
        days = math.ceil((spend.this_month(self.home).ends_at - now()) / DAY) + 1
        need = days * (self._daily_bytes + max(side_work.values(), default=0))
        if self.home.settings.bigquery.balances:
            need += math.ceil(days / self.home.settings.bigquery.balances_every_days) * self._balances_bytes
        return round(need * HEADROOM)

    def prices(self, periods: Sequence[Period]) -> list[Price]:
        def price(period: Period) -> Price:
            check, calls = (
                queries.check(self.home.settings, period),
                queries.calls(self.home.settings, period),
            )
            return Price(period, self.runner.price(check), self.runner.price(calls))

        first = [price(period) for period in periods[:1]]  # signs in once, and fails once
        with working(f"Pricing {len(periods)} periods"), ThreadPoolExecutor(8) as pool:
            return first + list(pool.map(price, periods[1:]))

    def opt_ins(self, period: Period) -> list[OptIn]:
        settings = self.home.settings

        def added(query: Query, base: int = 0) -> int | None:
            try:
                return self.runner.price(query) - base
            except SourceError:
                return None

        base = self.runner.price(queries.calls(settings, period, columns=()))
        columns = [
            OptIn(f"source.{name}", getattr(settings.source, name), size, 1)
            for name in queries.OPT_IN
            for size in [added(queries.calls(settings, period, columns=[name]), base)]
        ]
        size, every = added(queries.balances(settings, period)), settings.bigquery.balances_every_days
        return [*columns, OptIn("bigquery.balances", settings.bigquery.balances, size, every)]

    def refresh_balances(self) -> bool:
        from ethgraph.warehouse.reference import replace_balances
        from ethgraph.warehouse.writer import writer

        settings, newest = self.home.settings, max(ledger.loads(self.home), default=None)
        last = attempts.latest(self.home, "balances").get("")
        read_at = last and last.succeeded_at
        fresh = read_at and now().date() < read_at.date() + settings.bigquery.balances_every_days * DAY
        if not settings.bigquery.balances or newest is None or fresh:
            return False
        with attempts.recorded(self.home, "balances"), self.home.scratch("balances") as folder:
            with working("Reading balances"):
                result = self.runner.run(replace(queries.balances(settings, newest), key=str(read_at)))
                _write(result.batches(), folder / "balances.parquet")
            with writer(self.home) as db:
                replace_balances(db, db.read_parquet(database.literal_path(folder / "balances.parquet")))
        log.info("Read %s balances", f"{result.rows.total_rows:,}")
        return True

    def _check(self, period: Period) -> "Result":
        completeness.require_ended(period)
        paid_for = any(job.key for job in self._jobs("period", period, DAY))
        if (self.backfill or period not in ledger.loads(self.home)) and not paid_for:
            # No check is bought for a period that the cap or the budget would then refuse.
            check_bytes = self.runner.price(queries.check(self.home.settings, period))
            self.runner.admit(queries.calls(self.home.settings, period), self._keep(), besides=check_bytes)
        result = self.runner.run(queries.check(self.home.settings, period), self._keep())
        try:
            self._whole[period] = completeness.judge(period, result.table())
        except NotReadyError:
            result.discard()
            raise
        return result

    def _calls(self, period: Period, version: str) -> Query:
        """A retry has the same key. After a load, or a change at the source, the key is another."""
        loaded = ledger.loads(self.home).get(period)
        return replace(
            queries.calls(self.home.settings, period), key=f"{version} {loaded and loaded.loaded_at}"
        )

    def _jobs(self, purpose: spend.Purpose, period: Period, within: timedelta) -> list[spend.Job]:
        jobs = spend.jobs(self.home, now() - within)
        return [job for job in jobs if (job.purpose, job.subject) == (purpose, str(period))]

    def _keep(self) -> int:
        return self.scheduled_need() if self.backfill else 0

    @cached_property
    def _daily_bytes(self) -> int:
        """By the newest days, however small the days of a backfill are. Yesterday may not be there yet."""
        days = [Period.containing(now() - back * DAY, DAY) for back in (1, 2, 3)]
        checks = CHECKS_TO_LOAD + self.home.settings.source.recheck_days
        return max(price.load_bytes + checks * price.check_bytes for price in self.prices(days))

    @cached_property
    def _balances_bytes(self) -> int:
        return self.runner.price(queries.balances(self.home.settings, Period.containing(now() - DAY, DAY)))


def _counted(batches: Iterator[pa.RecordBatch], counts: Counter[str]) -> Iterator[pa.RecordBatch]:
    for batch in batches:
        counts["transactions"] += (
            pc.sum(batch["tx_count"].filter(pc.equal(batch["kind"], "normal"))).as_py() or 0
        )
        counts["internal"] = pc.max(batch["internal_traces"]).as_py() or counts["internal"]
        yield batch.drop_columns("internal_traces")


def _write(batches: Iterator[pa.RecordBatch], target: Path) -> None:
    """Stages a result with whole wei and naive UTC times, as the other sources do."""

    def staged(type_: pa.DataType) -> pa.DataType:
        if pa.types.is_decimal(type_):
            return pa.decimal128(38, 0)
        return pa.timestamp("us") if pa.types.is_timestamp(type_) else type_

    first = next(batches)
    schema = pa.schema((column.name, staged(column.type)) for column in first.schema)
    with buckets.faults(str(target.parent)), pq.ParquetWriter(target, schema) as writer:
        for batch in chain([first], batches):
            writer.write_batch(batch.cast(schema))
