"""The graph network: a hetero-GATv2 layer beside a residual path for the contract's own evidence.

own    = W terms + U traits
hidden = own + V HeteroGATv2(ReLU(own) of the neighbouring contracts, traits of the neighbouring wallets)
logits = H ReLU(hidden)

No gradient reaches W or U through a neighbour: the network would learn its training dapps by their company.
"""

import threading
from collections.abc import Iterable
from typing import Self

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ethgraph.graph.adjacency import EDGE_FEATURES
from ethgraph.models.classifier.evidence import Neighbourhood, Rows, Scheme
from ethgraph.models.classifier.profiles import BAGS
from ethgraph.models.classifier.traits import NODE_TRAITS
from ethgraph.nn.layer import HeteroGATv2

WIDTH, GRAPH_WIDTH = 96, 32
TRAIT_SCALE = 0.25
"""Puts traits on the scale of terms, since the network takes steps of one size in all."""
BAG_SCALES = {"before": 0.4, "after": 0.4, "code": 0.5, "siblings": 0.5}
DROPOUT = {"terms": 0.4, "bags": 0.1, "traits": 0.2, "graph": 0.4, "hidden": 0.5}
RATE, DECAY, SMOOTHING = 0.01, 0.1, 0.01
_seeding = threading.Lock()
Lesson = tuple[Neighbourhood, np.ndarray]
"""Some examples of one snapshot, and their classes."""


class Network(nn.Module):
    """Dropout is drawn from the caller's generator, so that several networks can train side by side."""

    def __init__(self, scheme: Scheme, classes: int) -> None:
        super().__init__()
        self._bags = scheme.bags
        self._scales = np.array([BAG_SCALES.get(bag, 1) for bag in BAGS], np.float32)[self._bags]
        # embedding_bag needs a row even where there is no term.
        self.terms = nn.Parameter(torch.randn(max(len(self._bags), 1), WIDTH) * 0.02)
        self.traits = nn.Linear(len(scheme.centres), WIDTH)
        self.layer = HeteroGATv2((WIDTH, NODE_TRAITS), len(EDGE_FEATURES), GRAPH_WIDTH)
        self.graph, self.head = nn.Linear(GRAPH_WIDTH, WIDTH, bias=False), nn.Linear(WIDTH, classes)

    @classmethod
    def seeded(cls, scheme: Scheme, classes: int, seed: int = 0) -> Self:
        with _seeding, torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(seed)
            return cls(scheme, classes)

    def forward(self, around: Neighbourhood, rng: np.random.Generator | None = None) -> tuple[Tensor, Tensor]:
        """Logits, [contracts, classes], and the embedding, [contracts, WIDTH]. With `rng`, as in training."""
        block = around.block
        with torch.no_grad():
            contracts = self._own(around.contracts, rng)
        own = self._own(around.own, rng) if rng else contracts[block.targets[around.places]]
        inputs = contracts.relu(), self._tensor(around.wallets * TRAIT_SCALE)
        heard = self.layer(block, inputs, self._tensor(np.log1p(block.edge_features)))[around.places]
        hidden = own + self.graph(self._dropped(heard, "graph", rng))
        return self.head(self._dropped(hidden.relu(), "hidden", rng)), hidden

    def _own(self, rows: Rows, rng: np.random.Generator | None) -> Tensor:
        terms, offsets = rows.terms.indices.astype(np.int64), rows.terms.indptr.astype(np.int64)
        values = rows.terms.data * self._scales[terms]
        if rng:
            row = np.repeat(np.arange(len(rows.traits)), np.diff(offsets))
            bags = rng.random((len(rows.traits), len(BAGS)), np.float32) >= DROPOUT["bags"]
            values *= _mask(rng, values.shape, "terms") * bags[row, self._bags[terms]]
        terms_, offsets_, values_ = map(self._tensor, (terms, offsets[:-1], values))
        summed = functional.embedding_bag(
            terms_, self.terms, offsets_, mode="sum", per_sample_weights=values_
        )
        traits = self._tensor(np.nan_to_num(rows.traits) * TRAIT_SCALE)
        return summed + self.traits(self._dropped(traits, "traits", rng))

    def _dropped(self, rows: Tensor, part: str, rng: np.random.Generator | None) -> Tensor:
        return rows * self._tensor(_mask(rng, tuple(rows.shape), part)) if rng else rows

    def _tensor(self, array: np.ndarray) -> Tensor:
        return torch.from_numpy(array).to(self.terms.device)


def _mask(rng: np.random.Generator, shape: tuple[int, ...], part: str) -> np.ndarray:
    return (rng.random(shape, np.float32) >= DROPOUT[part]) / np.float32(1 - DROPOUT[part])


def teach(network: Network, batches: Iterable[list[Lesson]], steps: int, rng: np.random.Generator) -> None:
    """For a fixed number of steps, so that no labels are spent on early stopping."""
    optimiser = torch.optim.AdamW(network.parameters(), RATE, weight_decay=DECAY, fused=True)
    for step, lessons in enumerate(batches):
        optimiser.param_groups[0]["lr"] = RATE * min(1, 2 - 2 * step / steps)
        logits = torch.cat([network(around, rng)[0] for around, _ in lessons])
        truth = torch.from_numpy(np.concatenate([truth for _, truth in lessons])).to(logits.device)
        optimiser.zero_grad()
        functional.cross_entropy(logits, truth, label_smoothing=SMOOTHING).backward()
        optimiser.step()
