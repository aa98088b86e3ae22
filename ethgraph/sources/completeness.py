"""When BigQuery or AWS holds the whole of a day, and which days to ask about."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime, time, timedelta
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

from ethgraph.errors import NotReadyError
from ethgraph.home import Home
from ethgraph.periods import Period, between, now, parse_time, utc
from ethgraph.state import attempts
from ethgraph.state.ledger import Load

if TYPE_CHECKING:
    import pyarrow as pa

GENESIS = parse_time("2015-07-30")
# Since the Merge, blocks are a whole number of slots apart.
MERGE = parse_time("2022-09-16")
SLOT = timedelta(seconds=12)
DEFAULT_DAYS = 90


class Block(NamedTuple):
    """A row of `sql/bigquery/check.sql`."""

    number: int
    mined_at: datetime
    block_hash: str
    declared: int
    copies: int
    transactions: int
    traced: int
    internal: int
    contracts: int


@dataclass(frozen=True)
class Counts:
    """A whole period."""

    version: str
    transactions: int
    internal: int


def first_time(home: Home) -> datetime | None:
    """`source.start`, which may be written as a day or as a time."""
    start = home.settings.source.start
    if start is None:
        return None
    return utc(start if isinstance(start, datetime) else datetime.combine(start, time()))


@dataclass(frozen=True)
class DailySource:
    """What BigQuery and AWS have in common: every day since the first, the newest of them still settling."""

    home: Home

    def expected(self) -> list[Period]:
        """From `source.start` to yesterday, newest first."""
        today = Period.containing(now(), self.home.period_length).start
        first = first_time(self.home) or today - timedelta(
            days=self.home.settings.graph.window_days or DEFAULT_DAYS
        )
        return between(max(first, GENESIS), today, self.home.period_length)[::-1]

    def unsettled(self, loads: Mapping[Period, Load]) -> list[Period]:
        """The newest loaded days, and any that was last seen while the source could still change it."""
        days, tried = timedelta(days=self.home.settings.source.recheck_days), attempts.of_periods(self.home)

        def seen_at(load: Load) -> datetime:
            last = tried.get(load.period)
            return max(load.loaded_at, (last and last.succeeded_at) or load.loaded_at)

        newest = max(loads, default=None)
        return [
            period
            for period in sorted(loads, reverse=True)
            if (newest and period.start > newest.start - days) or seen_at(loads[period]) < period.end + days
        ]


def require_ended(period: Period) -> None:
    if now() < period.end:
        raise NotReadyError(f"{period} has not ended in UTC; it can be loaded after that")


def parameters(period: Period) -> dict[str, datetime]:
    return {
        "period_start": period.start,
        "period_end": period.end,
        "before": period.start - period.length,
        "after": period.end + period.length,
    }


def judge(period: Period, rows: "pa.Table") -> Counts:
    """Judges the rows of `sql/bigquery/check.sql`. Raises NotReadyError, saying what the period lacks."""
    blocks = [Block(**row) for row in rows.sort_by("number").to_pylist()]
    blocks = [block._replace(mined_at=utc(block.mined_at)) if block.copies else block for block in blocks]
    inside = [block for block in blocks if block.copies and period.start <= block.mined_at < period.end]
    if lack := _missing_block(period, blocks, inside) or _missing_rows(inside):
        raise NotReadyError(f"{period} is not whole at the source: {lack}; it will be loaded once it is")
    version = hashlib.sha256(repr([block[2:] for block in inside]).encode()).hexdigest()[:32]
    return Counts(
        version, sum(block.transactions for block in inside), sum(block.internal for block in inside)
    )


def _missing_block(period: Period, blocks: list[Block], inside: list[Block]) -> str | None:
    if not inside:
        return "it has no blocks"
    first, last = inside[0], inside[-1]
    present, slotted = {block.number for block in blocks if block.copies}, period.start >= MERGE
    for earlier, later in pairwise(inside):
        if later.number != earlier.number + 1:
            return f"block {earlier.number + 1:,} is missing"
    for block in blocks:
        if not block.copies and (block.transactions or block.traced or block.internal):
            return f"block {block.number:,} is missing"
    present.add(0)  # it is dated 1970
    if (
        first.number
        and first.number - 1 not in present
        and not (slotted and first.mined_at < period.start + SLOT)
    ):
        return f"its blocks start at {first.mined_at:%H:%M:%S}, and block {first.number - 1:,} is missing"
    if last.number + 1 not in present and not (slotted and last.mined_at + SLOT >= period.end):
        return f"its blocks stop at {last.mined_at:%H:%M:%S}, and block {last.number + 1:,} is missing"
    return None


def _missing_rows(inside: list[Block]) -> str | None:
    for block in inside:
        if block.copies > 1:
            return f"block {block.number:,} is there {block.copies} times"
        if block.transactions != block.declared:
            return (
                f"block {block.number:,} declares {block.declared} transactions and has {block.transactions}"
            )
    for block in inside:
        if block.traced != block.declared:
            return (
                f"block {block.number:,} has traces for {block.traced} of its {block.declared} transactions"
            )
    return None
