"""The ranker's inputs as of the end of a snapshot. Training and scoring both get them here."""

from dataclasses import dataclass, replace
from datetime import timedelta
from typing import Self

import numpy as np
import torch
from torch import Tensor

from ethgraph.graph import sampler
from ethgraph.graph.adjacency import TOTALS
from ethgraph.graph.snapshot import Snapshot
from ethgraph.models.forecaster.candidates import Retriever
from ethgraph.models.forecaster.history import History
from ethgraph.models.forecaster.profiles import (
    CONTRACT_FEATURES,
    WALLET_FEATURES,
    LinkProfiles,
    contract_profiles,
    wallet_profiles,
)
from ethgraph.settings.forecast import ForecastSettings
from ethgraph.taxonomy import CATEGORIES

HIGH_RISK = CATEGORIES.index("high-risk")
CONTRACT_INPUTS, WALLET_INPUTS = len(TOTALS) + CONTRACT_FEATURES, len(TOTALS) + WALLET_FEATURES
FANOUTS = (6,)
"""One layer is enough, as a neighbour's profile already sums up its own neighbours."""
FAINT = 3e-4
"""Evidence is on a log scale above this size, and on a linear one below."""


@dataclass(frozen=True)
class Tensors:
    """Features are kept as float16."""

    def to(self, device: torch.device) -> Self:
        movable = {name: value for name, value in vars(self).items() if isinstance(value, Tensor | Tensors)}
        return replace(self, **{name: value.to(device) for name, value in movable.items()})


@dataclass(frozen=True)
class Accounts(Tensors):
    """Some contracts and wallets, the seeds, among their sampled neighbours."""

    sampled: sampler.Batch
    contracts: Tensor  # [len(sampled.contracts), features]
    wallets: Tensor  # [len(sampled.wallets), features]
    seed_contracts: Tensor  # rows of `contracts`
    seed_wallets: Tensor  # rows of `wallets`


@dataclass(frozen=True)
class Batch(Tensors):
    """Some wallets, each with its candidates."""

    wallets: np.ndarray  # their numbers in the history
    profile: Tensor  # [wallets, features]
    contract: Tensor  # [wallets, width], a row of the contracts that the batch is scored with
    valid: Tensor  # [wallets, width], false for padding
    known: Tensor  # [wallets, width], true where the wallet has called the contract
    link: Tensor  # [known pairs, features]
    evidence: Tensor  # [wallets, width, features]

    @property
    def new(self) -> Tensor:
        return self.valid & ~self.known


class Inputs:
    def __init__(
        self, snapshot: Snapshot, category: np.ndarray, horizon: timedelta, settings: ForecastSettings
    ) -> None:
        """`category` has each contract node's index in CATEGORIES, or -1."""
        self.snapshot = snapshot
        self.history = history = History(snapshot, horizon, timedelta(days=settings.active_days))
        category = category[history.contracts]
        self.barred = category == HIGH_RISK
        """The contracts that are offered to nobody who has not called them."""
        self._sampler = sampler.Sampler(snapshot.graph, FANOUTS)
        self._contracts = contract_profiles(history, category)
        self._wallets = wallet_profiles(history, self._contracts)
        self._links = LinkProfiles(history)
        self.retriever = Retriever(history, self.barred, settings.candidates)
        self._contract_of = np.full(snapshot.contracts, -1, np.int32)
        self._contract_of[history.contracts] = np.arange(len(history.contracts))

    def accounts(self, contracts: np.ndarray, wallets: np.ndarray) -> Accounts:
        """The seeds are given by their numbers in the history."""
        contracts, wallets = self.history.contracts[contracts], self.history.wallets[wallets]
        sampled = self._sampler.sample(np.concatenate([contracts, wallets]))
        return Accounts(
            sampled,
            self._features(sampled.contracts, self._contract_of, self._contracts),
            self._features(sampled.wallets, self.history.wallet_of, self._wallets),
            torch.from_numpy(sampled.contracts.searchsorted(contracts)),
            torch.from_numpy(sampled.wallets.searchsorted(wallets)),
        )

    def batch(self, wallets: np.ndarray) -> Batch:
        """Its `contract` holds the contracts' numbers in the history."""
        found = self.retriever(wallets)
        known = found.link >= 0
        return Batch(
            wallets=wallets,
            profile=self._features(self.history.wallets[wallets], self.history.wallet_of, self._wallets),
            contract=torch.from_numpy(np.maximum(found.contract, 0)),
            valid=torch.from_numpy(found.contract >= 0),
            known=torch.from_numpy(known),
            link=torch.from_numpy(self._links[found.link[known]]),
            evidence=torch.from_numpy(found.evidence).mul_(1 / FAINT).add_(1).log_(),
        )

    def _features(self, nodes: np.ndarray, number_of: np.ndarray, profiles: np.ndarray) -> Tensor:
        """The paper's totals, then the profile, which is blank for a neighbour that is not in the history."""
        totals = torch.from_numpy(np.log1p(np.nan_to_num(self.snapshot.graph.totals.take(nodes, axis=0))))
        return torch.cat([totals.half(), torch.from_numpy(profiles.take(number_of[nodes], axis=0))], dim=1)
