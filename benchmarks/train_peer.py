"""PyG's side of the training benchmark: `python -m benchmarks.train_peer FOLDER DEVICE STEPS [OPTION...]`.

With no option this is the paper's recipe. The options are:

    trim       `trim_to_layer`
    bipartite  the same, and each layer's targets leave out the outermost nodes, whose rows nothing reads
    allocator  nothing here: train.py sets it in the environment
    compile    `torch.compile`
    workers    the loader samples in a process of its own
"""

import sys
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch_geometric.data import HeteroData
from torch_geometric.loader import NeighborLoader
from torch_geometric.nn import GATv2Conv
from torch_geometric.transforms import ToUndirected
from torch_geometric.utils import trim_to_layer

from benchmarks.train_loop import BATCH, DROPOUT, FANOUTS, WIDTH, Step, seed_order, train


class Classifier(nn.Module):
    def __init__(self, data: HeteroData, classes: int, options: set[str]) -> None:
        super().__init__()
        widths = [data["contract"].num_features, *[WIDTH] * (len(FANOUTS) - 1)]
        plain = {"edge_dim": 2, "add_self_loops": False, "bias": False}
        self.convs = nn.ModuleList(
            nn.ModuleDict(
                {"-".join(kind): GATv2Conv((width, width), WIDTH, **plain) for kind in data.edge_types}
            )
            for width in widths
        )
        self.norms = nn.ModuleList(
            nn.ModuleDict({kind: nn.BatchNorm1d(WIDTH) for kind in data.node_types}) for _ in widths
        )
        self.head, self.options = nn.Linear(WIDTH, classes), options

    def forward(self, batch: HeteroData) -> Tensor:
        x, index, features, outputs = batch.x_dict, batch.edge_index_dict, batch.edge_attr_dict, []
        nodes, edges = batch.num_sampled_nodes_dict, batch.num_sampled_edges_dict
        for depth, (convs, norms) in enumerate(zip(self.convs, self.norms, strict=True)):
            hops = len(FANOUTS) - depth
            targets = x
            if "bipartite" in self.options:
                index = {kind: pairs[:, : sum(edges[kind][:hops])] for kind, pairs in index.items()}
                features = {kind: rows[: sum(edges[kind][:hops])] for kind, rows in features.items()}
                targets = {kind: rows[: sum(nodes[kind][:hops])] for kind, rows in x.items()}
            elif "trim" in self.options:
                targets, index, features = trim_to_layer(depth, nodes, edges, x, index, features)
                x = targets
            sums = {}
            for kind in index:
                source, _, target = kind
                out = convs["-".join(kind)]((x[source], targets[target]), index[kind], features[kind])
                sums[target] = sums[target] + out if target in sums else out
            x = {kind: norms[kind](rows) for kind, rows in sums.items()}
            if hops > 1:
                x = {
                    kind: functional.dropout(rows.relu(), DROPOUT, self.training) for kind, rows in x.items()
                }
            outputs.append(x["contract"][:BATCH])
        return self.head(sum(outputs))


def load(folder: Path, presorted: bool) -> HeteroData:
    """Presorted reverse edges spare the loader a permutation; the recipe makes them with `ToUndirected`."""
    data = HeteroData()
    features, contracts = torch.from_numpy(np.load(folder / "nodes.npy")), len(np.load(folder / "labels.npy"))
    data["contract"].x, data["wallet"].x = features[:contracts], features[contracts:]
    for path in sorted(folder.glob("*.index.npy")):
        name = path.name.removesuffix(".index.npy")
        if presorted or "rev_" not in name:
            store = data[tuple(name.split("-"))]
            store.edge_index = torch.from_numpy(np.load(path))
            store.edge_attr = torch.from_numpy(np.load(folder / f"{name}.attr.npy"))
    return data if presorted else ToUndirected(merge=False)(data)


def main(folder: Path, device: str, steps: int, options: set[str]) -> None:
    torch.manual_seed(0)
    data, weights = load(folder, presorted=bool(options)), np.load(folder / "weights.npz")
    model = Classifier(data, len(weights["head.bias"]), options)
    shared = {
        name: torch.from_numpy(weights[name]) for name in model.state_dict() if not name.startswith("norms.")
    }
    model.load_state_dict(shared, strict=False)
    model.to(device)
    if "compile" in options:
        # All the convolutions share one function, and past this limit its variants would run uncompiled.
        torch._dynamo.config.recompile_limit = 256
        for convs in model.convs:
            for conv in convs.values():
                conv.compile(dynamic=True)
    loader = NeighborLoader(
        data,
        list(FANOUTS),
        input_nodes=("contract", torch.from_numpy(seed_order(data["contract"].num_nodes, steps))),
        batch_size=BATCH,
        is_sorted=bool(options),
        num_workers=int("workers" in options),
    )

    def step(batch: HeteroData) -> Step:
        batch = batch.to(device)
        return Step(batch["contract"].n_id[:BATCH], batch.num_edges, lambda: model(batch))

    train(model, map(step, loader), folder, steps)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2], int(sys.argv[3]), set(sys.argv[4:]))
