"""Building a snapshot, against pandas and PyG making the same graph from the same warehouse."""

import argparse
import sys
import time
from pathlib import Path

import duckdb

from benchmarks.chain import Chain
from benchmarks.timing import measure, report, work_folder
from ethgraph.home import Home
from ethgraph.pipeline.ingest import ingest


def ours(home: Home, target: Path) -> tuple[float, int]:
    from ethgraph.snapshots.accounts import select_accounts
    from ethgraph.snapshots.build import build_snapshot
    from ethgraph.warehouse.window import window
    from ethgraph.warehouse.writer import writer

    started = time.perf_counter()
    with writer(home) as db:
        select_accounts(home, db, window(home))
        snapshot = build_snapshot(home, db, window(home), target)
    return time.perf_counter() - started, len(snapshot.graph.edges)


def peer(home: Home, target: Path) -> tuple[float, int]:
    """Nodes by type and address, their totals, and edges of each type sorted for sampling, saved to disk.

    It starts from the warehouse's integer ids, and leaves out the selectors and per-period rows.
    """
    import numpy as np
    import pandas as pd
    import torch
    from torch_geometric.data import HeteroData
    from torch_geometric.sampler.utils import to_hetero_csc
    from torch_geometric.transforms import ToUndirected

    started = time.perf_counter()
    with duckdb.connect(home.warehouse_file, read_only=True) as db:
        nodes = db.sql(
            "SELECT id, hex(address) AS address, sent_at, created_at, called_at, ran_at FROM addresses"
        ).df()
        pairs = db.sql(
            "SELECT from_id, to_id, internal, tx_count, value_wei::DOUBLE / 1e18 AS eth FROM pairs"
        ).df()
    has_code = nodes[["created_at", "called_at", "ran_at"]].notna().any(axis=1)
    nodes["contract"] = has_code & nodes["sent_at"].isna()
    nodes = nodes.sort_values("address").set_index("id")
    nodes["node"] = nodes.groupby("contract").cumcount()
    pairs = pairs.groupby(["from_id", "to_id", "internal"], as_index=False, sort=False).sum()
    totals = [
        pairs.groupby(end)[["eth", "tx_count"]].sum().reindex(nodes.index) for end in ("from_id", "to_id")
    ]
    features = pd.concat(totals, axis=1).fillna(0)
    for end in ("from", "to"):
        pairs = pairs.join(nodes[["contract", "node"]].add_prefix(f"{end}_"), on=f"{end}_id")

    data, names = HeteroData(), {True: "contract", False: "wallet"}
    for is_contract, name in names.items():
        data[name].x = torch.from_numpy(
            features[nodes["contract"] == is_contract].to_numpy(np.float32, copy=True)
        )
    for (source, internal, recipient), rows in pairs.groupby(["from_contract", "internal", "to_contract"]):
        edges = data[names[source], "internal" if internal else "normal", names[recipient]]
        edges.edge_index = torch.from_numpy(rows[["from_node", "to_node"]].to_numpy().T.copy())
        edges.edge_attr = torch.from_numpy(rows[["eth", "tx_count"]].to_numpy(np.float32, copy=True))
    data = ToUndirected(merge=False)(data)
    torch.save((data, to_hetero_csc(data)), target)
    return time.perf_counter() - started, data.num_edges


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--days", type=int, default=10, help="of a million transactions")
    parser.add_argument("--side", nargs=3, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.side:
        side, root, target = options.side
        seconds, edges = {"ours": ours, "peer": peer}[side](Home(Path(root)), Path(target))
        Path(f"{target}.txt").write_text(f"{seconds} {edges}")
        return

    chain, found = Chain(1_000_000, newcomers=360_000, contracts=200_000), {}
    with work_folder() as folder:
        home = chain.home(folder)
        for day in range(options.days):
            chain.write_day(folder / "export", day)
        ingest(home)
        for attempt, side in enumerate(["ours", "peer"] * 2):
            target = folder / f"{side}-{attempt}"
            cost = measure(sys.executable, "-m", __spec__.name, "--side", side, home.root, target)
            seconds, edges = Path(f"{target}.txt").read_text().split()
            if side not in found or float(seconds) < found[side]["seconds"]:
                found[side] = {"seconds": float(seconds), "edges": int(edges), "peak_gb": cost.peak_gb}
    report(**found, speedup=found["peer"]["seconds"] / found["ours"]["seconds"])


if __name__ == "__main__":
    main()
