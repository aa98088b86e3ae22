"""Each dapp's likeliest new users, kept as the wallets stream past."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import scipy.sparse as sp

from ethgraph.models.forecaster.inputs import Inputs

SIZE = 1000
FEWEST_USERS = 10
"""A contract with fewer is not busy."""


@dataclass(frozen=True)
class Prospects:
    dapp: np.ndarray
    wallet: np.ndarray
    probability: np.ndarray


class Audiences:
    def __init__(self, inputs: Inputs, busy_contracts: int) -> None:
        self._inputs, history = inputs, inputs.history
        self._names, self._dapp_of = _dapps(inputs, busy_contracts)
        members = np.flatnonzero(self._dapp_of >= 0)
        entries = (np.ones(len(members), bool), (history.contracts[members], self._dapp_of[members]))
        self._uses = history.called @ sp.csr_array(entries, (inputs.snapshot.contracts, len(self._names)))
        self._uses.sort_indices()
        self._floor = np.zeros(len(self._names), np.float32)
        """The least probability that can still enter each audience."""
        self._kept = [Prospects(np.empty(0, np.int32), np.empty(0, np.int32), np.empty(0, np.float32))]

    def prospects(
        self, wallets: np.ndarray, new: np.ndarray, returns: np.ndarray, calls: np.ndarray
    ) -> Prospects:
        """The chance of calling any of a dapp's contracts, taken as independent once the wallet returns.

        `new` is [wallets, width], with each new candidate or -1, and `calls` has their chances.
        """
        dapp = self._dapp_of[new]
        chosen = (new >= 0) & (dapp >= 0)
        misses = np.log1p(-np.minimum(calls[chosen], 1 - 1e-6))
        summed = sp.csr_array(
            (misses, (np.nonzero(chosen)[0], dapp[chosen])), (len(wallets), len(self._names))
        )
        summed = (summed - summed.multiply(self._uses[wallets])).tocoo()
        probability = -np.expm1(summed.data) * returns[summed.row]
        kept = probability > self._floor[summed.col]
        return Prospects(summed.col[kept], wallets[summed.row[kept]].astype(np.int32), probability[kept])

    def add(self, prospects: Prospects) -> None:
        self._kept.append(prospects)
        if sum(len(part.dapp) for part in self._kept[1:]) > len(self._kept[0].dapp):
            self._trim()

    def write(self, path: Path) -> None:
        rank = self._trim()
        kept, inputs = self._kept[0], self._inputs
        table = {
            "dapp": pa.DictionaryArray.from_arrays(kept.dapp, pa.array(self._names, pa.string())),
            "rank": rank.astype(np.int16),
            "wallet": inputs.snapshot.addresses(inputs.history.wallets[kept.wallet]),
            "probability": kept.probability,
        }
        pq.write_table(pa.table(table), path, store_schema=False)

    def _trim(self) -> np.ndarray:
        """Leaves the best of each dapp in one part, in order, and returns their ranks."""
        dapp, wallet, probability = (
            np.concatenate(c) for c in zip(*(vars(p).values() for p in self._kept), strict=True)
        )
        # The bits of positive floats sort as the floats do. Ties go to the earlier wallet.
        order = np.argsort((dapp.astype(np.int64) << 32) - probability.view(np.int32), kind="stable")
        rank = np.arange(len(order)) - np.searchsorted(dapp[order], dapp[order]) + 1
        last = order[rank == SIZE]
        self._floor[dapp[last]] = probability[last]
        order = order[rank <= SIZE]
        self._kept = [Prospects(dapp[order], wallet[order], probability[order])]
        return rank[rank <= SIZE]


def _dapps(inputs: Inputs, busy_contracts: int) -> tuple[list[str], np.ndarray]:
    """The audiences' names, and the audience of each contract in the history, or -1."""
    history, snapshot = inputs.history, inputs.snapshot
    labels = snapshot.labels.select(["node", "dapp"]).drop_null()
    name_of = dict(zip(labels["node"].to_pylist(), labels["dapp"].to_pylist(), strict=True))
    users = np.bincount(history.calls.target, minlength=len(history.contracts))
    users[np.isin(history.contracts, list(name_of)) | inputs.barred] = 0
    busiest = np.argsort(-users, kind="stable")[:busy_contracts]
    for node in history.contracts[busiest[users[busiest] >= FEWEST_USERS]].tolist():
        name_of[node] = snapshot.address(node)
    names = sorted(set(name_of.values()))
    index = {name: number for number, name in enumerate(names)}
    dapp_of = np.full(snapshot.contracts, -1, np.int32)
    dapp_of[list(name_of)] = [index[name] for name in name_of.values()]
    return names, dapp_of[history.contracts]
