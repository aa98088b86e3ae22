"""The contracts most like each other, by the angle between their embeddings."""

import numpy as np
import pyarrow as pa

RANKS = 10
TREES, LEAF = 6, 400


def most_similar(nodes: np.ndarray, embeddings: np.ndarray) -> pa.Table:
    """`node, rank, similar, similarity`.

    Contracts are compared only within the leaves of a few random trees, so the work is n log n, and now and
    then a near one is missed.
    """
    points = embeddings / np.maximum(np.linalg.norm(embeddings, axis=1, keepdims=True), 1e-9)
    ranks, rng = min(RANKS, max(len(nodes) - 1, 0)), np.random.default_rng(0)
    found, scores = (
        np.zeros((len(nodes), TREES, ranks), np.int32),
        np.zeros((len(nodes), TREES, ranks), np.float32),
    )
    for tree in range(TREES if ranks else 0):
        for leaf in _leaves(points, np.arange(len(nodes)), rng):
            cosines = points[leaf] @ points[leaf].T
            np.fill_diagonal(cosines, -2)
            nearest = np.argpartition(-cosines, ranks - 1, axis=1)[:, :ranks]
            found[leaf, tree], scores[leaf, tree] = (
                leaf[nearest],
                np.take_along_axis(cosines, nearest, axis=1),
            )
    similar, similarity = _best(*(x.reshape(len(nodes), TREES * ranks) for x in (found, scores)))
    return pa.table(
        {
            "node": np.repeat(nodes, ranks),
            "rank": np.tile(np.arange(1, ranks + 1, dtype=np.int32), len(nodes)),
            "similar": nodes[similar],
            "similarity": similarity.clip(-1, 1),
        }
    )


def _leaves(points: np.ndarray, rows: np.ndarray, rng: np.random.Generator) -> list[np.ndarray]:
    if len(rows) <= LEAF:
        return [rows]
    one, other = points[rng.choice(rows, 2)]
    halves = np.array_split(rows[np.argsort(points[rows] @ (one - other), kind="stable")], 2)
    return [leaf for half in halves for leaf in _leaves(points, half, rng)]


def _best(found: np.ndarray, scores: np.ndarray) -> list[np.ndarray]:
    """As many as one tree finds, each once."""
    found, scores = _ordered(found, found, scores)
    scores[:, 1:][found[:, 1:] == found[:, :-1]] = -2
    return [x[:, : found.shape[1] // TREES].ravel() for x in _ordered(-scores, found, scores)]


def _ordered(keys: np.ndarray, *columns: np.ndarray) -> list[np.ndarray]:
    order = np.argsort(keys, axis=1, kind="stable")
    return [np.take_along_axis(column, order, axis=1) for column in columns]
