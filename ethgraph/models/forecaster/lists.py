"""Streaming each wallet's two lists, and the dapps' audiences, to Parquet."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from ethgraph.models.forecaster import audiences
from ethgraph.models.forecaster.audiences import Audiences
from ethgraph.models.forecaster.dapps import Dapps
from ethgraph.models.forecaster.inputs import Inputs
from ethgraph.models.forecaster.ranker import Ranker
from ethgraph.models.forecaster.scoring import LISTS, Scored, at_places, score_wallets
from ethgraph.progress import working

ADDRESS = pa.dictionary(pa.int32(), pa.binary(20))
SCHEMA = pa.schema(
    {
        "wallet": ADDRESS,
        "list": pa.dictionary(pa.int8(), pa.string()),
        "rank": pa.int16(),
        "contract": ADDRESS,
        "probability": pa.float32(),
    }
)


def write_forecasts(ranker: Ranker, inputs: Inputs, busy_contracts: int, out: Path) -> None:
    """Writes wallet_forecasts, base_rates, dapp_audiences, co_use_audiences and dapp_contracts."""
    history, snapshot, dapps = inputs.history, inputs.snapshot, Dapps(inputs, busy_contracts)
    ours, by_co_use = (Audiences(inputs, dapps, size) for size in (audiences.SIZE, audiences.JUDGED))
    expected, done = np.zeros((len(LISTS), len(history.contracts) + 1)), 0
    options = {"use_dictionary": SCHEMA.names[:-1], "write_statistics": False, "store_schema": False}
    with (
        pq.ParquetWriter(out / "wallet_forecasts.parquet", SCHEMA, **options) as writer,
        working("Forecasting", lambda: 100 * done / max(len(history.wallets), 1)),
    ):
        for scored in score_wallets(ranker, inputs, np.arange(len(history.wallets))):
            writer.write_table(_lists(inputs, scored))
            ours.add(scored.ours)
            by_co_use.add(scored.by_co_use)
            for sums, contract in zip(expected, (scored.contract, scored.ours.contract), strict=True):
                np.add.at(sums, contract.ravel(), scored.ours.probability.ravel().astype(float))
            done += len(scored.top)

    contract, dapp = dapps.members().nonzero()
    tables = {
        "dapp_audiences": ours.table(),
        "co_use_audiences": by_co_use.table().drop_columns("probability"),
        "dapp_contracts": pa.table(
            {"dapp": pa.array(dapps.names, pa.string()).take(dapp), "contract": snapshot.addresses(contract)}
        ),
        "base_rates": _base_rates(inputs, expected[:, :-1]),
    }
    for name, table in tables.items():
        pq.write_table(table, out / f"{name}.parquet", store_schema=False)


def _lists(inputs: Inputs, scored: Scored) -> pa.Table:
    history, snapshot, listed = inputs.history, inputs.snapshot, scored.top >= 0
    row, kind, place = listed.nonzero()
    contracts = pa.array(at_places(scored.contract, scored.top)[listed]).dictionary_encode()
    wallets = snapshot.addresses(history.wallets[scored.ours.wallets])
    columns = [
        pa.DictionaryArray.from_arrays(row.astype(np.int32), wallets),
        pa.DictionaryArray.from_arrays(kind.astype(np.int8), LISTS),
        (place + 1).astype(np.int16),
        pa.DictionaryArray.from_arrays(
            contracts.indices, snapshot.addresses(history.contracts[contracts.dictionary.to_numpy()])
        ),
        at_places(scored.ours.probability, scored.top)[listed],
    ]
    return pa.table(columns, SCHEMA)


def _base_rates(inputs: Inputs, expected: np.ndarray) -> pa.Table:
    """Each contract's mean probability: over all wallets, and over those to which it would be new."""
    history = inputs.history
    kind, contract = expected.nonzero()
    wallets = len(history.wallets) - history.users[contract] * (kind == LISTS.index("new"))
    return pa.table(
        {
            "contract": inputs.snapshot.addresses(history.contracts[contract]),
            "list": pa.array(LISTS).take(kind),
            "base_rate": (expected[kind, contract] / wallets).astype(np.float32),
        }
    )
