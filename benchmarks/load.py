"""Loading a day, against DuckDB's bare GROUP BY of the same files."""

import argparse
import shutil
from collections import defaultdict
from contextlib import ExitStack
from datetime import UTC, datetime
from pathlib import Path

import pyarrow.parquet as pq

from benchmarks.timing import ethgraph, python, report, work_folder
from ethgraph.chain import CHAINS
from ethgraph.home import Home
from ethgraph.periods import Period
from ethgraph.pipeline.setup import init
from ethgraph.sources import simulator
from ethgraph.state import ledger
from ethgraph.warehouse.loading import unload
from ethgraph.warehouse.writer import writer

BARE = """
import duckdb, pathlib, sys
for file in map(pathlib.Path, sys.argv[1:]):
    columns = "address, topics[1], count(*)" if file.stem == "logs" else (
        "from_address, to_address, count(*), sum(value)"
    )
    duckdb.execute(
        f"CREATE TABLE {file.stem} AS SELECT {columns}, min(block_timestamp), max(block_timestamp)"
        " FROM read_parquet(?) GROUP BY ALL",
        [str(file)],
    )
"""


def write_day(folder: Path, options: argparse.Namespace) -> list[Path]:
    size = {
        "transactions": options.transactions // 24,
        "internal_calls": options.internal_calls,
        "wallets": options.transactions * 3 // 2,
        "dapps": 20_000,
    }
    chain = init(Home(folder / "chain"), "simulator", "hour", chain=options.chain, simulator=size)
    (folder / "export").mkdir()
    names = ("transactions", "traces", *["logs"] * options.logs)
    files, writers = [folder / "export" / f"{name}.parquet" for name in names], {}
    with ExitStack() as stack:
        for hour in range(24):  # a whole day would not fit in memory
            period = Period(datetime(2025, 1, 25, hour, tzinfo=UTC), chain.period_length)
            raw = simulator.raw_period(chain, period)
            for file in files:
                rows = getattr(raw, file.stem)
                if file not in writers:
                    writers[file] = stack.enter_context(pq.ParquetWriter(file, rows.schema))
                writers[file].write_table(rows, row_group_size=122_880)
    return files


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--transactions", type=int, default=2_000_000)
    parser.add_argument("--internal-calls", type=float, default=7, help="for each call to a contract")
    parser.add_argument("--logs", action="store_true")
    parser.add_argument("--chain", choices=CHAINS, default="ethereum")
    parser.add_argument("--runs", type=int, default=3, help="of which the quickest counts")
    options = parser.parse_args()
    with work_folder() as folder:
        files, costs = write_day(folder, options), defaultdict(list)
        for _ in range(options.runs):
            costs["bare_group_by"].append(python(BARE, *files))
            place = {"location": str(folder / "export")}
            home = init(Home(folder / "home"), chain=options.chain, source=place)
            costs["in_place"].append(ethgraph(home, "ingest"))
            shutil.rmtree(home.root)

            home = init(Home(folder / "home"), chain=options.chain)
            costs["import_and_load"].append(ethgraph(home, "import", *files))
            (day,) = ledger.loads(home).values()
            with writer(home) as db:
                unload(db, day.period)
                db.execute("DELETE FROM addresses")
            costs["once_imported"].append(ethgraph(home, "ingest"))
            shutil.rmtree(home.root)
    best = {name: min(runs, key=lambda cost: cost.seconds) for name, runs in costs.items()}
    ratios = {name: cost.seconds / best["bare_group_by"].seconds for name, cost in best.items()}
    report(transactions=day.transactions, traces=day.traces, logs=day.logs, **best, vs_group_by=ratios)


if __name__ == "__main__":
    main()
