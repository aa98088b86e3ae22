"""Usages, tokens and families in the published tables, worked out by hand."""

import json
import re
from pathlib import Path

import pytest

from ethgraph.errors import EthgraphError
from ethgraph.home import Home
from ethgraph.pipeline import labels
from ethgraph.pipeline.publishing import publish
from ethgraph.pipeline.setup import init
from ethgraph.publish.lookup import lookup_many
from tests.chain import address, call, load_days, log, trace, transaction, transfer
from tests.publish.support import Script, import_labels, name_of
from tests.tables import rows

GUESSES = {
    "router": {"dex": 0.875},
    "aave": {"fungible_tokens": 0.875},
    "bank": {"dex": 0.875},
    "doubted": {"dex": 0.9375},
    "unsure": {"dex": 0.5, "bridge": 0.25},
}
UNKNOWN = "0x" + "ab" * 32
DAY = [
    *[call(f"user {number}", "unsure") for number in range(12)],
    *[call(wallet, "router", transaction_key=key) for key, wallet in enumerate(["amy", "bot"])],
    *[call("amy", contract) for contract in ("aave", "bank", "doubted", "blank")],
    call("amy", "router", input="0x0badc0de", receipt_status=0),
    transaction("amy", "router"),
    *[transaction("amy", None, receipt_contract_address=address(name)) for name in ("twin", "clone")],
    *[trace(name, "logic", call_type="delegatecall") for name in ("aave", "bank")],
    transfer("aave", 0, "amy", 5, transaction_key=0),
    transfer("aave", "amy", "bob", 2, transaction_key=1),
    log("router", UNKNOWN, transaction_key=0),
]


@pytest.fixture(scope="module")
def published(tmp_path_factory):
    home = init(Home(tmp_path_factory.mktemp("usages") / "home"), chain="base")
    load_days(home, {0: DAY})
    import_labels(home, aave="defi", bank="defi")
    import_labels(home, "usage.csv", "usage", doubted="lending")
    token = {"chainId": 8453, "address": address("aave"), "name": "Aave", "symbol": "AAVE", "decimals": 18}
    tokens = home.root.parent / "tokens.json"
    tokens.write_text(json.dumps({"name": "Tokens", "tokens": [token]}))
    labels.import_files(home, [tokens])
    with pytest.MonkeyPatch.context() as patch:
        Script(GUESSES, {"bot"}).play(patch)
        publish(home)
    return home


def by_name(home, query):
    return {name_of(contract): tuple(rest) for contract, *rest in rows(home, query)}


def test_the_two_answers_never_contradict_each_other(published):
    found = by_name(
        published, "SELECT address, usage, usage_origin, category, origin FROM contract_categories"
    )
    assert found["router"] == ("dex", "model", "exchanges", "model")
    assert found["aave"][::2] == ("fungible_tokens", "defi")
    assert found["bank"] == (None, "abstained", "defi", "label")
    assert found["doubted"] == ("lending", "label", "defi", "label")
    assert found["unsure"] == (None, "abstained", None, "abstained")


def test_a_reason_names_the_label_and_a_guess_that_does_not_fit(published):
    found = by_name(published, "SELECT address, reason FROM contract_categories")
    assert found["doubted"] == ("Labelled lending in usage.csv.",)
    assert found["bank"] == ("Labelled defi in labels.csv. The model's usage, dex, does not fit that.",)


def test_expected_calls_spread_the_unanswered_by_their_probabilities(published):
    query = "SELECT usage, calls, expected_calls, ordinary_users FROM usage_activity WHERE grain = 'week'"
    assert rows(published, query) == [
        ("bridge", 0, pytest.approx(4), 0),
        ("dex", 3, pytest.approx(3 + 8 + 1), 1),
        ("fungible_tokens", 1, 1, 1),
        ("lending", 1, 1, 1),
        (None, 14, 1, 13),
    ]


def test_the_queue_has_the_busy_and_the_disputed_with_their_share_of_calls(published):
    assert by_name(published, "FROM review_queue") == {
        "unsure": (13, "Busy (12 calls), and has no usage or category.", 12 / 19),
        "doubted": (4, "Labelled lending, but the model gives dex 94%.", 1 / 19),
    }


def test_a_creation_is_no_call(published):
    assert by_name(published, "SELECT address, users, calls FROM contract_categories")["twin"] == (0, 0)
    assert "twin" not in by_name(published, "SELECT address FROM contract_activity")


def test_the_tables_name_the_chain_and_say_what_was_read(published):
    query = "SELECT chain, chain_name, chain_id, users, calls, has_traces, has_logs FROM about"
    assert rows(published, query) == [("base", "Base", 8453, 14, 19, True, True)]
    assert rows(published, "SELECT logs, thin FROM loads") == [(3, False)]


def test_events_and_transfers_are_counted_and_named(published):
    events = rows(published, "SELECT address, signature, emitted, caused FROM contract_events")
    assert [(name_of(contract), *rest) for contract, *rest in events] == [
        ("aave", "Transfer(address,address,uint256)", 2, 0),
        ("router", "Transfer(address,address,uint256)", 0, 2),
        ("router", None, 1, 1),
    ]
    tokens = by_name(published, "SELECT * EXCLUDE (period_start) FROM token_activity")
    assert tokens == {"aave": ("erc20", 2, 1, 2, 1, 0, 7, "AAVE", 18)}


def test_a_contract_is_described_with_its_functions_callers_and_family(published):
    router, twin, bank = lookup_many(published, [address(name) for name in ("router", "twin", "bank")])
    assert [(row["signature"], row["calls"]) for row in router["functions"]] == [
        ("transfer(address,uint256)", 2),
        (None, 1),
    ]
    callers = [
        (name_of(row["counterparty"]), row["calls"], row["wallet_kind"]) for row in router["counterparties"]
    ]
    assert callers == [("amy", 2, None), ("bot", 1, "automated")]
    assert twin["family"] == [{"relation": "deployer", "shared": address("amy"), "contracts": 2}]
    assert bank["family"] == [{"relation": "implementation", "shared": address("logic"), "contracts": 2}]


def test_show_gives_a_tokens_transfers_and_events(published, run):
    shown = run(published, "show", address("aave"))
    assert "2 erc20, 1 mint, 0 burns, 0.00 AAVE moved" in shown
    assert "Transfer(address,address,uint256)" in shown


def test_similar_lists_the_contracts_or_says_why_there_are_none(published, run):
    (row,) = json.loads(run(published, "similar", address("aave"), "--json"))
    assert (row["rank"], row["similar_address"], row["category"]) == (1, address("bank"), "defi")
    assert address("bank") in run(published, "similar", address("aave"))
    for name, cause in {
        "amy": "is a wallet",
        "twin": "only the busiest",
        "nobody": "not in the published",
    }.items():
        with pytest.raises(EthgraphError, match=cause):
            run(published, "similar", address(name))


def test_the_example_of_the_python_page_runs(published, monkeypatch, capsys):
    page = (Path(__file__).parents[2] / "docs" / "python.md").read_text(encoding="utf-8")
    monkeypatch.setenv("HOME", str(published.root.parent))
    (published.root.parent / "ethgraph").symlink_to(published.root)
    names = {}
    for cell in re.findall(r"```python\n(.+?)```", page, re.S):
        exec(cell, names)
    assert names["shares"].to_pylist()[0] == {"usage": "dex", "share": round(12 / 19, 3)}
    assert names["mine"]["address"][0].as_py() == "0x7a250d5630b4cf539739df2c5dacb4c659f2488d"
    assert address("router") in capsys.readouterr().out
