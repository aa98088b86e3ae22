"""The large tables of a snapshot."""

from dataclasses import dataclass

from ethgraph.graph.columns import Address, Columns, Count, Flag, Node, Real, Selector, Time

NEVER = 2**32 - 1
NO_DATA = -1
"""The selector of a call with no call data."""
UNKNOWN = -2
"""The selector of a creation, of call data that is too short, and where the source has none."""


@dataclass(frozen=True)
class Nodes(Columns):
    """One row an account: the contracts in order of address, then the wallets in order of address."""

    address: Address
    rank: Node
    """Orders all accounts by address."""
    first_seen: Time
    """In anything loaded, which may be before the window."""
    wallet_since: Time
    """When it first showed that it is a wallet, or NEVER."""
    contract_since: Time
    """When it first showed a sign of code, or NEVER. A wallet may show one too."""
    precompile: Flag
    balance: Real
    """In ether, as of its import rather than of the snapshot. Only the paper's preset may use it."""


@dataclass(frozen=True)
class PeriodPairs(Columns):
    """One row for each period, sender, recipient and kind, in that order."""

    sender: Node
    recipient: Node
    internal: Flag
    count: Count
    """Failed calls included."""
    failed: Count
    eth: Real
    last_seen: Time
    last_selector: Selector


@dataclass(frozen=True)
class PeriodSelectors(Columns):
    """How contracts were called: one row for each period, node, kind and selector, in that order.

    Wallets that showed a sign of code have rows too. Internal calls have rows only where their call data
    was read, and no gas. Each log_ column is the mean of ln(1 + x) over the calls, failed ones included.
    """

    node: Node
    internal: Flag
    selector: Selector
    users: Count
    calls: Count
    failed: Count
    paid: Real
    """Calls that carried ether."""
    eth: Real
    log_value: Real
    """Of wei."""
    min_gas: Real
    max_gas: Real
    log_gas: Real
    """Of the gas limit."""
    log_gas_used: Real
    log_gas_price: Real
    log_nonce: Real
    position: Real
    """The mean index in the block."""


@dataclass(frozen=True)
class PeriodEvents(Columns):
    """Logs: one row for each period, node, topic and number of topics, in that order."""

    node: Node
    topic: Selector
    """The first seven bytes of the first topic, or -1 for none."""
    topics: Count
    emitted: Count
    caused: Count
    """The logs of transactions that were sent to the node."""


@dataclass(frozen=True)
class PeriodCallouts(Columns):
    """The functions that contracts called: one row for each period, caller and selector, in that order."""

    node: Node
    selector: Selector
    calls: Count


@dataclass(frozen=True)
class PeriodSenders(Columns):
    """One row for each period and wallet whose nonce is known, in that order."""

    node: Node
    max_nonce: Count
