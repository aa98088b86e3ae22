import re

import pytest

from ethgraph.chain import CHAINS
from ethgraph.errors import EthgraphError
from ethgraph.home import Home
from ethgraph.pipeline import chain_files
from ethgraph.pipeline.setup import init
from tests.sources.landing.exports import counted, imported, loaded, query, transaction, without

HOUR = 1729346400
# The batches' transactions, senders and wei; the whole blocks' transactions, and the system's among them.
REAL = {
    "base": (2611, 1309, 200499014832570508529, 0, 0),
    "optimism": (3094, 1543, 138473093500719791976, 227, 19),
    "arbitrum": (3075, 1857, 203676571566254555395, 5, 1),
}


@pytest.mark.parametrize("key", REAL)
def test_real_rows_of_layer_2_give_their_totals_in_their_own_home_alone(tmp_path, shared, key):
    transactions, senders, wei, in_blocks, system = REAL[key]
    batches, *blocks = sorted(shared.glob(f"data/l2/{key}-*"))
    for other in CHAINS.keys() - {key}:
        home = init(Home(tmp_path / other), chain=other)
        with pytest.raises(EthgraphError, match=rf"row \d+, .*init --chain {key}"):
            chain_files.import_files(home, [batches])
    sums = "SELECT (SELECT sum(transactions) FROM loads), sum(tx_count),"
    sums += " count(DISTINCT from_id), sum(value_wei) FROM pairs"
    home = init(Home(tmp_path / "batches"), chain=key)
    chain_files.import_files(home, [batches])
    assert query(home, sums) == [(transactions, transactions, senders, wei)]
    if blocks:
        home = init(Home(tmp_path / "blocks"), chain=key)
        chain_files.import_files(home, blocks)
        assert query(home, sums)[0][:2] == (in_blocks, in_blocks - system)


def on_base(name, seconds=1, **columns):
    time = HOUR + seconds
    return transaction(name, block_number=(time - 1686789347) // 2, block_timestamp=time, **columns)


def test_a_base_hour_is_complete_with_its_system_transactions_which_make_no_pair(tmp_path):
    home = init(Home(tmp_path / "home"), period="hour", chain="base")
    system = {"from_address": CHAINS["base"].system_senders[0], "transaction_type": "0x7e"}
    # A deposit that asks for more than there is fails, and is in the block.
    deposit = {"transaction_type": "deposit", "value": 2**256 - 1, "receipt_status": 0}
    rows = [on_base(0, **system), on_base(1, value=5, receipt_l1_fee=9, chain_id=8453), on_base(2, **deposit)]
    blocks = [
        {
            "number": row["block_number"],
            "timestamp": row["block_timestamp"],
            "transaction_count": 3 * (at == 1),
        }
        for at in range(1, 3600, 2)
        for row in [on_base(0, at)]
    ]
    imported(home, rows, blocks[:-1])
    assert loaded(home, "complete") == {"2024-10-19T14": None}
    imported(home, blocks[-1:])
    assert (loaded(home, "complete"), loaded(home, "transactions")) == (
        {"2024-10-19T14": True},
        {"2024-10-19T14": 3},
    )
    assert query(home, "SELECT sum(deposits) FROM pairs") == [(1,)]
    assert counted(home) == {("normal", "alice", "shop"): (2, 1, 5)}


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (
            {"transaction_type": 126},
            "column transaction_type: it is '126', so this row is from another chain",
        ),
        ({"receipt_l1_fee": 5}, "column receipt_l1_fee: it is '5', so this row is from another chain"),
        (
            {"chain_id": 11155111},
            "column chain_id: it is '11155111', so this row is from another chain or a testnet",
        ),
    ],
    ids=range(3),
)
def test_a_row_with_no_block_number_may_still_show_another_chain(home, cells, message):
    with pytest.raises(EthgraphError, match=re.escape(message)):
        imported(home, without([transaction(1, **cells)], "block_number"))
