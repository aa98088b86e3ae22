"""The little of a cut's graph that its sampled wallets and their candidates need."""

import numpy as np
import torch

from ethgraph.graph.sampler import ALL, Sampler
from ethgraph.models.forecaster.inputs import Accounts, Inputs


class Subgraph:
    """Gives what `inputs.accounts` gives, for any of some accounts, once the inputs are gone.

    Batches share most of their candidates, so a neighbourhood kept for each would fill the memory.
    """

    def __init__(self, inputs: Inputs, contracts: np.ndarray, wallets: np.ndarray) -> None:
        """Both are ascending numbers in the history."""
        whole = inputs.accounts(contracts, wallets)
        self._numbers, self._features = (contracts, wallets), (whole.contracts, whole.wallets)
        self._rows = whole.seed_contracts.numpy(), whole.seed_wallets.numpy()

        (block,) = whole.sampled.blocks
        self._sampler = Sampler(block.as_graph(), [ALL])

    def accounts(self, contracts: np.ndarray, wallets: np.ndarray) -> Accounts:
        first_wallet = self._sampler.graph.contracts
        contracts = self._rows[0][self._numbers[0].searchsorted(contracts)]
        wallets = self._rows[1][self._numbers[1].searchsorted(wallets)] + first_wallet
        sampled = self._sampler.sample(np.concatenate([contracts, wallets]))
        return Accounts(
            sampled,
            self._features[0].index_select(0, torch.from_numpy(sampled.contracts)),
            self._features[1].index_select(0, torch.from_numpy(sampled.wallets - first_wallet)),
            torch.from_numpy(sampled.contracts.searchsorted(contracts)),
            torch.from_numpy(sampled.wallets.searchsorted(wallets)),
        )
