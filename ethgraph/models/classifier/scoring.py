"""Scores every contract of a snapshot with a saved model, on the CPU, a chunk at a time."""

from pathlib import Path

import numpy as np
import pyarrow as pa

from ethgraph.graph.adjacency import TOTALS
from ethgraph.graph.snapshot import Snapshot
from ethgraph.models.classifier.answers import Answerer, Answers, Outcome
from ethgraph.models.classifier.evidence import Evidence
from ethgraph.models.classifier.examples import CLASSES, examples_of
from ethgraph.models.classifier.model import load
from ethgraph.models.classifier.profiles import Profiles, chunks, profiles_of
from ethgraph.models.classifier.reasons import Reasons
from ethgraph.models.threads import map_chunks, unshared_products
from ethgraph.settings import Settings
from ethgraph.taxonomy import CATEGORIES


@unshared_products()
def score(
    snapshot: Snapshot, folder: Path, settings: Settings, *, reasons: bool = True, most: int | None = None
) -> pa.Table:
    """A row for each contract but the precompiles, or for the `most` busiest, in order of node.

    A labelled contract's row comes from a model that saw no label of its dapp, and has no reason. Where no
    such model exists, since dapps were merged after training, its guesses are null.
    """
    answerer = open_answerer(snapshot, profiles_of(snapshot), folder, settings)
    explain = Reasons(answerer) if reasons else lambda answers: pa.nulls(len(answers.outcomes), pa.string())
    nodes = np.flatnonzero(~snapshot.nodes.precompile[: snapshot.contracts]).astype(np.int32)
    if most is not None:
        calls = snapshot.graph.totals[nodes, TOTALS.index("tx_received")]
        nodes = np.sort(nodes[np.argsort(-calls, kind="stable")[:most]])
    answered = map_chunks(answerer, chunks(nodes))
    return pa.concat_tables(_table(answers, explain(answers)) for answers in answered)


def open_answerer(snapshot: Snapshot, profiles: Profiles, folder: Path, settings: Settings) -> Answerer:
    model = load(folder, snapshot)
    evidence = Evidence(profiles, model.scheme, model.examples)
    return Answerer(model, evidence, examples_of(snapshot), settings.classifier.precision)


def _table(answers: Answers, reasons: pa.Array) -> pa.Table:
    probabilities, unscored = answers.probabilities, answers.outcomes == Outcome.DAPP_SEEN
    order = np.argsort(-probabilities, axis=1, kind="stable")
    ranked, names = np.take_along_axis(probabilities, order, axis=1), np.array(CATEGORIES)
    return pa.table(
        {
            "node": answers.nodes,
            "predicted_category": pa.array(names[order[:, 0]], mask=unscored),
            "probability": pa.array(ranked[:, 0], mask=unscored),
            "runner_up": pa.array(names[order[:, 1]], mask=unscored),
            "runner_up_probability": pa.array(ranked[:, 1], mask=unscored),
            "answered": answers.outcomes == Outcome.ANSWERED,
            "reason": reasons,
            "probabilities": pa.FixedSizeListArray.from_arrays(pa.array(probabilities.ravel()), CLASSES),
        }
    )
