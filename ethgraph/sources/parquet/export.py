"""The files source over `source.location`: a clean Parquet export, too large to copy."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pyarrow as pa

from ethgraph import buckets, database
from ethgraph.errors import EthgraphError, PassingError
from ethgraph.home import Home
from ethgraph.periods import Period, now
from ethgraph.sources.completeness import first_time
from ethgraph.sources.extract import aggregate
from ethgraph.sources.parquet import index
from ethgraph.sources.parquet.columns import COLUMNS, HASHES
from ethgraph.sources.parquet.location import File, Location, version_of
from ethgraph.sources.parquet.stage import Stage, staging
from ethgraph.sources.repeats import repeated
from ethgraph.sources.source import SourceError, in_batches
from ethgraph.state.ledger import Load
from ethgraph.warehouse.staged import Extract

PLACE = ("block_number", "transaction_index")
HASH = {"transactions": ("hash",), "traces": ("transaction_hash",)}


@dataclass(frozen=True)
class ExportSource:
    home: Home

    @cached_property
    def location(self) -> Location:
        settings = self.home.settings.source
        uri = buckets.within(self.home.root, str(settings.location))
        return Location(uri, *buckets.filesystem(uri, anonymous=bool(settings.anonymous)))

    @cached_property
    def pieces(self) -> dict[Period, list[index.Piece]]:
        try:
            found = index.pieces(self.home, self.location)
        except PassingError:
            raise
        except EthgraphError as error:  # the file may hold any period
            raise SourceError(error) from error
        # Were an unmounted disk taken for an empty export, every period would be withdrawn.
        if not any(piece.table == "transactions" for pieces in found.values() for piece in pieces):
            raise SourceError(
                f"{self.location.uri} holds no Parquet of transactions; correct source.location, "
                "or unset it and use `ethgraph import`"
            )
        return found

    def expected(self) -> list[Period]:
        start = first_time(self.home)
        return sorted(period for period in self.pieces if start is None or period.end > start)

    def unsettled(self, loads: Mapping[Period, Load]) -> list[Period]:
        return [period for period, load in loads.items() if load.version != self.version(period)]

    def version(self, period: Period) -> str | None:
        return version_of(piece.file for piece in self.pieces[period]) if period in self.pieces else None

    def extract(self, period: Period, version: str, target: Path) -> Extract:
        return self.extract_batch([period], target)[0]

    def batches(self, periods: Sequence[Period]) -> list[list[Period]]:
        held = [period for period in periods if period in self.pieces]
        rows = {period: sum(piece.rows for piece in self.pieces[period]) for period in held}
        return in_batches(rows, unbroken=sorted(self.pieces))

    def extract_batch(self, periods: Sequence[Period], target: Path) -> list[Extract]:
        """Of periods between which the export holds no other."""
        started_at, span = now(), Period(min(periods).start, max(periods).end - min(periods).start)
        pieces, rounded = [piece for period in periods for piece in self.pieces[period]], set[File]()
        # A transaction's place in the chain is a fraction of its hash to download.
        by_place = all(set(PLACE) <= set(piece.columns) for piece in pieces if piece.table in HASH)
        try:
            with staging(self.home, self.location, span) as stage:
                for table in index.NEEDED:
                    wanted = set(COLUMNS[table]) - (HASHES if by_place else set())
                    needed = () if by_place else HASH.get(table, ())
                    rounded |= stage.define(table, _groups(pieces, table), wanted, needed)
                stage.define_relations(by_place=by_place)
                _refuse_unclean(stage)
                addresses = aggregate(stage.db, target, self.home.period_length)
        finally:  # a change also explains any other fault
            self._refuse_changed({piece.file for piece in pieces}, span)

        def extract_of(period: Period) -> Extract:
            files = [piece.file for piece in self.pieces[period]]
            exact = rounded.isdisjoint(files)
            return Extract(period, target, addresses, "files", version_of(files), started_at, None, exact)

        return list(map(extract_of, periods))

    def _refuse_changed(self, files: set[File], period: Period) -> None:
        with buckets.faults(self.location.uri):
            now_there = self.location.fs.get_file_info([file.path for file in files])
        if {File(info.path, info.size, info.mtime_ns) for info in now_there} != files:
            raise PassingError(f"{self.location.uri} changed while {period} was being read; try again")


def _groups(pieces: Sequence[index.Piece], table: str) -> dict[File, list[int]]:
    groups = defaultdict[File, set[int]](set)
    for piece in pieces:
        if piece.table == table:
            groups[piece.file].update(piece.groups)
    return {file: sorted(numbers) for file, numbers in groups.items()}


def _refuse_unclean(stage: Stage) -> None:
    suspects = repeated(database.select(stage.db, "parquet/row_hashes"))
    stage.db.register("suspects", pa.table({"suspect": suspects}))
    if fault := database.row(stage.db, "parquet/unclean")[0]:
        raise EthgraphError(
            f"{stage.period} was not loaded: {stage.location.uri} has {fault}; mend the export, "
            "or unset source.location and use `ethgraph import`, which cleans such files"
        )
