"""The classifier on real blocks, beside the extra-trees yardstick: the mean of three seeds.

    python -m benchmarks.classifier [--json] [--ablation | --transfer]

The data is read from ETHGRAPH_TEST_DATA, by default ../shared.
"""

import argparse
import json
import os
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.classifier_ablation import ablation
from benchmarks.timing import work_folder
from ethgraph.graph.snapshot import Snapshot
from ethgraph.home import Home
from ethgraph.models import classifier
from ethgraph.models.classifier import baselines
from ethgraph.models.classifier.evaluation import metrics_of
from ethgraph.models.classifier.examples import CLASSES, Examples, examples_of
from ethgraph.models.classifier.profiles import profiles_of
from ethgraph.models.gate import MODEL, Metric, SkippedError
from ethgraph.pipeline import chain_files, labels
from ethgraph.pipeline.setup import init
from ethgraph.settings import Settings
from ethgraph.settings.train import TrainSettings
from ethgraph.snapshots.accounts import select_accounts
from ethgraph.snapshots.build import build_snapshot
from ethgraph.warehouse.window import Window, window
from ethgraph.warehouse.writer import writer

DATA = Path(os.environ.get("ETHGRAPH_TEST_DATA", Path(__file__).parents[2] / "shared")) / "data"
SEEDS = [Settings(train=TrainSettings(seed=seed)) for seed in range(3)]
COMPARED = ("accuracy", "macro_f1", "log_loss")


def imported(name: str, work: Path) -> Home:
    home = init(Home(work / name), "files", "hour" if name == "blocks-2024" else "day")
    chain_files.import_files(home, [DATA / name, DATA / "signatures.csv"])
    labels.import_files(home, [DATA / "labels.csv"])
    return home


def snapshot_of(home: Home, name: str, periods: slice = slice(None)) -> Snapshot:
    with writer(home) as db:
        chosen = Window(window(home).periods[periods])
        select_accounts(home, db, chosen)
        return build_snapshot(home, db, chosen, home.root / name)


def protocol(snapshot: Snapshot, work: Path) -> Iterator[Metric]:
    """The five folds of dapps; then the last model on the older data, whose own labels are too few."""
    for settings in SEEDS:
        verdict = classifier.train(snapshot, settings, work / "model", None)
        for metric in verdict.metrics:
            if metric.split == "held-out" or (metric.model == MODEL and ":" in metric.split):
                yield metric
    for name in ("blocks-2017", "ponzi-2016"):
        old = snapshot_of(imported(name, work), "all")
        try:
            trained = classifier.train(old, SEEDS[0], work / f"{name} model", None).passed
        except SkippedError:
            trained = False
        yield Metric(name, MODEL, "trains", float(trained))
        examples = examples_of(old)
        yield from headline(name, "trained on 2024", *guesses(old, work / "model", examples), examples)


def transfer(home: Home, work: Path) -> Iterator[Metric]:
    """Trains on the first six hours with a third of the dapps hidden, and scores those dapps alone.

    Each third is hidden in turn. The yardstick, with the same dapps hidden, trains on the very hours scored.
    """
    spans = {
        "the same hours": slice(6),
        "the next six hours": slice(6, None),
        "all twelve hours": slice(None),
    }
    snapshots = {name: snapshot_of(home, name, span) for name, span in spans.items()}
    all_examples = {name: examples_of(snapshot) for name, snapshot in snapshots.items()}
    first, first_examples = snapshots["the same hours"], all_examples["the same hours"]
    for third, settings in enumerate(SEEDS):
        hiding = Snapshot(first.folder)
        shown = first_examples.nodes[_thirds(first_examples) != third]
        hiding.labels = first.labels.filter(np.isin(first.labels["node"], shown))
        classifier.train(hiding, settings, work / f"without {third}", None)

    for name, snapshot in snapshots.items():
        examples = replace(all_examples[name], folds=_thirds(all_examples[name]))
        snapshot.labels = snapshot.labels.slice(0, 0)
        probabilities, answered = np.zeros((len(examples), CLASSES)), np.zeros(len(examples), bool)
        for third in range(len(SEEDS)):
            hidden = examples.folds == third
            probabilities[hidden], answered[hidden] = guesses(
                snapshot, work / f"without {third}", examples[hidden]
            )
        yield from headline(name, MODEL, probabilities, answered, examples)
        trees = baselines.extra_trees(snapshot, profiles_of(snapshot), examples, SEEDS[0].classifier.trees, 0)
        yield from headline(name, "extra_trees", trees, None, examples)


def _thirds(examples: Examples) -> np.ndarray:
    """Unrelated to the five folds."""
    return np.array([zlib.crc32(dapp.encode()) % len(SEEDS) for dapp in examples.dapps])


def guesses(snapshot: Snapshot, model: Path, examples: Examples) -> tuple[np.ndarray, np.ndarray]:
    scores = classifier.score(snapshot, model, SEEDS[0], reasons=False)
    scores = scores.take(np.searchsorted(scores["node"], examples.nodes))
    return np.array(scores["probabilities"].to_pylist()), scores["answered"].to_numpy()


def headline(
    split: str, model: str, probabilities: np.ndarray, answered: np.ndarray | None, examples: Examples
) -> Iterator[Metric]:
    for metric in metrics_of(model, probabilities, examples, np.ones(len(examples)), answered):
        if metric.split == "held-out":
            yield replace(metric, split=split)


def report(metrics: Iterable[Metric], as_json: bool) -> str:
    means = pd.DataFrame(metrics).groupby(["split", "model", "metric"], sort=False)["value"].mean()
    if as_json:
        return means.reset_index().to_json(orient="records")
    tables = []
    for _, part in means.groupby(lambda key: key[0].partition(":")[0] if ":" in key[0] else "", sort=False):
        tables.append(part.unstack(sort=False).round(3).to_string(na_rep=""))
    if ("held-out", "extra_trees", "accuracy") in means:
        ratios = means["held-out"][MODEL] / means["held-out"]["extra_trees"]
        tables.append("Over extra trees: " + ", ".join(f"{name} {ratios[name]:.2f}" for name in COMPARED))
    return "\n\n".join(tables)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--json", action="store_true")
    study = parser.add_mutually_exclusive_group()
    study.add_argument("--ablation", action="store_true", help="leave out each part in turn")
    study.add_argument("--transfer", action="store_true", help="score hidden dapps, on other hours too")
    options = parser.parse_args()
    if not (DATA / "blocks-2024").is_dir():
        skipped = f"{DATA / 'blocks-2024'} is absent: point ETHGRAPH_TEST_DATA at the real data"
        print(json.dumps({"skipped": skipped}) if options.json else f"Skipped: {skipped}")
        return
    with work_folder() as work:
        home = imported("blocks-2024", work)
        if options.transfer:
            metrics = transfer(home, work)
        else:
            snapshot = snapshot_of(home, "all")
            metrics = ablation(snapshot, SEEDS) if options.ablation else protocol(snapshot, work)
        print(report(metrics, options.json))


if __name__ == "__main__":
    main()
