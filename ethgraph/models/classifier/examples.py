"""The labelled contracts, and the folds that keep each dapp together."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count

import numpy as np

from ethgraph.graph.snapshot import Snapshot
from ethgraph.taxonomy import CATEGORIES

FOLDS = 5
EVERY_FOLD, NO_FOLD = FOLDS, FOLDS + 1
"""A contract's scorer is one fold's model, the mean of them all, or none."""
VISIBLE = np.vstack([~np.eye(FOLDS, dtype=bool), np.ones(FOLDS, bool), np.zeros(FOLDS, bool)])
"""[scorers, FOLDS]: the folds whose labels a scorer has seen."""
CLASSES = len(CATEGORIES)
MOST_OF_A_DAPP = 50
"""Of one category. A factory's thousands of labelled copies would otherwise be the whole score."""
MOST_EXAMPLES = 30_000


@dataclass(frozen=True)
class Examples:
    """In order of address."""

    nodes: np.ndarray
    """In the snapshot at hand. A saved model's example that is not a contract there has -1."""
    truth: np.ndarray
    """Places in CATEGORIES."""
    dapps: np.ndarray
    """Names. A contract with no dapp is its own, named by its address."""
    folds: np.ndarray
    names: np.ndarray
    """For reasons alone."""

    def __len__(self) -> int:
        return len(self.nodes)

    def __getitem__(self, rows: np.ndarray) -> "Examples":
        return Examples(
            self.nodes[rows], self.truth[rows], self.dapps[rows], self.folds[rows], self.names[rows]
        )

    def weights(self) -> np.ndarray:
        """Rare classes and small dapps count for more, by the square root of their size. The mean is 1."""
        dapp = np.unique(self.dapps, return_inverse=True)[1]
        weights = (np.bincount(dapp)[dapp] * np.bincount(self.truth)[self.truth]) ** -0.5
        return weights / weights.mean()

    def thinned(self) -> "Examples":
        """Those that are trained and judged on. Nodes are in order of address, which favours none."""
        kept = self[places_within(self.dapps, self.truth) < MOST_OF_A_DAPP]
        return kept[np.linspace(0, len(kept) - 1, min(len(kept), MOST_EXAMPLES)).astype(int)]

    def dapps_by_class(self) -> np.ndarray:
        return np.array([len(set(self.dapps[self.truth == category])) for category in range(CLASSES)])


def examples_of(snapshot: Snapshot) -> Examples:
    labels = snapshot.labels.to_pydict()
    nodes = np.array(labels["node"], np.int32)
    dapps = [dapp or snapshot.address(node) for node, dapp in zip(nodes, labels["dapp"], strict=True)]
    examples = Examples(
        nodes=nodes,
        truth=np.array([CATEGORIES.index(category) for category in labels["category"]], int),
        dapps=np.array(dapps, object),
        folds=np.array([fold_of(dapp) for dapp in dapps], int),
        names=np.array([name or dapp for name, dapp in zip(labels["name"], dapps, strict=True)], object),
    )
    return examples[~snapshot.nodes.precompile[nodes]]


def fold_of(dapp: str) -> int:
    return int.from_bytes(hashlib.sha256(dapp.encode()).digest()) % FOLDS


def places_within(*keys: np.ndarray) -> np.ndarray:
    """For each row, how many earlier ones have the same keys."""
    counters: defaultdict[tuple, Iterator[int]] = defaultdict(count)
    return np.array([next(counters[key]) for key in zip(*keys, strict=True)], int)
