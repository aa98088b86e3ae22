"""Makes the starter model from the labelled sample, and prints the figures of its card.

    python -m scripts.starter [--work FOLDER]

A home may have any mix of signatures, traces and logs, so the same contracts are learnt in several views.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import torch

from benchmarks.classifier_sample import (
    DATA,
    SIGNATURES,
    addresses_of,
    busy_in,
    home_of,
    snapshot_of,
    usage_figures,
)
from benchmarks.timing import work_folder
from ethgraph.chain import ETHEREUM
from ethgraph.graph.snapshot import Snapshot
from ethgraph.models import starter
from ethgraph.models.classifier.abstention import NEVER, record_of, thresholds_of
from ethgraph.models.classifier.answers import ABROAD_PRECISION, Answers
from ethgraph.models.classifier.classes import Classes
from ethgraph.models.classifier.ensemble import DRAWS, Effort, fit_ensemble
from ethgraph.models.classifier.evidence import Evidence, Scheme, profiles_around
from ethgraph.models.classifier.examples import Examples, examples_of, joined
from ethgraph.models.classifier.fitting import answerable, fit_folds, held_out
from ethgraph.models.threads import unshared_products
from ethgraph.settings import Settings

EFFORT = Effort(trees=80, steps=60, seed=0, device=torch.device("cpu"))
MOST_OF_A_USAGE = 500
"""In one view. More plain tokens would only make the trees larger."""


def views(work: Path) -> dict[tuple[str, str], Snapshot]:
    """By the sample's folder, and what the home was given."""
    day, full, usages = DATA / "blocks-2024", DATA / "full-blocks", DATA / "usage.csv"
    transactions, logs = full / "transactions.parquet", full / "logs.parquet"
    work.mkdir(exist_ok=True)
    duckdb.read_parquet(str(full / "traces.parquet")).project("* EXCLUDE (input)").to_parquet(
        str(bare_traces := work / "traces.parquet")
    )
    given = {
        (day.name, "signatures"): [day, *SIGNATURES],
        (full.name, "traces, logs, bytecode, signatures"): [full, DATA / "bytecode.parquet", *SIGNATURES],
        (full.name, "traces, logs"): [full],
        (full.name, "traces with no call data, logs, signatures"): [
            transactions,
            bare_traces,
            logs,
            *SIGNATURES,
        ],
        (full.name, "logs"): [transactions, logs],
        (full.name, "transactions alone"): [transactions],
    }
    found = {
        view: snapshot_of(home_of(work / f"view {i}", files, usages), "all")
        for i, (view, files) in enumerate(given.items())
    }
    hourly = home_of(work / "hourly", [day], usages, "hour")
    found[day.name, "transactions alone"] = snapshot_of(hourly, "all")
    found[day.name, "one hour"] = snapshot_of(hourly, "one", slice(-1, None))
    for chain in ("base", "optimism"):
        name = f"l2/{chain}-batches"
        home = home_of(work / chain, [DATA / name], DATA / "l2/usage.csv", chain=chain)
        found[name, "transactions alone"] = snapshot_of(home, "all")
    return found


def lessons(evidence: Evidence, examples: Examples, rng: np.random.Generator) -> Examples:
    """The examples that show anything in this view. A common usage keeps its busiest, and some others."""
    rows = evidence.profiles.rows(examples.nodes)
    turn = pd.Series(evidence.profiles.calls[rows] * rng.random(len(rows)) ** 4).groupby(examples.usages)
    early = turn.rank(method="first", ascending=False).to_numpy() <= MOST_OF_A_USAGE
    return examples[early & evidence.profiles.in_use[rows]].thinned()


@unshared_products()
def make(snapshots: dict[tuple[str, str], Snapshot], folder: Path) -> pd.DataFrame:
    classes = Classes.of(next(iter(snapshots.values())))
    labelled = [examples_of(snapshot) for snapshot in snapshots.values()]
    profiles = [profiles_around(s, e.nodes, DRAWS) for s, e in zip(snapshots.values(), labelled, strict=True)]
    scheme = Scheme.fit(list(zip(profiles, labelled, strict=True)))
    evidence = [Evidence(s, p, scheme) for s, p in zip(snapshots.values(), profiles, strict=True)]
    rng = np.random.default_rng(0)
    sources = [
        (each, lessons(each, examples, rng)) for each, examples in zip(evidence, labelled, strict=True)
    ]

    folds = fit_folds(sources, classes, EFFORT)
    guesses = [held_out(folds, each, e.nodes, e.folds) for each, e in zip(evidence, labelled, strict=True)]
    chances = np.vstack(
        [answerable(*view, classes) for view in zip(guesses, profiles, labelled, strict=True)]
    )
    examples = joined(labelled)
    abroad = np.repeat([s.chain != ETHEREUM for s in snapshots.values()], list(map(len, labelled)))
    records = np.array([record_of(chances[rows], examples[rows], classes) for rows in (~abroad, abroad)])

    addresses = [addresses_of(s, e.nodes) for s, e in zip(snapshots.values(), labelled, strict=True)]
    facts = {
        "records": records,
        "hashes": np.unique(starter.hashes(np.concatenate([examples.dapps, *addresses]))),
    }
    replace(folds, ensembles=[fit_ensemble(sources, classes, EFFORT)], facts=facts).save(folder)

    figures = {}
    for i, (view, snapshot) in enumerate(snapshots.items()):
        away = snapshot.chain != ETHEREUM
        precision = ABROAD_PRECISION if away else Settings().classifier.precision
        thresholds = thresholds_of(records[int(away)], classes, precision).threshold
        thresholds = np.where(
            profiles[i].in_use[profiles[i].rows(labelled[i].nodes), None], thresholds, NEVER
        )
        usage = Answers.of(classes.refined(guesses[i]), thresholds, classes).usage
        columns = {
            "predicted_usage": np.array([*classes.usages])[usage.value],
            "usage_answered": usage.answered,
        }
        figures[view] = usage_figures(busy_in(view[0]), pd.DataFrame(columns, addresses[i]))
    return pd.DataFrame(figures).T


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--work", type=Path, help="keep the homes here, and use those that are there")
    with work_folder(parser.parse_args().work) as work:
        print(make(views(work), starter.FOLDER).round(3).to_string())


if __name__ == "__main__":
    main()
