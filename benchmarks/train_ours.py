"""Our side of the training benchmark: `python -m benchmarks.train_ours FOLDER DEVICE STEPS [warm-up]`."""

import sys
from pathlib import Path

import numpy as np
import torch

from benchmarks.train_data import first_model
from benchmarks.train_loop import BATCH, FANOUTS, Step, seed_order, train
from ethgraph.graph.adjacency import Graph
from ethgraph.graph.sampler import Sampler
from ethgraph.models.paper.categories import Inputs, sampled

# Pages of a mapped file count as resident once touched, so a short run would flatter our memory.
MEMORY_STEPS = 100


def main(folder: Path, device: str, compared_steps: int, warm_up: bool) -> None:
    graph, model = Graph.open(folder / "graph"), first_model(folder).to(device)
    features = np.asarray(np.load(folder / "nodes.npy", mmap_mode="r"))

    def step(inputs: Inputs) -> Step:
        # The later blocks repeat some of the first one's edges.
        edges = len(inputs[0].blocks[0].edge_sources)
        return Step(torch.from_numpy(inputs[0].seeds).long(), edges, lambda: model(inputs))

    order = seed_order(graph.contracts, compared_steps if warm_up else MEMORY_STEPS).reshape(-1, BATCH)
    draws = [(seeds, number) for number, seeds in enumerate(order)]
    steps = map(step, sampled(Sampler(graph, FANOUTS), features, draws))
    train(model, steps, folder, compared_steps)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2], int(sys.argv[3]), "warm-up" in sys.argv[4:])
