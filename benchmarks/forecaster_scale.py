"""The cost of scoring a snapshot, and one with ten times its wallets."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks import timing
from ethgraph.graph.snapshot import Parts, Snapshot, write
from ethgraph.graph.tables import Nodes
from ethgraph.models import forecaster
from ethgraph.settings import Settings

COPIES = 10
BUSY = 100
"""A contract with this many callers is shared by the copies, so hubs grow as well as the long tail."""
SCORE = """
import sys
from pathlib import Path
from ethgraph.graph.snapshot import Snapshot
from ethgraph.models.forecaster import forecast
from ethgraph.settings import Settings
snapshot, model, out = Snapshot(Path(sys.argv[1])), Path(sys.argv[2]), Path(sys.argv[3])
forecast(snapshot, model, Settings(), snapshot.labels, out)
"""


def scale(snapshot: Snapshot, settings: Settings, work: Path) -> Iterator[dict[str, object]]:
    # The cost does not depend on how good the weights are.
    brief = settings.forecast.model_copy(update={"steps": 100, "cuts": 2})
    forecaster.train(snapshot, settings.model_copy(update={"forecast": brief}), work / "model", None)
    for scored in (snapshot, multiplied(snapshot, work / "multiplied")):
        wallets = len(np.unique(scored.pairs.sender))
        cost = timing.python(SCORE, scored.folder, work / "model", work / "out")
        sizes = {"wallets": wallets, "contracts": scored.contracts, "pairs": len(scored.pairs)}
        yield sizes | vars(cost) | {"cpu_microseconds_per_wallet": 1e6 * cost.cpu_seconds / wallets}


def multiplied(snapshot: Snapshot, folder: Path) -> Snapshot:
    count = len(snapshot.nodes)
    shared = np.flatnonzero(snapshot.graph.degrees(("wallet", "normal", "contract")) >= BUSY)
    ids = np.arange(COPIES * count, dtype=np.int32).reshape(COPIES, count)
    ids[:, shared] = shared
    accounts = snapshot.nodes.take(np.tile(np.arange(count), COPIES))
    accounts["address"].view(np.uint8).reshape(COPIES, count, -1)[..., 9] ^= np.arange(
        COPIES, dtype=np.uint8
    )[:, None]
    kept = np.unique(ids)

    def pairs(period: int) -> dict[str, np.ndarray]:
        rows = np.arange(*snapshot.pair_offsets[period : period + 2])
        ends = {name: ids[:, getattr(snapshot.pairs, name)[rows]].ravel() for name in ("sender", "recipient")}
        return snapshot.pairs.take(np.tile(rows, COPIES)) | ends

    periods = range(len(snapshot.periods))
    parts = Parts(
        as_of=snapshot.as_of,
        periods=snapshot.periods,
        accounts=Nodes(**accounts),
        order=kept[np.argsort(accounts["address"][kept].view("S20"))],
        ids=np.arange(ids.size, dtype=np.int32),
        pairs=map(pairs, periods),
        selectors=(snapshot.selectors.take(slice(0)) for _ in periods),
        labels=snapshot.labels,
        dapps=snapshot.dapps,
        creations=snapshot.creations,
        code=snapshot.code,
        signatures=snapshot.signatures,
    )
    write(parts, snapshot.period_length, folder)
    return Snapshot(folder)
