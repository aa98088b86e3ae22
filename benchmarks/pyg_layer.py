"""Our layer in PyG: a `GATv2Conv` for each edge type, with our weights. It has no edge term in a message."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch_geometric.nn import GATv2Conv

from ethgraph.graph.edge_types import SOURCE_TYPES, TARGET_TYPES, TYPES
from ethgraph.graph.sampler import Block
from ethgraph.nn.layer import HeteroGATv2
from ethgraph.nn.reference import as_gatv2conv, edges_by_type

Edges = dict[int, tuple[Tensor, Tensor]]


def as_edges(block: Block, features: Tensor) -> tuple[Edges, Sequence[Tensor]]:
    """Each type's edge index and features, and for each node type the targets' places among the sources."""
    edges = {
        number: (torch.from_numpy(index).to(features.device), features[places])
        for number, (places, index) in edges_by_type(block).items()
    }
    targets = torch.from_numpy(block.targets).to(features.device)
    contracts, wallets = targets.tensor_split([block.target_contracts])
    return edges, (contracts, wallets - block.source_contracts)


class PygLayer(nn.Module):
    def __init__(self, layer: HeteroGATv2) -> None:
        super().__init__()
        _, edge_inputs, self.width = layer.edge.shape
        options = {"edge_dim": edge_inputs, "add_self_loops": False, "bias": False}
        self._ends = list(zip(SOURCE_TYPES.tolist(), TARGET_TYPES.tolist(), strict=True))
        self.convs = nn.ModuleList(
            GATv2Conv((layer.inputs[source], layer.inputs[target]), self.width, **options)
            for source, target in self._ends
        )
        for number in range(TYPES):
            self.convs[number].load_state_dict(as_gatv2conv(layer, number))

    def forward(self, block: Block, inputs: Sequence[Tensor], features: Tensor) -> Tensor:
        return self.over(inputs, *as_edges(block, features))

    def over(self, inputs: Sequence[Tensor], edges: Edges, places: Sequence[Tensor]) -> Tensor:
        targets = [
            rows if len(at) == len(rows) else rows[at] for rows, at in zip(inputs, places, strict=True)
        ]
        sums = [rows.new_zeros(len(rows), self.width) for rows in targets]
        for number, (index, features) in edges.items():
            source, target = self._ends[number]
            sums[target] = sums[target] + self.convs[number](
                (inputs[source], targets[target]), index, features
            )
        return torch.cat(sums)
