"""Scoring every active wallet, and streaming its two lists and the dapps' audiences to Parquet."""

from contextlib import ExitStack
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import torch
from torch import Tensor

from ethgraph.models.forecaster.audiences import Audiences, Prospects
from ethgraph.models.forecaster.inputs import Batch, Inputs
from ethgraph.models.forecaster.ranker import ABSENT, Ranker, Vectors
from ethgraph.models.threads import map_chunks
from ethgraph.progress import working

LISTS = ("all", "new")
TOP = 10
BATCH = 256
"""Wallets scored at once: few, so that their pairs stay in the processor's cache."""
CHUNK = 32 * BATCH
"""The accounts of one task, and the wallets of one row group."""
SCHEMA = pa.schema(
    {
        "wallet": pa.binary(20),
        "list": pa.dictionary(pa.int8(), pa.string()),
        "rank": pa.int16(),
        "contract": pa.binary(20),
        "probability": pa.float32(),
    }
)


def best(score: Tensor, batch: Batch) -> tuple[Tensor, Tensor]:
    """The columns of each wallet's lists, [wallets, lists, TOP], and which of those places are filled."""
    allowed = torch.stack([batch.valid, batch.new], dim=1)
    top = torch.where(allowed, score[:, None], 2 * ABSENT).topk(TOP, dim=2).indices
    return top, allowed.gather(2, top)


def at_places(values: Tensor, top: Tensor) -> Tensor:
    return values.gather(1, top.flatten(1)).view_as(top)


def write_forecasts(ranker: Ranker, inputs: Inputs, busy_contracts: int, out: Path) -> None:
    history, audiences = inputs.history, Audiences(inputs, busy_contracts)
    out.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        path, done = out / "wallet_forecasts.parquet", 0
        writer = stack.enter_context(pq.ParquetWriter(path, SCHEMA, store_schema=False))
        if len(history.contracts):
            stack.enter_context(working("Forecasting", lambda: 100 * done / len(history.wallets)))
            for table, prospects in map_chunks(_Scorer(ranker, inputs, audiences), _chunks(history.wallets)):
                writer.write_table(table)
                audiences.add(prospects)
                done = min(done + CHUNK, len(history.wallets))
    audiences.write(out / "dapp_audiences.parquet")


class _Scorer:
    def __init__(self, ranker: Ranker, inputs: Inputs, audiences: Audiences) -> None:
        self.ranker, self.inputs, self.audiences = ranker, inputs, audiences
        parts = map_chunks(lambda part: self._embed(part, part[:0])[0], _chunks(inputs.history.contracts))
        self.contracts = Vectors.join(list(parts))

    def __call__(self, wallets: np.ndarray) -> tuple[pa.Table, Prospects]:
        _, vectors = self._embed(wallets[:0], wallets)
        columns = []
        for start in range(0, len(wallets), BATCH):
            batch = self.inputs.batch(wallets[start : start + BATCH])
            ranking = self.ranker.rank(batch, self.contracts, vectors[start : start + BATCH])
            probabilities = self.ranker.calibration.probabilities(ranking)
            columns.append((batch.contract, batch.new, *probabilities, *best(ranking.score, batch)))
        contract, new, returns, calls, top, listed = map(torch.cat, zip(*columns, strict=True))

        row, kind, place = listed.numpy().nonzero()
        history, snapshot = self.inputs.history, self.inputs.snapshot
        table = [
            snapshot.addresses(history.wallets[wallets[row]]),
            pa.DictionaryArray.from_arrays(kind.astype(np.int8), LISTS),
            (place + 1).astype(np.int16),
            snapshot.addresses(history.contracts[at_places(contract, top)[listed].numpy()]),
            # Rounding must not lift a probability above that of the rank before it.
            at_places(returns * calls, top).cummin(dim=2).values[listed].numpy(),
        ]
        offered = torch.where(new, contract, -1).numpy()
        prospects = self.audiences.prospects(wallets, offered, returns[:, 0].numpy(), calls.numpy())
        return pa.table(table, SCHEMA), prospects

    @torch.no_grad()
    def _embed(self, contracts: np.ndarray, wallets: np.ndarray) -> tuple[Vectors, Vectors]:
        return self.ranker.embed(self.inputs.accounts(contracts, wallets))


def _chunks(accounts: np.ndarray) -> list[np.ndarray]:
    return np.split(np.arange(len(accounts)), range(CHUNK, len(accounts), CHUNK))
