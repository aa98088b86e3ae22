"""Which wallets are an exchange's or a program's, from labels and from what they do. The rest are ordinary.

Counts are for each day on which the wallet sent something, so they mean the same in any window and period.
"""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pyarrow as pa

from ethgraph.graph.adjacency import TOTALS
from ethgraph.graph.compiled import kernel
from ethgraph.graph.edge_types import WALLET, EdgeType
from ethgraph.graph.snapshot import Snapshot
from ethgraph.graph.tables import NO_DATA
from ethgraph.taxonomy import WALLET_KINDS

EXCHANGE, AUTOMATED = WALLET_KINDS
ORDINARY = -1
TRANSFER = 0xA9059CBB
DUST = 1e-6
"""In ether. A smaller payment moves no funds: it is spam or a heartbeat."""
HIGH_NONCE = (2_000, 20_000)
MEDIANS = 100
"""A nonce is high from so many times the median sender's, within HIGH_NONCE: cheap chains run higher."""
SENIOR = 0.1
"""The share of a high nonce from which a wallet's nonce counts against it."""
MANY = 10
VERY_MANY = 100
PAID = EdgeType(WALLET, "normal", WALLET)


@dataclass(frozen=True)
class Senders:
    """By node."""

    sent: np.ndarray
    days: np.ndarray
    lifetime: np.ndarray
    """The transactions that it ever sent, by its nonce; those of the window, where no nonce is known."""
    moves_funds: np.ndarray
    """Whether nine in ten of its transactions are payments or token transfers."""


@dataclass(frozen=True)
class Conduct:
    """What the rules read, of some senders."""

    sent: np.ndarray
    days: np.ndarray
    lifetime: np.ndarray
    moves_funds: np.ndarray
    payees: np.ndarray
    payers: np.ndarray
    ether: np.ndarray
    seniority: np.ndarray
    """Its lifetime's transactions, as a share of a high nonce."""


@dataclass(frozen=True)
class Rule:
    kind: str
    holds: Callable[[Conduct], np.ndarray]
    evidence: str


RULES = (
    Rule(
        EXCHANGE,
        lambda w: w.moves_funds & (w.seniority >= 1),
        "has sent {lifetime:,} transactions, and does little but move funds",
    ),
    Rule(AUTOMATED, lambda w: w.seniority >= 1, "has sent {lifetime:,} transactions"),
    Rule(
        EXCHANGE,
        lambda w: w.moves_funds & (w.payers >= MANY * w.days),
        "was paid by {payers:,} wallets, and does little but move funds",
    ),
    Rule(
        EXCHANGE,
        lambda w: w.moves_funds & (w.seniority >= SENIOR) & (w.sent >= np.minimum(2 * w.days, 2 * MANY)),
        "has sent {lifetime:,} transactions, and the last {sent:,} do little but move funds",
    ),
    Rule(
        EXCHANGE,
        lambda w: w.moves_funds & (w.ether >= VERY_MANY * w.days),
        "sent {ether:,.0f} ether, and does little but move funds",
    ),
    Rule(AUTOMATED, lambda w: w.payees >= MANY * w.days, "paid {payees:,} wallets in {span}"),
    Rule(
        AUTOMATED,
        lambda w: w.sent >= np.where(w.moves_funds, MANY, VERY_MANY) * w.days,
        "sent {sent:,} transactions in {span}",
    ),
)
"""The first that holds decides."""


def wallet_kinds(snapshot: Snapshot) -> pa.Table:
    """`node, wallet_kind, wallet_kind_evidence` of the wallets that are not ordinary, by node."""
    nodes, conduct, rules = _apply_rules(snapshot, senders_of(snapshot))
    found = {}
    columns = {name: values.tolist() for name, values in vars(conduct).items()}
    for row, (node, rule) in enumerate(zip(nodes.tolist(), rules.tolist(), strict=True)):
        facts = {name: values[row] for name, values in columns.items()}
        span = "a day" if facts["days"] == 1 else f"{facts['days']} days"
        found[node] = RULES[rule].kind, RULES[rule].evidence.format(span=span, **facts)
    for node, kind in zip(*_labelled(snapshot), strict=True):
        found[node] = WALLET_KINDS[kind], "a label says so"
    order = sorted(found)
    return pa.table(
        [order, [found[node][0] for node in order], [found[node][1] for node in order]],
        pa.schema({"node": pa.int32(), "wallet_kind": pa.string(), "wallet_kind_evidence": pa.string()}),
    )


