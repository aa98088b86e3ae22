"""What the ranker learns from and is judged on: sampled wallets at a cut, with what they went on to call."""

from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial

import numpy as np
import scipy.sparse as sp
import torch
from torch import Tensor

from ethgraph.graph.compiled import map_ahead
from ethgraph.models.forecaster.history import History, decay
from ethgraph.models.forecaster.inputs import Accounts, Batch, Inputs, Tensors
from ethgraph.models.forecaster.subgraph import Subgraph
from ethgraph.models.gate import SkippedError

BATCH = 128
FEWEST_WALLETS = 20


@dataclass(frozen=True)
class Example(Tensors):
    batch: Batch
    contracts: np.ndarray  # the number in the history of each row that `batch.contract` names
    subgraph: Subgraph
    called: Tensor  # [wallets, width]
    calls: Tensor  # [wallets]: how many contracts it called, candidates or not
    new_calls: Tensor  # [wallets]: how many of those were new to it
    weight: Tensor  # [wallets]: how many wallets it stands for

    def accounts(self) -> Accounts:
        return self.subgraph.accounts(self.contracts, self.batch.wallets).to(self.called.device)


@dataclass(frozen=True)
class Sample:
    """A cut's wallets. Most call nothing in a horizon, so those are sampled apart, and more thinly."""

    cut: datetime
    returned: list[Example]
    idle: list[Example]


def draw_sample(
    inputs: Inputs, truth: sp.csr_array, most: int, idle: bool, rng: np.random.Generator
) -> Sample:
    """At most `most` wallets that returned, and if `idle`, about half as many that did not."""
    history = inputs.history
    if not len(history.contracts):
        return Sample(inputs.snapshot.as_of, [], [])
    calls = np.diff(truth.indptr)
    returned = rng.permutation(np.flatnonzero(calls))
    chance = np.zeros(len(calls))
    if idle:
        # The idle wallets that looked likely to return say the most about calibration.
        for links in (history.calls, history.transfers):
            chance += np.bincount(links.wallet, decay(links.age, 1) * links.periods, len(calls))
        chance = (chance + chance.mean() / 2 + 1e-9) * (calls == 0)
        chance = np.minimum(chance * most / 2 / max(chance.sum(), 1e-9), 1)
    stayed_away = rng.permutation(np.flatnonzero(rng.random(len(calls)) < chance))
    chance[returned] = min(1, most / max(len(returned), 1))

    groups = [
        list(map_ahead(partial(_batch, inputs), np.array_split(wallets, -(-len(wallets) // BATCH))))
        if len(wallets)
        else []
        for wallets in (returned[:most], stayed_away)
    ]
    contracts = np.concatenate([returned[:0], *(numbers for group in groups for _, numbers in group)])
    subgraph = Subgraph(inputs, np.unique(contracts), np.union1d(returned[:most], stayed_away))
    examples = ([_example(history, subgraph, truth, chance, *found) for found in group] for group in groups)
    return Sample(inputs.snapshot.as_of, *examples)


def require_wallets(samples: list[Sample], purpose: str) -> None:
    count = sum(
        int(example.batch.known.any(dim=1).sum()) for sample in samples for example in sample.returned
    )
    if count < FEWEST_WALLETS:
        raise SkippedError(
            f"too few wallets {purpose}: {count} called a contract both before a cut and in the horizon "
            f"after it, and {FEWEST_WALLETS} are needed; load more, or raise forecast.horizon"
        )


def _batch(inputs: Inputs, wallets: np.ndarray) -> tuple[Batch, np.ndarray]:
    """A batch that names its distinct candidates by their rows in the second result."""
    batch = inputs.batch(wallets)
    numbers, rows = np.unique(batch.contract.numpy(), return_inverse=True)
    return replace(batch, contract=torch.from_numpy(rows).int(), evidence=batch.evidence.half()), numbers


def _example(
    history: History,
    subgraph: Subgraph,
    truth: sp.csr_array,
    chance: np.ndarray,
    batch: Batch,
    numbers: np.ndarray,
) -> Example:
    truth, nodes = truth[batch.wallets], history.contracts[numbers[batch.contract.numpy()]]
    called = truth[np.arange(len(nodes))[:, None], nodes].toarray() & batch.valid.numpy()
    return Example(
        batch=batch,
        contracts=numbers,
        subgraph=subgraph,
        called=torch.from_numpy(called),
        calls=torch.from_numpy(truth.sum(axis=1)),
        new_calls=torch.from_numpy((truth > history.called[batch.wallets]).sum(axis=1)),
        weight=torch.from_numpy(1 / chance[batch.wallets]).float(),
    )
