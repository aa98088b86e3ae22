"""The models that are fitted on one choice of folds."""

from dataclasses import dataclass

import numpy as np
import torch

from ethgraph.models.classifier.evidence import Evidence, Neighbourhood, Rows
from ethgraph.models.classifier.examples import VISIBLE, Examples
from ethgraph.models.classifier.forest import Forest, fit_forest
from ethgraph.models.classifier.network import Network, fit_network

MEMBERS = ("network", "forest")


@dataclass(frozen=True)
class Effort:
    trees: int
    steps: int
    seed: int
    device: torch.device


@dataclass(frozen=True)
class Ensemble:
    visible: np.ndarray
    """[FOLDS]: those whose labels they were fitted on."""
    network: Network
    forest: Forest

    def __call__(self, rows: Rows, around: Neighbourhood, widths: list[int]) -> tuple[np.ndarray, np.ndarray]:
        """Opinions, [rows, MEMBERS, CLASSES], and the pull of each kind of evidence in the network."""
        features = rows.features(self.visible)
        probabilities, pulls = self.network.predict(features, around, widths)
        return np.stack([probabilities, self.forest(features)], axis=1), pulls


def fit_ensemble(
    evidence: Evidence, rows: Rows, examples: Examples, visible: np.ndarray, effort: Effort
) -> Ensemble:
    kept = visible[examples.folds]
    rows, examples = rows[kept], examples[kept]
    # An example sees no label of its own fold, and so none of its dapp, as when it is held out.
    features = rows.features(visible & VISIBLE[examples.folds])
    seed = int(np.random.SeedSequence([effort.seed, *visible.tolist()]).generate_state(1)[0])
    network = fit_network(evidence, features, examples, effort.steps, seed, effort.device)
    return Ensemble(
        visible, network, fit_forest(features, examples.truth, examples.weights(), effort.trees, seed)
    )
