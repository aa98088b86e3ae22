"""One layer, forward and backward, against compiled PyG.

Both sides have the same block, weights and inputs, already on the device, and must give the same output.
Ours also computes the edge term of the message, with a weight of zero.
"""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor, nn
from torch.utils.benchmark import Timer

from benchmarks.graphs import SIZES, heavy_tailed
from benchmarks.pyg_layer import PygLayer, as_edges
from ethgraph.graph.adjacency import build_graph
from ethgraph.graph.sampler import Sampler
from ethgraph.nn.layer import HeteroGATv2

WIDTH = 32


def measure(device: str) -> dict[str, object]:
    torch.manual_seed(0)
    size = SIZES["small"]
    graph = build_graph(heavy_tailed(size), size.contracts, size.nodes)
    (block,) = Sampler(graph, [500]).sample(np.arange(size.nodes)).blocks
    layer = HeteroGATv2((WIDTH, WIDTH), 2, WIDTH).to(device)
    nn.init.zeros_(layer.message)
    inputs = [
        torch.randn(count, WIDTH, device=device, requires_grad=True)
        for count in (size.contracts, size.wallets)
    ]
    features, pull = (
        torch.from_numpy(block.edge_features).log1p().to(device),
        torch.randn(size.nodes, WIDTH, device=device),
    )
    peer, edges = PygLayer(layer).to(device), as_edges(block, features)
    compiled = torch.compile(lambda inputs: peer.over(inputs, *edges))
    difference = (layer(block, inputs, features) - compiled(inputs)).abs().max().item()

    def seconds(module: nn.Module, forward: Callable[[], Tensor]) -> float:
        def step() -> None:
            torch.autograd.grad(forward(), [*inputs, *module.parameters()], pull, allow_unused=True)

        step()
        timer = Timer("step()", globals={"step": step}, num_threads=torch.get_num_threads())
        return timer.blocked_autorange(min_run_time=2).median

    ours, theirs = (
        seconds(layer, lambda: layer(block, inputs, features)),
        seconds(peer, lambda: compiled(inputs)),
    )
    return {
        "speedup_vs_compiled": theirs / ours,
        "ours_seconds": ours,
        "compiled_seconds": theirs,
        "largest_difference": difference,
        "edges": len(features),
        "device": torch.cuda.get_device_name() if device == "cuda" else device,
    }
