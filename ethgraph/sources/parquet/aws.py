"""The chain source over AWS's public bucket: a folder of Parquet for each table and day."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import sqlglot

from ethgraph import buckets
from ethgraph.errors import NotReadyError
from ethgraph.home import Home
from ethgraph.periods import Period, now
from ethgraph.resources import sql
from ethgraph.sources import completeness
from ethgraph.sources.extract import aggregate
from ethgraph.sources.parquet.columns import COLUMNS, HASHES
from ethgraph.sources.parquet.location import File, Location, version_of
from ethgraph.sources.parquet.stage import Stage, staging
from ethgraph.state import ledger
from ethgraph.warehouse.staged import Extract

PUBLIC = "s3://aws-public-blockchain/v1.0/eth"
PUBLIC_REGION = "us-east-2"
# What `sql/bigquery/check.sql` reads.
COUNTED = {
    "blocks": set(COLUMNS["blocks"]),
    "transactions": {"block_number", "block_timestamp"},
    "traces": {"block_number", "block_timestamp", "transaction_index", "trace_address"},
    "contracts": {"block_number", "block_timestamp"},
}


@dataclass(frozen=True)
class AwsSource(completeness.DailySource):
    @cached_property
    def location(self) -> Location:
        settings = self.home.settings.source
        uri = buckets.within(self.home.root, settings.location or PUBLIC)
        region = PUBLIC_REGION if uri == PUBLIC else None
        return Location(
            uri, *buckets.filesystem(uri, anonymous=settings.anonymous is not False, region=region)
        )

    def version(self, period: Period) -> str | None:
        """A day's files, by name, size and time. Rows are counted only when those are new."""
        if period.end <= completeness.GENESIS:
            return None
        completeness.require_ended(period)
        files, loaded = self._files(period), ledger.loads(self.home).get(period)
        if not loaded or loaded.version != _version(files):
            with staging(self.home, self.location, period) as stage:
                self._stage_whole(stage, files, COUNTED)
        return _version(files)

    def extract(self, period: Period, version: str, target: Path) -> Extract:
        started_at, files, settings = now(), self._files(period), self.home.settings.source
        columns = {
            "blocks": COUNTED["blocks"],
            "transactions": set(COLUMNS["transactions"]) - HASHES - {"transaction_type"},
            "traces": set(COLUMNS["traces"]) - HASHES - (set() if settings.trace_input else {"input"}),
            "contracts": COUNTED["contracts"]
            | ({"address", "bytecode"} if settings.bytecode else {"address"}),
        }
        with staging(self.home, self.location, period) as stage:
            exact = self._stage_whole(stage, files, columns)
            stage.define_relations(by_place=True)
            addresses = aggregate(stage.db, target, period.length)
            if self._files(period) != files:
                raise NotReadyError(
                    f"{period} changed in the bucket while it was being read; it will be read again"
                )
        return Extract(period, target, addresses, "aws", _version(files), started_at, True, exact)

    def _stage_whole(self, stage: Stage, files: dict[str, list[File]], columns: dict[str, set[str]]) -> bool:
        """Stages a day and counts that, so that what was judged whole is what gets loaded."""
        period = stage.period
        if not files["blocks"]:
            self.location.require_folder("blocks")
            raise NotReadyError(
                f"{period} is not in {self.location.uri} yet, which gets each day some hours after its end; "
                "it will be loaded once it is"
            )
        around = [Period(period.start + step * period.length, period.length) for step in (-1, 1)]
        files = files | {
            "blocks": files["blocks"] + [file for day in around for file in self._day("blocks", day)]
        }
        rounded = [
            stage.define(table, dict.fromkeys(files[table]), names, sorted(names))
            for table, names in columns.items()
        ]
        (count,) = sqlglot.transpile(
            sql("bigquery/check").replace("{dataset}", "main"), read="bigquery", write="duckdb"
        )
        completeness.judge(
            period, stage.db.sql(count, params=completeness.parameters(period)).to_arrow_table()
        )
        return not any(rounded)

    def _files(self, period: Period) -> dict[str, list[File]]:
        return {table: self._day(table, period) for table in COUNTED}

    def _day(self, table: str, period: Period) -> list[File]:
        return [
            file for file in self.location.files(f"{table}/date={period}") if file.path.endswith(".parquet")
        ]


def _version(files: dict[str, list[File]]) -> str:
    return version_of(file for listed in files.values() for file in listed)


def open_source(home: Home) -> AwsSource:
    return AwsSource(home)
