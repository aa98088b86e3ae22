import json

import duckdb
import pytest

from ethgraph import evm
from tests.sources.landing.exports import CREATOR, DISPATCHER


@pytest.mark.parametrize(
    ("nonce", "created"),
    [(0, "0xcd234a471b72ba2f1ccf0a70fcaba648a5eecd8d"), (3, "0xfffd933a0bc612844eaf0c6fe3e5b8e9b6c1d19c")],
)
def test_a_created_address_follows_from_sender_and_nonce(nonce, created):
    assert evm.created_address(CREATOR, nonce) == created


@pytest.mark.parametrize(
    ("nonce", "encoded"), [(127, "d694{}7f"), (128, "d794{}8180"), (65_536, "d994{}83010000")]
)
def test_larger_nonces_are_encoded_with_their_length(nonce, encoded):
    digest = evm.keccak(bytes.fromhex(encoded.format(CREATOR[2:])))
    assert evm.created_address(CREATOR, nonce) == "0x" + digest[12:].hex()


def test_derived_addresses_equal_real_receipts(shared):
    rows = duckdb.read_parquet(str(shared / "data/ponzi-2016/transactions.parquet"))
    made = (
        rows.filter("receipt_contract_address IS NOT NULL")
        .project("from_address, nonce, receipt_contract_address")
        .fetchall()
    )
    assert len(made) > 100
    assert all(evm.created_address(sender, nonce) == created for sender, nonce, created in made)


@pytest.mark.parametrize("name", ["ethereum-etl.json", "ethereum-etl-stream.json"])
def test_selectors_from_bytecode_are_the_functions_that_ethereum_etl_finds(shared, name):
    contract = json.loads((shared / "formats/contracts" / name).read_text())
    found = set(evm.dispatched_selectors(contract["bytecode"]))
    assert {"0x095ea7b3", "0x70a08231"} <= found
    assert found >= set(contract["function_sighashes"]) - {"0xffffffff"}


def test_a_constant_is_no_selector():
    assert evm.dispatched_selectors(DISPATCHER) == ["0xa9059cbb"]
