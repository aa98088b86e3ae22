"""What every source produces, and the warehouse loads."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from ethgraph.periods import Period


@dataclass(frozen=True)
class Extract:
    """One period, aggregated and staged."""

    period: Period
    calls: Path
    """A Parquet file of the rows of `sql/extract/calls.sql`. Periods that load together share one."""
    addresses: Path | None
    """A Parquet file of the `text` for each `key`, where `calls` has keys in place of addresses."""
    source: str
    version: str
    """Changes when the source's rows for this period do."""
    started_at: datetime
    """When the source was read. An extract never replaces one that was read later."""
    complete: bool | None
    exact: bool
    bytes_billed: int = 0
    logs: Path | None = None
    """A Parquet file of the rows of `sql/extract/logs.sql`, or None where the period's logs were not read."""
