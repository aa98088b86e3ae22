"""The little of a cut's graph that its sampled wallets' candidates need."""

import numpy as np
import torch

from ethgraph.graph.sampler import ALL, Sampler
from ethgraph.models.forecaster.inputs import Inputs, Neighbourhood


class Subgraph:
    """Gives what `Inputs.neighbourhood` gives, for any of some contracts, once the inputs are gone.

    Batches share most of their candidates, so a neighbourhood kept for each would fill the memory.
    """

    def __init__(self, inputs: Inputs, contracts: np.ndarray) -> None:
        """`contracts` are ascending numbers in the history."""
        self.contracts, self.whole = contracts, inputs.neighbourhood(contracts)
        (block,) = self.whole.sampled.blocks
        self._sampler = Sampler(block.as_graph(), [ALL])

    def neighbourhood(self, contracts: np.ndarray) -> Neighbourhood:
        whole = self.whole
        sampled = self._sampler.sample(whole.seeds.numpy()[self.contracts.searchsorted(contracts)])
        return Neighbourhood(
            sampled,
            whole.contracts.index_select(0, torch.from_numpy(sampled.contracts)),
            whole.wallets.index_select(0, torch.from_numpy(sampled.wallets - len(whole.contracts))),
            torch.from_numpy(sampled.contracts.searchsorted(sampled.seeds)),
        )
