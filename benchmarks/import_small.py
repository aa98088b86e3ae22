"""`ethgraph import` of many tiny files, against the same rows in one file."""

import argparse
import hashlib
from pathlib import Path

from benchmarks import timing
from ethgraph.home import Home
from ethgraph.pipeline.setup import init
from ethgraph.state import ledger

HEADER = "hash,from_address,to_address,value,input,receipt_status,block_timestamp\n"
ROWS_A_FILE = 3
FIRST_TIME = 1577836800


def row(number: int, time: int) -> str:
    digits = hashlib.sha256(str(number).encode()).hexdigest()
    return f"0x{digits},0x{digits[:40]},0x{number % 50 + 4096:040x},{number * 10**15},0xa9059cbb,1,{time}\n"


def imported(folder: Path, files: list[str]) -> timing.Cost:
    (folder / "files").mkdir(parents=True)
    for number, rows in enumerate(files):
        (folder / "files" / f"{number}.csv").write_text(HEADER + rows)
    home = init(Home(folder / "home"))
    cost = timing.ethgraph(home, "import", folder / "files")
    if sum(load.transactions for load in ledger.loads(home).values()) != "".join(files).count("\n"):
        raise SystemExit("the import did not load every row")
    return cost


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, default=2000)
    parser.add_argument("--days", type=int, default=30, help="over which the files are spread")
    options = parser.parse_args()
    times = [FIRST_TIME + number * options.days * 86_400 // options.files for number in range(options.files)]
    files = [
        "".join(row(ROWS_A_FILE * number + place, time) for place in range(ROWS_A_FILE))
        for number, time in enumerate(times)
    ]
    with timing.work_folder() as folder:
        many, one = imported(folder / "many", files), imported(folder / "one", ["".join(files)])
    timing.report(
        files=options.files, many_files=many, one_file=one, cpu_ratio=many.cpu_seconds / one.cpu_seconds
    )


if __name__ == "__main__":
    main()
