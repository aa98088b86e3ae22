"""The real sample as homes and snapshots, and the rule that scores usages on it.

The data is read from ETHGRAPH_TEST_DATA, by default ../shared.
"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.timing import DATA
from ethgraph.chain import CHAINS, ETHEREUM, Chain
from ethgraph.graph.snapshot import Snapshot
from ethgraph.home import Home
from ethgraph.models import classifier
from ethgraph.models.classifier.classes import BROAD, NARROW, TOKENS
from ethgraph.pipeline import chain_files, labels
from ethgraph.pipeline.setup import init
from ethgraph.settings import Settings
from ethgraph.snapshots.accounts import select_accounts
from ethgraph.snapshots.build import build_snapshot
from ethgraph.warehouse.window import Window, window
from ethgraph.warehouse.writer import writer

SIGNATURES = [DATA / f"{name}.csv" for name in ("signatures", "more-signatures", "event-signatures")]


def home_of(
    folder: Path, files: Sequence[Path], label_file: Path | None, period: str = "day", chain: str = "ethereum"
) -> Home:
    """One that an earlier run left in `folder` is used again."""
    home = Home(folder)
    if not home.settings_file.exists():
        home = init(home, "files", period, chain=chain)
        chain_files.import_files(home, list(files))
        if label_file:
            labels.import_files(home, [label_file])
    return home


def snapshot_of(home: Home, name: str, periods: slice = slice(None)) -> Snapshot:
    if (home.root / name).exists():
        return Snapshot(home.root / name)
    with writer(home) as db:
        chosen = Window(window(home).periods[periods])
        select_accounts(home, db, chosen)
        return build_snapshot(home, db, chosen, home.root / name)


def usage_labels(chain: Chain) -> pd.DataFrame:
    """By address."""
    file = DATA / ("usage.csv" if chain == ETHEREUM else "l2/usage.csv")
    known = pd.read_csv(file, keep_default_na=False, index_col="address")
    return known if chain == ETHEREUM else known[known["chain"] == chain.key]


def busy_in(folder: str) -> pd.DataFrame:
    """The labelled contracts that are among the busiest of a folder, by address."""
    if folder.startswith("l2/"):
        return usage_labels(CHAINS[folder.removeprefix("l2/").removesuffix("-batches")])
    known = usage_labels(ETHEREUM)
    return known[known["busy_in"].str.contains(folder)]


def usage_figures(known: pd.DataFrame, guesses: pd.DataFrame) -> dict[str, float]:
    """`guesses` has `predicted_usage` and `usage_answered`, by address. A contract that it lacks is a miss.

    A guess is right if it is the label or its second usage. An app is a contract that is not a token.
    """
    guesses = guesses.reindex(known.index)
    guess, answered = guesses["predicted_usage"], guesses["usage_answered"].eq(True)
    right = guess.eq(known["usage"]) | guess.eq(known["also"]) | (known["usage"].eq(NARROW) & guess.eq(BROAD))
    app = ~known["usage"].isin(TOKENS)
    return {
        "contracts": len(known),
        "answered": answered.mean(),
        "precision": right[answered].mean() if answered.any() else np.nan,
        "app accuracy": right[app].mean(),
        "apps answered rightly": (right & answered)[app].mean(),
        "usages answered": guess[answered].nunique(),
    }


def guesses_of(snapshot: Snapshot, model: Path | None) -> pd.DataFrame:
    """The classifier's scores, by address."""
    scores = classifier.score(snapshot, model, Settings(), reasons=False).drop_columns("usage_probabilities")
    return scores.to_pandas().set_axis(addresses_of(snapshot, scores["node"].to_numpy()))


def addresses_of(snapshot: Snapshot, nodes: np.ndarray) -> list[str]:
    return [snapshot.address(node) for node in nodes]
