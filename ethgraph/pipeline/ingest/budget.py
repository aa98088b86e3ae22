"""What a plan would cost, and what the budget can spare. Asking is free, and changes nothing."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

from ethgraph.errors import BudgetError, EthgraphError
from ethgraph.home import Home
from ethgraph.periods import Period, now
from ethgraph.pipeline.ingest.plan import Due, due
from ethgraph.sources.source import Metered, OptIn, Source, open_source
from ethgraph.state import ledger, spend

Action = Literal["load", "reload", "recheck"]


@dataclass(frozen=True)
class Line:
    period: Period
    action: Action
    bytes: int = 0
    obstacle: Literal["over the cap", "over the budget"] | None = None


@dataclass(frozen=True)
class Quote:
    periods: list[Line]
    bytes: int = 0
    usd: float = 0
    """At the on-demand list price, as if the free tier were used up."""
    spend: "spend.Spend | None" = None
    """None where the source is free."""
    scheduled_need: int = 0
    opt_ins: Sequence[OptIn] = ()


def quote(home: Home, periods: Sequence[Period] | None = None, *, force: bool = False) -> Quote:
    source, loads = open_source(home), ledger.loads(home)
    work = due(home, source, periods, force=force)

    def action(item: Due) -> Action:
        return "recheck" if item.recheck else "reload" if item.period in loads else "load"

    if not isinstance(source, Metered):
        return Quote([Line(item.period, action(item)) for item in work])
    month, need = spend.this_month(home), source.scheduled_need()
    lines, left = [], month.left
    for item, price in zip(work, source.prices([item.period for item in work]), strict=True):
        load_bytes = 0 if item.recheck else price.load_bytes
        size = price.check_bytes + load_bytes
        if max(price.check_bytes, load_bytes) > home.settings.bigquery.max_gb_per_query * spend.GB:
            lines.append(Line(item.period, action(item), size, "over the cap"))
            continue
        left -= size
        fits = left >= (need if item.backfill else 0)
        lines.append(Line(item.period, action(item), size, None if fits else "over the budget"))
    total = sum(line.bytes for line in lines)
    yesterday = Period.containing(now() - home.period_length, home.period_length)
    sample = max((item.period for item in work), default=yesterday)
    return Quote(lines, total, spend.usd(total), month, need, source.opt_ins(sample))


def paying(source: Source, backfill: bool) -> Source:
    return source.as_backfill() if backfill and isinstance(source, Metered) else source


def can_spare_check(home: Home, source: Source, period: Period) -> bool:
    """Whether the budget has room for a check beyond the daily one."""
    if not isinstance(source, Metered):
        return True
    (price,) = source.prices([period])
    return spend.this_month(home).left > source.scheduled_need() + price.check_bytes + price.load_bytes


def with_need(source: Source, fault: EthgraphError, period: Period, rest: list[Period]) -> EthgraphError:
    """A budget stop says what the whole of the remaining work needs."""
    if isinstance(fault, BudgetError) and isinstance(source, Metered) and rest:
        with suppress(EthgraphError):
            need = spend.gb(
                sum(price.check_bytes + price.load_bytes for price in source.prices([period, *rest]))
            )
            return BudgetError(f"stopped with {len(rest) + 1} periods to go, which need {need}: {fault}")
    return fault
