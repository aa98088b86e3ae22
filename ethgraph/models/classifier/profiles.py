"""How each contract of a snapshot is used. No label, name, balance or digit of an address comes in here."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise, starmap

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from ethgraph.graph.adjacency import Graph
from ethgraph.graph.columns import Chunk
from ethgraph.graph.snapshot import Snapshot
from ethgraph.graph.tables import UNKNOWN
from ethgraph.models.classifier.functions import ROLES, Functions, describe
from ethgraph.models.classifier.neighbours import shares

CHUNK = 1 << 13
"""Contracts worked on at once."""


@dataclass(frozen=True)
class Profiles:
    """A row for each contract."""

    graph: Graph
    functions: Functions
    called: sparse.csr_array
    """[contracts, functions]: each function's share of the calls, with transactions and internal calls
    weighing the same."""
    code: sparse.csr_array
    """[contracts, functions]: 1 where its newest bytecode has the selector."""
    kinds: np.ndarray
    """[contracts, KINDS]: shares of the calls."""
    traits: np.ndarray
    """[contracts, traits]: gas, value and activity. NaN where unknown."""
    calls: np.ndarray
    """Successful calls of both kinds."""
    makers: sparse.csr_array
    """[contracts, makers]: 1 for the factory that made it, or else its deployer, where that is known."""
    from_factory: np.ndarray


def profiles_of(snapshot: Snapshot) -> Profiles:
    code_nodes, code_selectors = _newest_code(snapshot)
    spans = list(pairwise(snapshot.selector_offsets))
    seen = [np.unique(snapshot.selectors.selector[start:stop]) for start, stop in spans]
    selectors = np.setdiff1d(np.concatenate([*seen, code_selectors]), [UNKNOWN])
    functions = describe(selectors, snapshot.signatures)
    going_prices = np.array([_going_price(snapshot, slice(*span)) for span in spans])

    called, traits = [], []
    for nodes in chunks(np.arange(snapshot.contracts)):
        rows = selector_rows(snapshot, nodes)
        rows["log_gas_price"] -= going_prices[rows["period"]]
        called.append(_called(rows, len(nodes), selectors))
        columns = [*_call_traits(rows, len(nodes), functions), *node_traits(snapshot.graph, nodes).T]
        traits.append(np.column_stack(columns).astype(np.float32))

    marks = np.ones(len(code_nodes), np.float32), (code_nodes, np.searchsorted(selectors, code_selectors))
    code = sparse.csr_array(marks, (snapshot.contracts, len(selectors))).sign()
    all_called = sparse.vstack(called, format="csr")
    kinds = (all_called @ functions.kinds).toarray()
    makers, from_factory = _makers(snapshot)
    siblings = makers @ makers.sum(axis=0)
    origins = np.column_stack([from_factory, np.log1p(siblings), np.log1p(np.diff(code.indptr))])
    return Profiles(
        graph=snapshot.graph,
        functions=functions,
        called=all_called,
        code=code,
        kinds=kinds,
        traits=np.hstack([np.vstack(traits), origins], dtype=np.float32),
        calls=_successful_calls(snapshot),
        makers=makers,
        from_factory=from_factory,
    )


def chunks(nodes: np.ndarray, size: int = CHUNK) -> list[np.ndarray]:
    """At least one, so that no caller needs a case for none."""
    return np.split(nodes, range(size, len(nodes), size))


def selector_rows(snapshot: Snapshot, nodes: np.ndarray) -> dict[str, np.ndarray]:
    """The selector rows of some nodes, with `row`, the place in `nodes`, and `period`."""
    table, nodes = snapshot.selectors, nodes.astype(np.int32)
    found, owners = [], []
    for start, stop in pairwise(snapshot.selector_offsets):
        first, last = (np.searchsorted(table.node[start:stop], nodes, side) for side in ("left", "right"))
        lengths = last - first
        found.append(start + np.repeat(last - np.cumsum(lengths), lengths) + np.arange(lengths.sum()))
        owners.append(np.repeat(np.arange(len(nodes)), lengths))
    periods = np.repeat(np.arange(len(found)), [len(rows) for rows in found])
    return table.take(np.concatenate(found)) | {"row": np.concatenate(owners), "period": periods}


def node_traits(graph: Graph, nodes: np.ndarray) -> np.ndarray:
    """The logarithms of the paper's four totals, and of the number of neighbours of each type."""
    columns = [graph.totals.take(nodes, axis=0), graph.degrees_by_slot(nodes)]
    return np.log1p(np.hstack(columns, dtype=np.float32))


def weighted_mean(rows: np.ndarray, values: np.ndarray, weights: np.ndarray, length: int) -> np.ndarray:
    """For each row, over the values that are known. NaN where none is."""
    weights = np.where(np.isnan(values), 0, weights)
    return _ratio(
        np.bincount(rows, np.nan_to_num(values) * weights, length), np.bincount(rows, weights, length)
    )


