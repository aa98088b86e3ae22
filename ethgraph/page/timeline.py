"""The time axis of the activity charts."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta

from ethgraph.charts import Column


@dataclass(frozen=True)
class Timeline:
    grain: str
    """period, week or month."""
    period_length: timedelta
    whole_periods: Mapping[datetime, int]
    """By the start of each period, week or month: how many of its periods are loaded whole."""

    def columns(self, values: Mapping[datetime, int]) -> list[Column]:
        """A column for each start, and one blank for each stretch between them, however long."""
        series: list[Column] = []
        end = None
        for start in sorted(self.whole_periods):
            if end and start > end:
                series.append(Column("", None))
            end = self._end(start)
            partial = self.whole_periods[start] * self.period_length < end - start
            series.append(Column(self._label(start), values.get(start) or 0, partial))
        return series

    def _end(self, start: datetime) -> datetime:
        if self.grain == "month":
            return (start + timedelta(days=31)).replace(day=1)
        return start + (timedelta(weeks=1) if self.grain == "week" else self.period_length)

    def _label(self, start: datetime) -> str:
        if self.grain == "month":
            return f"{start:%Y-%m}"
        hourly = self.grain == "period" and self.period_length < timedelta(days=1)
        return f"{start:%Y-%m-%d %Hh}" if hourly else f"{start:%Y-%m-%d}"