def kinds_by_node(snapshot: Snapshot, senders: Senders) -> np.ndarray:
    """Each node's place in WALLET_KINDS, or ORDINARY."""
    kinds = np.full(len(snapshot.nodes), ORDINARY, np.int8)
    nodes, _, rules = _apply_rules(snapshot, senders)
    kinds[nodes] = np.array([WALLET_KINDS.index(rule.kind) for rule in RULES])[rules]
    nodes, labelled = _labelled(snapshot)
    kinds[nodes] = labelled
    return kinds


def senders_of(snapshot: Snapshot) -> Senders:
    sent, moves, lifetime = np.zeros((3, len(snapshot.nodes)), np.uint32)
    days, last_day = np.zeros((2, len(snapshot.nodes)), np.uint16)
    pairs = snapshot.pairs
    for period, (start, end) in zip(snapshot.periods, pairwise(snapshot.pair_offsets), strict=True):
        day = 1 + (period.start.date() - snapshot.periods[0].start.date()).days
        columns = pairs.sender, pairs.recipient, pairs.internal, pairs.count, pairs.eth, pairs.last_selector
        _count_sent(*(x[start:end] for x in columns), snapshot.contracts, day, sent, moves, days, last_day)
        snapshot.release()
    np.maximum.at(lifetime, snapshot.senders.node, snapshot.senders.max_nonce)
    snapshot.release()
    lifetime = np.maximum(lifetime + (lifetime > 0), sent)
    return Senders(sent, days, lifetime, (sent > 0) & (sent - moves <= sent // 10))


@kernel
def _count_sent(
    sender: np.ndarray,
    recipient: np.ndarray,
    internal: np.ndarray,
    count: np.ndarray,
    eth: np.ndarray,
    selector: np.ndarray,
    contracts: int,
    day: int,
    sent: np.ndarray,
    moves: np.ndarray,
    days: np.ndarray,
    last_day: np.ndarray,
) -> None:
    for row in range(len(sender)):
        if not internal[row]:
            node, plain = sender[row], (selector[row] == NO_DATA) | (recipient[row] >= contracts)
            sent[node] += count[row]
            pays = plain & (eth[row] >= DUST * count[row])
            moves[node] += count[row] * (pays | (selector[row] == TRANSFER))
            days[node] += last_day[node] != day
            last_day[node] = day


def _apply_rules(snapshot: Snapshot, senders: Senders) -> tuple[np.ndarray, Conduct, np.ndarray]:
    """The nodes for which a rule holds, their conduct, and the rule's place in RULES."""
    sends = senders.sent > 0
    sends[: snapshot.contracts] = False
    high = np.clip(MEDIANS * np.median(senders.lifetime[sends]) if sends.any() else 0, *HIGH_NONCE)
    graph = snapshot.graph
    ether, received = (graph.totals[:, TOTALS.index(name)] for name in ("eth_sent", "tx_received"))
    # No rule holds for the rest, whose edges need not be read.
    stands_out = (senders.sent >= MANY) | (received >= MANY) | (ether >= VERY_MANY)
    stands_out |= senders.lifetime >= int(SENIOR * high)
    nodes = np.flatnonzero(sends & stands_out)
    conduct = Conduct(
        sent=senders.sent[nodes],
        days=senders.days[nodes].astype(np.int32),
        lifetime=senders.lifetime[nodes],
        moves_funds=senders.moves_funds[nodes],
        payees=graph.ranges(nodes, PAID.reverse)[1],
        payers=graph.ranges(nodes, PAID)[1],
        ether=ether[nodes],
        seniority=senders.lifetime[nodes] / high,
    )
    snapshot.release()
    holds = np.array([rule.holds(conduct) for rule in RULES])
    kept = holds.any(axis=0)
    return nodes[kept], Conduct(*(x[kept] for x in vars(conduct).values())), holds[:, kept].argmax(axis=0)


def _labelled(snapshot: Snapshot) -> tuple[np.ndarray, list[int]]:
    labels = snapshot.wallet_labels
    labels = labels.filter(labels["node"].to_numpy() >= snapshot.contracts)
    return labels["node"].to_numpy(), [WALLET_KINDS.index(kind) for kind in labels["wallet_kind"].to_pylist()]
