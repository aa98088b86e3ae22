from pathlib import Path

from ethgraph.home import Home
from ethgraph.labels.defaults import mapping_file
from ethgraph.labels.mapping import Mapping
from ethgraph.labels.mapping_migration import ORIGINAL
from ethgraph.pipeline import labels
from ethgraph.pipeline.backup import restore
from ethgraph.state import overrides
from tests.labels.support import A, B, C, D, load, query, resolved


def meanings(mapping):
    return {key: vars(rule) | {"position": 0} for key, rule in mapping.rules.items()}


def test_a_released_home_keeps_its_labels_and_override_and_gains_the_built_in_mapping(home, tmp_path):
    old = Home(tmp_path / "old")
    restore(old, Path(__file__).parents[1] / "homes/0.1.0.tar.xz")
    assert meanings(Mapping.of(old)) == meanings(Mapping.of(home))
    ((address, override),) = overrides.current(old).items()
    stored = query(old, "SELECT address_text(address), tag FROM labels WHERE valid_to IS NULL")
    assert len(stored) > 10
    assert resolved(old) == dict(stored) | {address: override.category}
    labels.set_override(old, address, "dex", "ana", dapp="swap")
    assert resolved(old, "usage, dapp")[address] == ("dex", "swap")


def test_an_edited_mapping_gains_usages_and_keeps_every_edit(home, tmp_path):
    lines = [
        "Tag;Category;Token category;Notes",
        "# Our own rules, for now",
        "stablecoin;defi;defi;décidé",
        "casino;games;other;",
        "oracle;;;unused",
        "dex;exchanges;other;",
    ]
    mapping_file(home).write_text("\r\n".join(lines), encoding="utf-8-sig")
    before = mapping_file(home).read_bytes()
    tags = {A: "stablecoin", B: "casino", C: "oracle", D: "dex"}
    load(home, tmp_path / "a.csv", "address,label,nameTag", *(f"{one},{tag}," for one, tag in tags.items()))
    assert resolved(home, "usage, category") == {
        A: ("stablecoin", "defi"),
        B: (None, "games"),
        D: ("dex", "exchanges"),
    }
    text = mapping_file(home).read_text(encoding="utf-8")
    assert all(kept in text for kept in ("# Our own rules, for now", "décidé", "unused"))
    assert "uniswap" not in text
    assert Mapping.of(home).usages["stablecoin"] == "defi"
    assert ((home.root / ORIGINAL).read_bytes(), mapping_file(home).read_text(encoding="utf-8")) == (
        before,
        text,
    )
