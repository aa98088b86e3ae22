"""What the classifier must beat: the majority class, and extra trees on selectors and gas, with no graph."""

import numpy as np
from scipy import sparse
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import ExtraTreesClassifier

from ethgraph.graph.compiled import threads
from ethgraph.graph.edge_types import NODE_TYPES, WALLET, EdgeType
from ethgraph.graph.snapshot import Snapshot
from ethgraph.models.classifier import neighbours
from ethgraph.models.classifier.examples import CLASSES, Examples
from ethgraph.models.classifier.profiles import Profiles, selector_rows, weighted_mean

SMOOTHING = 1e-4
COMMON = 3
"""A selector is a feature when this many contracts are called with it."""
MOST_SELECTORS = 2000


def majority(examples: Examples) -> np.ndarray:
    return _out_of_fold(DummyClassifier(), sparse.csr_array((len(examples), 1)), examples)


def extra_trees(
    snapshot: Snapshot, profiles: Profiles, examples: Examples, trees: int, seed: int
) -> np.ndarray:
    model = ExtraTreesClassifier(trees, class_weight="balanced", random_state=seed, n_jobs=threads())
    return _out_of_fold(model, _features(snapshot, profiles, examples.nodes), examples)


def _out_of_fold(
    model: DummyClassifier | ExtraTreesClassifier, features: sparse.csr_array, examples: Examples
) -> np.ndarray:
    probabilities = np.full((len(examples), CLASSES), SMOOTHING)
    for fold in np.unique(examples.folds):
        held = examples.folds == fold
        model.fit(features[~held], examples.truth[~held])
        # Threads sum the trees in any order, and the last bit would decide ties.
        probabilities[np.ix_(held, model.classes_)] += model.predict_proba(features[held]).round(9)
    return probabilities / probabilities.sum(axis=1, keepdims=True)


def _features(snapshot: Snapshot, profiles: Profiles, nodes: np.ndarray) -> sparse.csr_array:
    """The warehouse keeps no medians, so they are taken over the means of each period and selector."""
    graph, length = snapshot.graph, len(nodes)
    rows = selector_rows(snapshot, nodes)
    row, calls = rows["row"], rows["calls"] * ~rows["internal"]
    min_gas, max_gas = np.full((2, length), np.nan, np.float32)
    np.fmin.at(min_gas, row, rows["min_gas"])
    np.fmax.at(max_gas, row, rows["max_gas"])
    logs = [rows[name].astype(float) for name in ("log_value", "log_gas", "log_gas_price")]
    value, gas, price, position = (_median(row, x, calls, length) for x in (*logs, rows["position"]))

    callers, wallets = neighbours.callers(graph, nodes)
    targets = sum(graph.ranges(wallets, EdgeType(t, "rev_normal", WALLET))[1] for t in NODE_TYPES)
    called = profiles.called[nodes]
    columns = [
        np.bincount(row, calls, length),
        graph.totals[nodes, 1],
        snapshot.nodes.first_seen[nodes] - snapshot.as_of.timestamp(),
        graph.ranges(nodes, neighbours.CALLERS)[1],
        weighted_mean(row, rows["paid"] / rows["calls"], calls, length),
        np.expm1(value) / 1e18,
        np.diff(called.indptr),
        np.expm1(gas),
        min_gas,
        max_gas,
        np.expm1(price),
        position,
        weighted_mean(row, rows["log_nonce"], calls, length),
        callers @ np.log(graph.totals[wallets, 2]),
        callers @ np.log(targets),
    ]
    dense = sparse.csr_array(np.nan_to_num(np.column_stack(columns)))
    features = sparse.hstack([dense, _common(called, profiles)], format="csr", dtype=np.float32)
    # Sparse trees grow three times as fast on many labels. They take only 32-bit indices.
    features.indices, features.indptr = sparse.safely_cast_index_arrays(features, np.int32)
    return features


def _common(called: sparse.csr_array, profiles: Profiles) -> sparse.csr_array:
    labelled, anywhere = (np.bincount(m.indices, minlength=m.shape[1]) for m in (called, profiles.called))
    common = np.flatnonzero((labelled > 0) & (anywhere >= COMMON))
    return called[:, common[np.argsort(-labelled[common], kind="stable")[:MOST_SELECTORS]]]


def _median(rows: np.ndarray, values: np.ndarray, weights: np.ndarray, length: int) -> np.ndarray:
    known = np.flatnonzero((weights > 0) & ~np.isnan(values))
    order = known[np.lexsort((values[known], rows[known]))]
    totals = np.bincount(rows[order], weights[order], length)
    middle = np.searchsorted(np.cumsum(weights[order]), np.cumsum(totals) - totals / 2)
    return np.where(totals > 0, np.append(values[order], np.nan)[middle], np.nan)
