"""Real layouts that were once misread or refused, with the values that their makers give as right."""

import pytest

from ethgraph.errors import EthgraphError
from ethgraph.pipeline import chain_files
from ethgraph.sources.landing import catalog
from tests.sources.landing.exports import ETH, contracts, query

# The count, senders, failures and ether moved of transactions and of internal calls.
BASE, INTERNAL, NONE = (5, 3, 1, 38), (5, 1, 1, 4), (0, 0, 0, 0)
BOTH = {"cc01", "cc02"}


@pytest.mark.parametrize(
    ("files", "normal", "internal", "called", "skipped"),
    [
        ("etherscan-method-words.csv", (6, 3, 0, 4.5), NONE, BOTH, 0),
        ("dune-transactions.csv dune-traces.csv", BASE, INTERNAL, BOTH, 0),
        ("blockscout-transactions.csv", BASE, NONE, BOTH, 0),
        ("blockscout-internal.csv", NONE, INTERNAL, None, 0),
        ("flipside-six-columns.csv", BASE, NONE, set(), 0),
        ("flipside-all-columns.csv", BASE, NONE, BOTH, 0),
        ("xblock-transactions.csv", BASE, NONE, BOTH, 0),
        ("rpc-block.jsonl", (5, 3, 0, 40), NONE, BOTH, 0),
        ("goog-tx.json goog-receipts.json goog-traces.json", BASE, INTERNAL, BOTH, 0),
        (
            "etherscan-page-creation.csv etherscan-page-internal.csv",
            (5, 2, 0, 3.75),
            (5, 2, 0, 6.875),
            None,
            0,
        ),
        ("etherscan-page-pending.csv", (4, 2, 0, 3.75), NONE, set(), 1),
        ("etherscan-api-genesis.json", (4, 1, 0, 10), NONE, set(), 1),
        ("etl-transactions.csv geth-empty-selfdestruct.csv", (5, 3, 0, 40), (1, 1, 0, 1), BOTH, 1),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_reported_file_gives_its_right_values(home, shared, files, normal, internal, called, skipped):
    intake = chain_files.import_files(home, [shared / "formats/reported" / name for name in files.split()])
    sums = "sum(tx_count), count(DISTINCT from_id), sum(failed_count), sum(value_wei)"
    found = {
        kind: (*counts, int(wei) / ETH)
        for kind, *counts, wei in query(home, f"SELECT internal, {sums} FROM pairs GROUP BY 1")
    }
    assert (found.get(False, NONE), found.get(True, NONE)) == (normal, internal)
    assert called is None or {raw[:2].hex() for raw in contracts(home)} == called
    assert (len(intake.skipped), catalog.waiting(home)) == (skipped, [])


@pytest.mark.parametrize("name", ["other-chain-behind.csv", "testnet.csv", "mistyped-year.csv"])
def test_a_reported_file_of_another_time_is_refused_by_row(home, shared, name):
    with pytest.raises(EthgraphError, match=r"row 2, .* another chain or a testnet, or its time is mistyped"):
        chain_files.import_files(home, [shared / "formats/reported" / name])
