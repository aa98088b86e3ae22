"""The forecaster's recall@10 on real blocks, beside the yardstick.

    python -m benchmarks.forecaster [--json] [--cut HOUR] [--ablation | --scale]

Only the blocks before the cut are trained on. The lists that the forecaster writes are then checked against
the raw transactions of the next two hours. The data is read from ETHGRAPH_TEST_DATA, by default ../shared.
"""

import argparse
import json
import time
from collections.abc import Iterator
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import torch

from benchmarks.classifier import DATA, imported, snapshot_of
from benchmarks.forecaster_scale import scale
from benchmarks.forecaster_yardstick import Yardstick
from benchmarks.timing import work_folder
from ethgraph.graph.snapshot import Snapshot
from ethgraph.models import classifier, forecaster
from ethgraph.models.forecaster.backtest import Backtest, categories_of
from ethgraph.models.forecaster.cuts import plan_cuts
from ethgraph.models.forecaster.evaluation import assess
from ethgraph.models.forecaster.fitting import learn
from ethgraph.models.gate import MODEL
from ethgraph.settings import Settings
from ethgraph.settings.forecast import ForecastSettings

BLOCKS = DATA / "blocks-2024"
SETTINGS = Settings(period="hour", forecast=ForecastSettings(horizon=2))
SEEDS = 3
Row = dict[str, object]


def published(snapshot: Snapshot, categories: Path, work: Path) -> Iterator[Row]:
    started = time.perf_counter()
    verdict = forecaster.train(snapshot, SETTINGS, work / "forecaster", None, categories)
    training = time.perf_counter() - started
    category = categories_of(snapshot, SETTINGS, categories)
    started = time.perf_counter()
    horizon = forecaster.forecast(snapshot, work / "forecaster", SETTINGS, category, work)
    costs = {"training_seconds": training, "scoring_seconds": time.perf_counter() - started}

    yardstick = Yardstick(BLOCKS / "transactions.parquet", snapshot.as_of, horizon)
    lists = pd.read_parquet(work / "wallet_forecasts.parquet", dtype_backend="pyarrow")
    rivals = {name: yardstick.recall(ranked) for name, ranked in yardstick.rankings().items()}
    ours = yardstick.recall(yardstick.numbered(lists))
    yield from ({"model": name, **recall} for name, recall in rivals.items())
    yield {"model": MODEL, **ours, "passed_gate": verdict.passed, **costs, **yardstick.precisions(lists)}
    yield {"model": f"{MODEL} / co_use", **{name: ours[name] / rivals["co_use"][name] for name in ours}}


def ablation(snapshot: Snapshot, categories: Path) -> Iterator[Row]:
    """Each variant learns from the same samples, and is judged as the gate judges, on the last cut."""
    backtest, options = Backtest(snapshot, SETTINGS, categories), SETTINGS.forecast
    cuts = plan_cuts(snapshot, options.horizon, options.cuts)
    samples, (judged, _) = backtest.samples(cuts.training), backtest.judged(cuts.judged)
    for embeddings, with_categories in product((True, False), repeat=2):
        inputs = {"embeddings": embeddings, "categories": with_categories}
        rankers = (
            learn(samples, options.model_copy(update=inputs), seed, torch.device("cpu"))
            for seed in range(SEEDS)
        )
        recalls = [assess(ranker, judged)[0] for ranker in rankers]
        row: Row = dict(inputs)
        for name in recalls[0]:
            means = [recall[name].mean() for recall in recalls]
            row |= {f"recall_{name}": np.mean(means), f"deviation_{name}": np.std(means, ddof=1)}
        yield row


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--json", action="store_true")
    parser.add_argument(
        "--cut", type=int, default=10, choices=range(5, 11), help="the hour of the cut, in UTC"
    )
    study = parser.add_mutually_exclusive_group()
    study.add_argument("--ablation", action="store_true", help="leave out the embeddings and the categories")
    study.add_argument("--scale", action="store_true", help="the cost of scoring ten times the wallets")
    options = parser.parse_args()
    if not BLOCKS.is_dir():
        skipped = f"{BLOCKS} is absent: point ETHGRAPH_TEST_DATA at the real data"
        print(json.dumps({"skipped": skipped}) if options.json else f"Skipped: {skipped}")
        return
    with work_folder() as work:
        home = imported(BLOCKS.name, work)
        if options.scale:
            rows = scale(snapshot_of(home, "all"), SETTINGS, work)
        else:
            known, categories = snapshot_of(home, "known", slice(options.cut)), work / "classifier"
            classifier.train(known, SETTINGS, categories, None)
            if options.ablation:
                rows = ablation(
                    snapshot_of(home, "all", slice(options.cut + SETTINGS.forecast.horizon)), categories
                )
            else:
                rows = published(known, categories, work)
        table = pd.DataFrame(rows)
    print(
        table.to_json(orient="records")
        if options.json
        else table.round(4).T.to_string(header=False, na_rep="")
    )


if __name__ == "__main__":
    main()
