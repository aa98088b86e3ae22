import json

import pytest

from ethgraph.labels.answers import usages
from ethgraph.labels.defaults import mapping_file
from ethgraph.pipeline import labels
from tests import chain
from tests.labels.support import A, B, C, D, address, load, query, resolved, write

BOTH = "usage, category"
LIST = "address,chainId,label,nameTag"
E, F = address(5), address(6)


def test_a_label_gives_a_usage_a_category_or_both(home, tmp_path):
    rows = [f"{A},DEX,", f"{B},,defi", f"{C},Fungible Tokens,defi", f"{D},,stablecoin", f"{E},,gambling"]
    summary = load(home, tmp_path / "mine.csv", "address,usage,category", *rows, f"{F},gambling,")
    assert resolved(home, f"{BOTH}, usage_origin") == {
        A: ("dex", "exchanges", "label"),
        B: (None, "defi", None),
        C: ("fungible_tokens", "defi", "label"),
        D: ("stablecoin", "other", "label"),
        E: (None, "gambling", None),
        F: ("gambling", "gambling", "label"),
    }
    assert (summary.unseen, summary.read_as) == (6, {})


def test_a_tag_that_the_mapping_replaces_is_reported(home, tmp_path):
    rows = [f"{A},MEV bot,", f"{B},uniswap,", f"{C},,nft"]
    summary = load(home, tmp_path / "mine.csv", "address,category,usage", *rows)
    assert resolved(home, "usage") == {A: "trading", B: None, C: "non_fungible_tokens"}
    assert (
        "(mev-bot as trading 1, uniswap as exchanges 1, nft as non_fungible_tokens 1)" in summary.lines()[1]
    )


@pytest.mark.parametrize(("usages_file", "categories_file"), [("a.csv", "b.csv"), ("b.csv", "a.csv")])
def test_two_files_of_equal_rank_complete_each_other(home, tmp_path, usages_file, categories_file):
    load(home, tmp_path / usages_file, "address,usage", f"{A},fungible_tokens", f"{B},dex")
    load(home, tmp_path / categories_file, "address,category", f"{A},defi", f"{B},games")
    assert resolved(home, BOTH) == {A: ("fungible_tokens", "defi"), B: ("dex", "games")}
    assert resolved(home, "disagreement") == {A: None, B: None}


def test_a_higher_source_corrects_both_answers_of_a_lower_one(home, tmp_path):
    theirs = {A: "aave", B: "dex", C: "phish-hack", D: "bridge", E: "aave", F: "bridge"}
    load(home, tmp_path / "list.csv", LIST, *(f"{one},1,{tag}," for one, tag in theirs.items()))
    mine = {A: "fungible_tokens,", B: "bridge,", C: ",games", D: ",defi", E: "dex,", F: "oracle,"}
    load(
        home, tmp_path / "mine.csv", "address,usage,category", *(f"{one},{row}" for one, row in mine.items())
    )
    assert resolved(home, f"{BOTH}, disagreement") == {
        A: ("fungible_tokens", "defi", None),
        B: ("bridge", "other", "mine.csv says bridge; list.csv says dex"),
        C: (None, "games", "mine.csv says games; list.csv says high-risk"),
        D: ("bridge", "defi", "mine.csv says defi; list.csv says other"),
        E: ("dex", "exchanges", "mine.csv says exchanges; list.csv says defi"),
        F: ("oracle", "other", "mine.csv says oracle; list.csv says bridge"),
    }


def test_a_row_in_the_mapping_adds_a_usage_and_deleting_it_ends_it(home, tmp_path):
    built_in = mapping_file(home).read_text()
    write(mapping_file(home), built_in, "eigen,defi,,,,Re-staking", "re-staking,defi,,,,re_staking")
    load(home, tmp_path / "mine.csv", "address,usage", f"{A},Re Staking")
    load(home, tmp_path / "list.csv", LIST, f"{B},1,eigen,")
    labels.set_override(home, C, "re_staking", "ana")
    assert resolved(home, BOTH) == dict.fromkeys([A, B, C], ("re_staking", "defi"))
    assert dict(query(home, "FROM usages")) == usages(home)
    assert (len(usages(home)), usages(home)["re_staking"]) == (38, "defi")
    write(mapping_file(home), built_in)
    assert resolved(home, BOTH) == {C: (None, "defi")}


def test_a_label_names_a_wallet_and_may_give_its_kind(home, tmp_path):
    chain.load(home, chain.day(0), [chain.call("hot", "token")])
    hot = chain.address("hot")
    listed = load(
        home, tmp_path / "list.csv", LIST, f"{hot},1,bybit,Bybit 2", f"{A},1,mev-bot,", f"{B},1,dex,"
    )
    load(home, tmp_path / "kinds.csv", "address,wallet kind", f"{C},Automated")
    load(home, tmp_path / "names.csv", "address,name", f"{D},Treasury")
    load(home, tmp_path / "uses.json", json.dumps({E: "cex"}))
    labels.set_override(home, F, "cex", "ana", name="Cold")
    assert resolved(home, "wallet_kind, name") == {
        hot: ("exchange", "Bybit 2"),
        A: ("automated", None),
        B: (None, None),
        C: ("automated", None),
        D: (None, "Treasury"),
        E: ("exchange", None),
        F: ("exchange", "Cold"),
    }
    assert listed.wallets == 1
    assert "not used" not in " ".join(listed.lines())


def test_the_real_usages_import_whole(home, shared):
    own, other_chains = labels.import_files(
        home, [shared / "data/usage.csv", shared / "data/l2/usage.csv"]
    ).files
    assert (own.unseen, own.read_as, other_chains.addresses) == (5514, {}, 0)
    assert query(
        home, "SELECT count(usage), count(*) FILTER (usage = 'stablecoin') FROM resolved_labels"
    ) == [(5514, 60)]
