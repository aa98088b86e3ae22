"""Checks the fused layer against the reference before a GPU's results are trusted."""

import copy
from functools import cache
from importlib.util import find_spec

import numpy as np
import torch

from ethgraph.errors import EthgraphError
from ethgraph.graph.adjacency import Pairs, build_graph
from ethgraph.graph.sampler import ALL, Sampler
from ethgraph.nn.layer import HeteroGATv2

# Of a tensor's norm. It allows for TF32 products; a wrong kernel is off by far more.
TOLERANCE = 2e-2
CURE = "Train on the CPU, by hiding the GPU with CUDA_VISIBLE_DEVICES=''"


@cache
def check_once(device: torch.device, width: int, edge_inputs: int) -> None:
    """Kernels are compiled for each width and number of edge features, so each is checked."""
    if device.type == "cuda" and find_spec("triton") is None:
        raise EthgraphError(f"The GPU kernels need the package triton. {CURE}, or run `pip install triton`.")
    error = largest_error(device, width, edge_inputs)
    if not error <= TOLERANCE:
        raise EthgraphError(
            f"The kernels on {device} differ from the reference layer by {error:.1%}. {CURE}."
        )


def largest_error(device: torch.device, width: int, edge_inputs: int) -> float:
    """Over the output and every gradient, on a graph with a busy contract, lone edges and lone nodes."""
    from ethgraph.nn.reference import reference_forward  # PyG takes seconds to import

    random = np.random.default_rng(0)
    sender = np.concatenate([random.integers(1, 24, 120), np.arange(24, 100)])
    recipient = np.concatenate([random.integers(1, 24, 120), np.ones(76, int)])
    ones = np.ones(len(sender))
    graph = build_graph(
        Pairs(sender, recipient, np.arange(len(ones)) < 50, ones, ones), contracts=10, nodes=101
    )
    (block,) = Sampler(graph, [ALL]).sample(np.arange(graph.nodes)).blocks

    results = []
    with torch.inference_mode(False), torch.enable_grad(), torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(0)
        original = HeteroGATv2((11, 9), edge_inputs, width, root=True)
        drawn = [
            torch.randn(shape) for shape in ((10, 11), (91, 9), (len(graph.edges), edge_inputs), (101, width))
        ]
        for run, where in ((reference_forward, torch.device("cpu")), (HeteroGATv2.forward, device)):
            layer = copy.deepcopy(original).to(where)
            *inputs, features, pull = (tensor.to(where, copy=True) for tensor in drawn)
            out = run(layer, block, [rows.requires_grad_() for rows in inputs], features)
            gradients = torch.autograd.grad(out, [*inputs, *layer.parameters()], pull)
            results.append([tensor.detach().cpu() for tensor in (out, *gradients)])
    errors = [(got - expected).norm() / expected.norm() for expected, got in zip(*results, strict=True)]
    return float(torch.stack(errors).max())
