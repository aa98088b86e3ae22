"""When a chain made each block, roughly, known without any data."""

from bisect import bisect_right
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import NamedTuple

from ethgraph.periods import EPOCH, utc

_DAY = 86_400


class Milestone(NamedTuple):
    block: int
    seconds: int
    """Its Unix time."""
    drift_days: int
    """How far the blocks from here on may lie from a straight line to the next milestone."""


@dataclass(frozen=True)
class Clock:
    milestones: tuple[Milestone, ...]
    block_seconds: tuple[float, float]
    """The least and the most that a block may take on average, past the last milestone."""

    @property
    def genesis(self) -> datetime:
        return EPOCH + timedelta(seconds=self.milestones[0].seconds)

    @property
    def slot_seconds(self) -> int:
        """The whole seconds between two blocks today. 0 where blocks share a second."""
        before, last = self.milestones[-2:]
        return (last.seconds - before.seconds) // (last.block - before.block)

    def fits(self, block: int, time: datetime) -> bool:
        last = self.milestones[-1]
        if block < last.block:
            return self.days_off(block, time) <= self._span(block)[0].drift_days
        soonest, latest = (last.seconds + (block - last.block) * rate for rate in self.block_seconds)
        return soonest - last.drift_days * _DAY <= utc(time).timestamp() <= latest + last.drift_days * _DAY

    def days_off(self, block: int, time: datetime) -> float:
        """From the straight line between milestones, which goes on past the last."""
        (first, start, _), (last, end, _) = self._span(block)
        return abs(utc(time).timestamp() - start - (block - first) * (end - start) / (last - first)) / _DAY

    def _span(self, block: int) -> tuple[Milestone, Milestone]:
        after = bisect_right(self.milestones, block, 1, len(self.milestones) - 1, key=lambda at: at.block)
        return self.milestones[after - 1], self.milestones[after]


def clock(*milestones: tuple[int, int, int], block_seconds: tuple[float, float]) -> Clock:
    return Clock(tuple(Milestone(*milestone) for milestone in milestones), block_seconds)
