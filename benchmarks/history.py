"""A day's ingest, scoring and publishing with 40 days of history, against 4, with one window."""

import argparse
import shutil
from pathlib import Path

from benchmarks.chain import Chain
from benchmarks.timing import ethgraph, report, work_folder
from ethgraph.home import Home
from ethgraph.pipeline import training
from ethgraph.pipeline.ingest import ingest
from ethgraph.pipeline.publishing import publish

WINDOW_DAYS = 4
HISTORIES = (4, 40)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--transactions", type=int, default=250_000, help="a day")
    size = parser.parse_args().transactions
    chain, days, loaded = Chain(size, newcomers=size // 5, contracts=size // 5), {}, 0
    with work_folder() as folder:
        home = chain.home(folder, graph={"window_days": WINDOW_DAYS}, forecast={"horizon": 1})
        for history in HISTORIES:
            for day in range(loaded, history):
                chain.write_day(folder / "export", day)
            ingest(home)
            if not loaded:  # both days are scored by the same models
                models = [f"{run.task} {run.status}" for run in training.train(home)]
            publish(home)
            chain.write_day(folder / "export", history)
            days[history] = min(
                (next_day(home, folder / "copy") for _ in range(2)), key=lambda day: day["seconds"]
            )
            loaded = history + 1
    short, long = (days[history]["seconds"] for history in HISTORIES)
    report(transactions_a_day=size, models=models, days_of_history=days, long_vs_short=long / short)


def next_day(home: Home, folder: Path) -> dict[str, float]:
    copy = Home(shutil.copytree(home.root, folder, symlinks=True))
    seconds = {command: ethgraph(copy, command).seconds for command in ("ingest", "publish")}
    shutil.rmtree(folder)
    return {**seconds, "seconds": sum(seconds.values())}


if __name__ == "__main__":
    main()
