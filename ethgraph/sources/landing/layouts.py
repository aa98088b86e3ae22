"""Each tool's columns, as a mapping to the fields of `fields.py`. The first layout that fits a file reads it.

Names match whatever their case, spaces and punctuation. `a|b` is `a`, or where the file has none, `b`.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from ethgraph.tabular import column_key


@dataclass(frozen=True)
class Layout:
    tool: str
    kind: str
    marks: tuple[str, ...]
    """The columns that tell it from the layouts after it."""
    columns: Mapping[str, str]
    unless: str = ""
    """Columns that rule it out."""
    item_type: str | None = None
    """In a stream of several kinds, the `type` of the rows to read."""

    def fits(self, keys: frozenset[str]) -> bool:
        return (
            all(present(mark, keys) for mark in self.marks)
            and not present(self.unless, keys)
            and sum(bool(present(names, keys)) for names in self.columns.values()) >= 2
        )


def fitting(keys: frozenset[str]) -> Layout | None:
    return next((layout for layout in LAYOUTS if layout.fits(keys)), None)


def kind_of(columns: Iterable[str]) -> str | None:
    """What a table of these columns holds. None for anything else, such as token transfers."""
    keys = frozenset(map(column_key, columns))
    layout = None if present(UNUSED, keys) else fitting(keys)
    return layout.kind if layout else None


def present(names: str, keys: frozenset[str]) -> str | None:
    return next((name for name in names.split("|") if name and column_key(name) in keys), None)


def plainest(names: str) -> str:
    """The name that BigQuery's and ethereum-etl's tables use."""
    return min(names.split("|"), key=lambda name: name.startswith("value_"))


_TIME = "block_timestamp|block_time|timestamp|item_timestamp"
_BLOCK = {"block_timestamp": _TIME, "block_number": "block_number", "chain_id": "chain_id"}
_WEI = "value_lossless|value_string|value_binary|value|value_f64"
_CALL = {"from_address": "from_address", "to_address": "to_address", "value": _WEI, "input": "input"}
_TRACE_MARKS = "trace_type|trace_address|call_type|subtraces|trace_id"
_CALL_MARKS = f"from_address|to_address|from|to|{_WEI}"

_TRANSACTIONS = Layout(
    "BigQuery, ethereum-etl or AWS",
    "transactions",
    (f"from_address|to_address|{_WEI}",),
    _BLOCK
    | _CALL
    | {
        "hash": "hash|tx_hash",
        "gas": "gas|gas_limit",
        "gas_price": "gas_price",
        "nonce": "nonce",
        "transaction_index": "transaction_index",
        "gas_used": "receipt_gas_used|gas_used",
        "created": "receipt_contract_address|contract_address",
        "status": "receipt_status|status|success",
        "l1_fee": "receipt_l1_fee",
    },
)
_TRACES = Layout(
    "BigQuery, ethereum-etl or AWS",
    "traces",
    (_TRACE_MARKS,),
    _BLOCK
    | _CALL
    | {
        "hash": "transaction_hash|tx_hash|hash",
        "transaction_index": "transaction_index",
        "trace_type": "trace_type|typ|type",
        "call_type": "call_type",
        "trace_address": "trace_address",
        "gas_used": "gas_used",
        "status": "status|success",
        "error": "error",
    },
)
_CONTRACTS = Layout(
    "BigQuery, ethereum-etl or AWS",
    "contracts",
    ("bytecode|function_sighashes",),
    _BLOCK | {"address": "address", "bytecode": "bytecode", "function_sighashes": "function_sighashes"},
)
_BLOCKS = Layout(
    "BigQuery, ethereum-etl, AWS or cryo",
    "blocks",
    ("number|block_number",),
    _BLOCK | {"block_number": "number|block_number", "transaction_count": "transaction_count"},
    unless="transaction_hash|address",
)
_ETHERSCAN_CSV = {
    "hash": "Transaction Hash|Txhash",
    "block_number": "Blockno",
    "block_timestamp": "UnixTimestamp|DateTime (UTC)|DateTime",
    "from_address": "From",
    "to_address": "TxTo|To",
    "created": "ContractAddress",
    "ether_in": "Value_IN(ETH)",
    "ether_out": "Value_OUT(ETH)",
    "shown_time": "DateTime (UTC)|DateTime",
    "is_error": "Status",
}
_ETHERSCAN_API = _BLOCK | {
    "hash": "hash|transactionHash",
    "from_address": "from",
    "to_address": "to",
    "value": "value",
    "input": "input|methodId",
    "gas_used": "gasUsed",
    "created": "contractAddress",
    "is_error": "isError",
}

LAYOUTS = (
    Layout(
        "Etherscan CSV",
        "traces",
        ("Value_IN(ETH)|Value_OUT(ETH)", "Type|TxTo|ParentTxFrom"),
        _ETHERSCAN_CSV | {"trace_type": "Type"},
        unless="TxnFee(ETH)|TxnFee",
    ),
    Layout(
        "Etherscan CSV",
        "transactions",
        ("Value_IN(ETH)|Value_OUT(ETH)",),
        _ETHERSCAN_CSV | {"method": "Method"},
    ),
    Layout(
        "Etherscan page",
        "transactions",
        ("From_Nametag", "Txn Fee"),
        {field: names for field, names in _ETHERSCAN_CSV.items() if not field.startswith("ether")}
        | {"ether_shown": "Amount|Value", "method": "Method"},
    ),
    Layout(
        "Etherscan API",
        "traces",
        ("from|to", "isError", "traceId|errCode|type"),
        # traceId is no path in the call tree, so these are traces without an address.
        _ETHERSCAN_API | {"trace_type": "type", "call_type": "callType"},
        unless="nonce|gasPrice",
    ),
    Layout(
        "Etherscan API",
        "transactions",
        ("from|to", "hash"),
        _ETHERSCAN_API
        | {"gas": "gas", "gas_price": "gasPrice", "nonce": "nonce", "transaction_index": "transactionIndex"}
        | {"status": "txreceipt_status|status|success"},
        unless=f"from_address|{_TRACE_MARKS}",
    ),
    replace(
        _TRACES,
        tool="cryo",
        marks=("action_from|action_to|action_type",),
        columns={
            **_TRACES.columns,
            "transaction_index": "transaction_index|transaction_position",
            "from_address": "action_from",
            "to_address": "action_to",
            "created": "result_address",
            "value": "action_value|action_value_string|action_value_binary|action_value_f64",
            "input": "action_input",
            "trace_type": "action_type",
            "call_type": "action_call_type",
            "gas_used": "result_gas_used",
        },
    ),
    _TRACES,
    # With none of these marks, rows under transaction_hash could as well be traces or token transfers.
    replace(
        _TRANSACTIONS,
        tool="cryo or BigQuery",
        marks=(
            *_TRANSACTIONS.marks,
            "transaction_hash",
            "nonce|gas_price|gas_limit|receipt_status|value_string",
        ),
        columns={**_TRANSACTIONS.columns, "hash": "transaction_hash"},
    ),
    _TRANSACTIONS,
    _CONTRACTS,
    Layout(
        "cryo",
        "contracts",
        ("code", "contract_address|block_number"),
        _BLOCK | {"address": "contract_address|address", "bytecode": "code"},
    ),
    Layout(
        "ethereum-etl or BigQuery",
        "receipts",
        ("transaction_hash", "status|gas_used|receipt_status|cumulative_gas_used"),
        {
            "hash": "transaction_hash",
            "block_number": "block_number",
            "chain_id": "chain_id",
            "gas_used": "gas_used|receipt_gas_used",
            "created": "contract_address|receipt_contract_address",
            "status": "status|receipt_status",
            "l1_fee": "l1_fee",
        },
        unless=_CALL_MARKS,
    ),
    Layout(
        "BigQuery or cryo",
        "balances",
        ("eth_balance|balance_string|balance_binary|balance_f64",),
        {
            "address": "address",
            "value": "eth_balance|balance_string|balance_binary|balance_f64",
            "block_number": "block_number",
            "chain_id": "chain_id",
        },
    ),
    Layout("Etherscan API", "balances", ("account", "balance"), {"address": "account", "value": "balance"}),
    Layout(
        "selector and signature",
        "signatures",
        ("signature|text_signature",),
        {"selector": "selector|hex_signature|signature_hash_4", "signature": "signature|text_signature"},
    ),
    _BLOCKS,
)

# The kinds in one stream share its keys, so each field has one name only.
STREAM = {
    item_type: replace(
        layout,
        tool="ethereum-etl stream",
        item_type=item_type,
        columns={field: plainest(names) for field, names in layout.columns.items()},
    )
    for item_type, layout in [
        ("block", replace(_BLOCKS, columns={**_BLOCKS.columns, "block_timestamp": "timestamp"})),
        ("transaction", _TRANSACTIONS),
        ("trace", _TRACES),
        ("contract", _CONTRACTS),
    ]
}
UNUSED_ITEM_TYPES = {"log", "token_transfer", "token"}

REQUIRED = {
    "transactions": (
        "hash",
        "from_address",
        "to_address",
        "value|ether_in|ether_shown",
        "block_timestamp|block_number",
    ),
    "traces": ("hash", "from_address", "to_address", "value|ether_in", "block_timestamp|block_number"),
    "receipts": ("hash",),
    "blocks": ("block_number", "block_timestamp"),
    "contracts": ("address",),
    "balances": ("address", "value"),
    "signatures": ("selector", "signature"),
}

# Tables of the same tools that look like calls, and whose values are not wei.
UNUSED = (
    "log_index|topics|topic0|token_address|erc20|tokenSymbol|tokenDecimal|tokenID|transfer_index|total_supply"
)
LABEL_MARKS = "category|label|labels|nameTag|name|tag|usage_category|tag_id"
