import pytest
import yaml

from ethgraph.errors import EthgraphError
from ethgraph.labels.defaults import mapping_file
from ethgraph.labels.mapping import Mapping
from ethgraph.labels.tags import as_tag
from ethgraph.taxonomy import USAGES
from tests.labels.support import A, B, load, resolved, write

LIST = "address,chainId,label,nameTag"


def test_an_edit_counts_at_once_and_the_earlier_row_decides(home, tmp_path):
    summary = load(home, tmp_path / "list.csv", LIST, f"{A},1,moonbets,", f"{A},1,zoo,", f"{B},1,dex,")
    assert (resolved(home), summary.unmapped_tags) == ({B: "exchanges"}, {"moonbets": 1})
    write(mapping_file(home), "Tag;Category;Dapp", "Zoo;Games;zooland", "moonbets;gambling;")
    assert resolved(home, "category, dapp") == {A: ("games", "zooland")}


def test_a_row_for_one_layout_beats_the_general_row(home, tmp_path):
    write(mapping_file(home), "tag,category,layout", "pool,defi,", "pool,exchanges,etherscan")
    load(home, tmp_path / "list.csv", LIST, f"{A},1,pool,")
    load(home, tmp_path / "mine.csv", "address,category", f"{B},pool")
    assert resolved(home) == {A: "exchanges", B: "defi"}


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (["tag,category", "dex,exchnges"], "row 2, column category"),
        (["tag,category", "dex,defi", "DEX,games"], "row 3, column tag: row 2 maps"),
        (["tag,category,layout", "dex,defi,dune"], "row 2, column layout"),
        (["tag,category,usage", "usd,other,stabelcoin"], r"row 2, column usage: .*\(stablecoin\?\)"),
        (["tag,category,usage", "defi,defi,defi"], "row 2, column usage: 'defi' is a category"),
        (["tag,category,wallet_kind", "bot,,robot"], "row 2, column wallet_kind"),
        (["a,b"], "needs the columns tag and category"),
    ],
)
def test_a_mistake_in_the_mapping_is_named(home, lines, message):
    write(mapping_file(home), *lines)
    with pytest.raises(EthgraphError, match=f"label_tags.csv.*{message}"):
        Mapping.of(home)


def test_a_deleted_mapping_falls_back_to_the_built_in_one(home):
    mapping_file(home).unlink()
    assert Mapping.of(home).rules["oli", "dex"].category == "exchanges"


def test_all_of_olis_taxonomy_is_mapped(home, shared):
    taxonomy = yaml.safe_load((shared / "formats/labels/oli-usage_category.yml").read_bytes())["categories"]
    rules = Mapping.of(home).rules
    found = {entry["category_id"]: rules["oli", as_tag(entry["category_id"])].category for entry in taxonomy}
    assert found == USAGES
    assert [rules["oli", as_tag(usage)].usage for usage in found] == list(found)
    defi = ["lending", "derivative", "staking", "index", "rwa", "insurance", "yield_vaults", "nft_fi"]
    assert {tag: category for tag, category in found.items() if category != "other"} == {
        **dict.fromkeys(defi, "defi"),
        "dex": "exchanges",
        "gaming": "games",
        "gambling": "gambling",
        "prediction_markets": "gambling",
        "nft_marketplace": "marketplace",
        "non_fungible_tokens": "collectibles",
        "community": "social",
        "cybercrime": "high-risk",
    }
