"""A bounded, repeatable choice of a node's neighbours, as sparse matrices to average over."""

import numpy as np
from scipy import sparse

from ethgraph.graph.adjacency import Graph
from ethgraph.graph.edge_types import CONTRACT, WALLET, EdgeType

CALLERS = EdgeType(WALLET, "normal", CONTRACT)
MOST_CALLERS = 128
MOST_CALLED = 16


def neighbours(graph: Graph, nodes: np.ndarray, edge_type: EdgeType, most: int) -> sparse.csr_array:
    """[nodes, graph.nodes], with a 1 for each source of an edge into the node, up to `most` of them."""
    starts, degrees = graph.ranges(nodes, edge_type)
    taken = np.minimum(degrees, most)
    offsets = np.append(0, np.cumsum(taken))
    row = np.repeat(np.arange(len(nodes)), taken)
    # Sources are in order of address, so an even spread is as good as a random one.
    chosen = starts[row] + (np.arange(len(row)) - offsets[row]) * degrees[row] // taken[row]
    sources = graph.sources_at(chosen)
    return sparse.csr_array((np.ones(len(row), np.float32), sources, offsets), (len(nodes), graph.nodes))


def callers(graph: Graph, contracts: np.ndarray) -> tuple[sparse.csr_array, np.ndarray]:
    """[contracts, wallets] with rows that average over each contract's callers, and those wallets."""
    chosen = neighbours(graph, contracts, CALLERS, MOST_CALLERS)
    wallets, columns = np.unique(chosen.indices, return_inverse=True)
    return shares(
        sparse.csr_array((chosen.data, columns, chosen.indptr), (len(contracts), len(wallets)))
    ), wallets


def co_use(graph: Graph, contracts: np.ndarray) -> sparse.csr_array:
    """[contracts, graph.contracts]: shares of the other contracts that each one's callers call.

    Those that everybody calls say less, and are discounted.
    """
    called_by, wallets = callers(graph, contracts)
    called = neighbours(graph, wallets, CALLERS.reverse, MOST_CALLED)
    called.resize(len(wallets), graph.contracts)
    called = shares(called)
    called.data *= graph.ranges(called.indices, CALLERS)[1] ** -0.25
    both = called_by @ called
    both.data[both.indices == np.repeat(contracts, np.diff(both.indptr))] = 0
    both.eliminate_zeros()
    return shares(both)


def shares(matrix: sparse.csr_array) -> sparse.csr_array:
    """Each row divided by its sum."""
    totals = np.repeat(matrix.sum(axis=1), np.diff(matrix.indptr))
    data = (matrix.data / np.maximum(totals, 1e-30)).astype(np.float32)
    return sparse.csr_array((data, matrix.indices, matrix.indptr), matrix.shape)
