"""Writes the training benchmark's graph, features and first weights, in the form that each side reads."""

import json
import shutil
import sys
from dataclasses import asdict
from pathlib import Path

import numpy as np
import torch
from torch import nn

from benchmarks.graphs import SIZES, Size, classes, heavy_tailed
from benchmarks.train_loop import DROPOUT, FANOUTS, WIDTH
from ethgraph.graph.adjacency import Graph, build_graph
from ethgraph.graph.edge_types import EDGE_TYPES, NODE_TYPES
from ethgraph.graph.features import FIT_ROWS, YeoJohnson
from ethgraph.models.paper.categories import Classifier, Preset

NODE_FEATURES = 6


def first_model(folder: Path) -> Classifier:
    """With no edge term in its messages yet, so that PyG's layer can equal it."""
    torch.manual_seed(0)
    preset = Preset(FANOUTS[0], 0, WIDTH, batch_norm=True, dropout=DROPOUT)
    model = Classifier(preset, NODE_FEATURES, YeoJohnson.load(folder / "edges.safetensors"))
    for layer in model.encoder.layers:
        nn.init.zeros_(layer.message)
    return model


def prepare(size: Size, folder: Path) -> None:
    """The graph is kept from an earlier run of the same size."""
    record = folder / "size.json"
    if not record.exists() or json.loads(record.read_text()) != asdict(size):
        shutil.rmtree(folder, ignore_errors=True)
        graph = build_graph(heavy_tailed(size), size.contracts, size.nodes, folder / "graph")
        np.save(folder / "labels.npy", classes(size))
        _write_nodes(graph, folder)
        _write_edges(graph, folder)
        record.write_text(json.dumps(asdict(size)))
    _write_weights(folder)


def _write_nodes(graph: Graph, folder: Path) -> None:
    random = np.random.default_rng(2)
    by_type = []
    for nodes in map(graph.nodes_of, NODE_TYPES):
        balance, first_seen = random.standard_exponential((2, len(nodes), 1), np.float32)
        rows = np.hstack([balance**3, graph.totals[nodes.start : nodes.stop], first_seen])
        by_type.append(YeoJohnson.fit(rows)(rows))
    np.save(folder / "nodes.npy", np.concatenate(by_type))


def _write_edges(graph: Graph, folder: Path) -> None:
    sample = graph.edges[:: len(graph.edges) // FIT_ROWS + 1]
    transform = YeoJohnson.fit(np.stack([sample["eth"], sample["count"]], axis=1))
    transform.save(folder / "edges.safetensors")
    for edge_type in EDGE_TYPES:
        if len((edges := graph.edges_of(edge_type)).source):
            firsts = np.array([[graph.nodes_of(end).start] for end in edge_type[::2]])
            np.save(
                folder / f"{'-'.join(edge_type)}.index.npy", np.stack([edges.source, edges.target]) - firsts
            )
            np.save(folder / f"{'-'.join(edge_type)}.attr.npy", transform(edges.features))


def _write_weights(folder: Path) -> None:
    from ethgraph.nn.reference import as_gatv2conv  # Not in the process whose memory is measured.

    model = first_model(folder)
    weights = {f"head.{name}": tensor for name, tensor in model.head.state_dict().items()}
    for depth, layer in enumerate(model.encoder.layers):
        for number, edge_type in enumerate(EDGE_TYPES):
            parts = as_gatv2conv(layer, number)
            weights |= {f"convs.{depth}.{'-'.join(edge_type)}.{name}": part for name, part in parts.items()}
    np.savez(folder / "weights.npz", **{name: tensor.detach().numpy() for name, tensor in weights.items()})


if __name__ == "__main__":
    prepare(SIZES[sys.argv[1]], Path(sys.argv[2]))
