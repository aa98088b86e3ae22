"""What a user gets for dapps that neither the starter nor the home's labels know.

    python -m benchmarks.classifier_hidden [--work FOLDER]

Each third of the dapps is hidden in turn, and a starter is made without it. No label of that third reaches
any weight or threshold. "Forty new labels" are of the third's own dapps, which are then not scored.
"""

import argparse
import copy
import zlib
from collections.abc import Iterator
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd

from benchmarks.classifier import FOLDERS, SEEDS, labelled
from benchmarks.classifier_sample import busy_in, guesses_of, usage_figures
from benchmarks.timing import work_folder
from ethgraph.graph.snapshot import Snapshot
from ethgraph.models import classifier, starter
from scripts.starter import make, views

THIRDS, FEW = 3, 40


def thirds(dapps: list[str]) -> np.ndarray:
    """Unrelated to the five folds."""
    return np.array([zlib.crc32(dapp.encode()) % THIRDS for dapp in dapps])


def dapps_of(snapshot: Snapshot) -> list[str]:
    return [row["dapp"] or snapshot.address(row["node"]) for row in snapshot.labels.to_pylist()]


def keeping(snapshot: Snapshot, rows: np.ndarray) -> Snapshot:
    fewer = copy.copy(snapshot)
    fewer.labels = snapshot.labels.filter(rows)
    return fewer


def trials(snapshot: Snapshot, folder: str, third: int, model: Path) -> Iterator[tuple[str, pd.DataFrame]]:
    """The guesses at the hidden third, under each choice of labels."""
    dapps, known = dapps_of(snapshot), busy_in(folder)
    known = known[thirds(known["dapp"]) == third]
    new = known.drop_duplicates("dapp").sample(FEW, random_state=third)
    rest = known[~known["dapp"].isin(new["dapp"])]
    addresses = [snapshot.address(node) for node in snapshot.labels["node"].to_numpy()]
    choices = {
        "no labels": (np.zeros(len(dapps), bool), known),
        "the other dapps' labels": (thirds(dapps) != third, known),
        "no labels, on the rest": (np.zeros(len(dapps), bool), rest),
        "forty new labels, on the rest": (np.isin(addresses, new.index), rest),
    }
    for name, (rows, scored) in choices.items():
        shown = keeping(snapshot, rows)
        promoted = rows.any() and classifier.train(shown, SEEDS[third], model, None).passed
        yield name, scored.join(guesses_of(shown, model if promoted else None)).assign(promoted=promoted)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--work", type=Path, help="keep the homes here, and use those that are there")
    found: dict[tuple[str, str], list[pd.DataFrame]] = {}
    with work_folder(parser.parse_args().work) as work, patch.object(starter, "FOLDER", work / "starter"):
        seen = views(work)
        homes = {(folder, folder): labelled(work, folder) for folder in FOLDERS}
        homes[FOLDERS[0], f"{FOLDERS[0]}, no signatures"] = seen[FOLDERS[0], "transactions alone"]
        for third in range(THIRDS):
            make({view: keeping(s, thirds(dapps_of(s)) != third) for view, s in seen.items()})
            for (folder, title), snapshot in homes.items():
                for name, guesses in trials(snapshot, folder, third, work / "model"):
                    found.setdefault((title, name), []).append(guesses)
    figures = {
        key: usage_figures(pooled := pd.concat(parts), pooled)
        | {"promoted": sum(x["promoted"].all() for x in parts)}
        for key, parts in found.items()
    }
    print(pd.DataFrame(figures).T.round(3).to_string())


if __name__ == "__main__":
    main()