def _ratio(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    return np.divide(top, bottom, out=np.full(len(top), np.nan), where=bottom > 0)


def _going_price(snapshot: Snapshot, span: slice) -> float:
    """Gas prices move tenfold from day to day, so a contract's is taken against its period's."""
    prices, calls = snapshot.selectors.log_gas_price[span], snapshot.selectors.calls[span]
    return weighted_mean(np.zeros(len(prices), int), prices, calls, 1)[0]


def _successful_calls(snapshot: Snapshot) -> np.ndarray:
    """From the pairs, since internal calls may have no selector rows. A creation is a pair, but no call."""
    pairs, contracts = snapshot.pairs, snapshot.contracts
    calls = np.zeros(contracts)
    for span in starmap(slice, pairwise(snapshot.pair_offsets)):
        kept = pairs.recipient[span] < contracts
        calls += np.bincount(
            pairs.recipient[span][kept], (pairs.count[span] - pairs.failed[span])[kept], contracts
        )
    made = snapshot.creations.filter(
        (pc.field("at") >= int(snapshot.periods[0].start.timestamp())) & (pc.field("node") < contracts)
    )
    return np.maximum(calls - np.bincount(made["node"].to_numpy(), minlength=contracts), 0)


def _newest(table: pa.Table, contracts: int) -> pa.Table:
    nodes = table["node"].to_numpy()
    return table.filter((nodes != np.append(nodes[1:], -1)) & (nodes < contracts))


def _makers(snapshot: Snapshot) -> tuple[sparse.csr_array, np.ndarray]:
    made = _newest(snapshot.creations, snapshot.contracts)
    made = made.append_column("maker", pc.coalesce(made["factory"], made["deployer"]))
    made = made.filter(made["maker"].is_valid())
    nodes, makers = made["node"].to_numpy(), made["maker"].combine_chunks().dictionary_encode()
    from_factory = np.zeros(snapshot.contracts, bool)
    from_factory[nodes] = made["factory"].is_valid().to_numpy()
    marks = np.ones(len(nodes), np.float32), (nodes, makers.indices.to_numpy())
    return sparse.csr_array(marks, (snapshot.contracts, len(makers.dictionary))), from_factory


def _newest_code(snapshot: Snapshot) -> tuple[np.ndarray, np.ndarray]:
    code = _newest(snapshot.code, snapshot.contracts)
    lengths = pc.list_value_length(code["selectors"]).to_numpy()
    return np.repeat(code["node"].to_numpy(), lengths), pc.list_flatten(code["selectors"]).to_numpy()


def _called(rows: Chunk, length: int, selectors: np.ndarray) -> sparse.csr_array:
    by_kind = []
    for internal in (False, True):
        kept = (rows["internal"] == internal) & (rows["selector"] != UNKNOWN)
        places = rows["row"][kept], np.searchsorted(selectors, rows["selector"][kept])
        calls = sparse.csr_array((rows["calls"][kept].astype(float), places), (length, len(selectors)))
        by_kind.append(shares(calls))
    return shares(by_kind[0] + by_kind[1])


def _call_traits(all_rows: Chunk, length: int, functions: Functions) -> Iterator[np.ndarray]:
    """Of transactions, since internal calls have no gas of their own. Most are the same for any window."""
    kept = ~all_rows["internal"] & (all_rows["selector"] != UNKNOWN)
    rows = {name: column[kept] for name, column in all_rows.items()}
    row, calls = rows["row"], rows["calls"].astype(float)

    def mean(values: np.ndarray, weights: np.ndarray = calls) -> np.ndarray:
        return weighted_mean(row, values, weights, length)

    for name in ("failed", "paid", "users"):
        yield mean(rows[name] / calls)
    yield np.log(mean(rows["eth"] / calls) + 1e-6)
    yield mean(_ratio(rows["log_value"] * calls, rows["paid"]), rows["paid"])
    for name in ("log_gas", "log_gas_used", "log_gas_price", "log_nonce"):
        average = mean(rows[name])
        yield average
        yield np.sqrt(mean((rows[name] - average[row]) ** 2))
    yield mean(rows["log_gas_used"] - rows["log_gas"])
    yield mean(np.log1p(rows["position"]))
    yield mean(np.log1p(rows["max_gas"]) - np.log1p(rows["min_gas"]))
    for name, extreme in (("min_gas", np.fmin), ("max_gas", np.fmax)):
        gas = np.full(length, np.nan, np.float32)
        extreme.at(gas, row, rows[name])
        yield np.log1p(gas)
    # What a standard call costs tells a plain token from one with taxes, checkpoints or a proxy.
    function = np.searchsorted(functions.selectors, rows["selector"])
    for role in range(len(ROLES)):
        yield mean(rows["log_gas"], calls * (functions.roles[function] == role))
    used = sparse.csr_array((calls, (row, function)), (length, len(functions.selectors)))
    yield np.log1p(np.diff(used.indptr))
    yield shares(used).power(2).sum(axis=1)
