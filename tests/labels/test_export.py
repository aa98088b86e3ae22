import csv

import pytest

from ethgraph.home import Home
from ethgraph.pipeline import labels
from ethgraph.pipeline.publishing import publish
from ethgraph.pipeline.setup import init
from ethgraph.publish.reader import open_published
from tests import chain
from tests.labels.support import command, load, resolved
from tests.publish.support import Script

POOL, COIN, GUESSED, HALF, BLANK = NAMES = "pool", "coin", "guessed", "half", "blank"
ADDRESSES = {name: chain.address(name) for name in NAMES}


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    folder = tmp_path_factory.mktemp("export")
    home = init(Home(folder / "home"), chain="base")
    chain.load(home, chain.day(0), [chain.call("ana", name) for name in NAMES])
    rows = [f"{ADDRESSES[POOL]},dex,defi,@swap,=1+1", f"{ADDRESSES[HALF]},,defi,bank,"]
    load(home, folder / "mine.csv", "address,usage,category,dapp,name", *rows)
    labels.set_override(home, ADDRESSES[COIN], "stablecoin", "ana")
    with pytest.MonkeyPatch.context() as monkeypatch:
        Script({HALF: {"lending": 0.875}, GUESSED: {"dex": 0.9375}, BLANK: {"dex": 0.5}}).play(monkeypatch)
        publish(home)
    with open_published(home) as db:
        db.sql("FROM contract_categories").write_csv(str(folder / "table.csv"))
    assert "4 contracts" in command(home, "export", "--output", folder / "answers.csv")
    return folder


def test_the_export_has_olis_columns_with_the_origin_and_probability(exported):
    with (exported / "answers.csv").open(newline="") as file:
        rows = {row.pop("address"): row for row in csv.DictReader(file)}
    assert {row["chain_id"] for row in rows.values()} == {"eip155:8453"}
    columns = (
        "usage_category",
        "origin",
        "probability",
        "category_probability",
        "owner_project",
        "contract_name",
    )
    assert {address: tuple(map(row.get, columns)) for address, row in rows.items()} == {
        ADDRESSES[POOL]: ("dex", "label", "", "", "'@swap", "'=1+1"),
        ADDRESSES[COIN]: ("stablecoin", "override", "", "", "", ""),
        ADDRESSES[HALF]: ("lending", "model", "0.875", "", "bank", ""),
        ADDRESSES[GUESSED]: ("dex", "model", "0.9375", "0.9375", "", ""),
    }


@pytest.mark.parametrize("name", ["answers.csv", "table.csv"])
def test_the_export_and_the_published_table_are_read_back_without_the_guesses(exported, tmp_path, name):
    home = init(Home(tmp_path / "home"), chain="base")
    (summary,) = labels.import_files(home, [exported / name]).files
    assert resolved(home, "usage, category, dapp, name") == {
        ADDRESSES[POOL]: ("dex", "defi", "@swap", "=1+1"),
        ADDRESSES[COIN]: ("stablecoin", "other", None, None),
        ADDRESSES[HALF]: (None, "defi", "bank", None),
    }
    assert list(summary.rows_left_out.values()) == [1]


def test_guesses_stay_out_when_only_olis_columns_and_the_origin_are_kept(exported, tmp_path):
    home = init(Home(tmp_path / "home"), chain="base")
    lines = [",".join(line.split(",")[:7]) for line in (exported / "answers.csv").read_text().splitlines()]
    load(home, tmp_path / "cut.csv", *lines)
    usages = {address: usage for address, usage in resolved(home, "usage").items() if usage}
    assert usages == {ADDRESSES[POOL]: "dex", ADDRESSES[COIN]: "stablecoin"}
