import json

import pytest

from ethgraph.errors import EthgraphError
from ethgraph.labels import importing
from ethgraph.pipeline import labels
from ethgraph.warehouse.writer import writer
from tests.labels.support import A, B, C, D, address, home_with, load, query, resolved, write

HEADER = "address,category,dapp,name"


def test_a_dapp_keeps_its_spelling_and_the_address_itself_is_no_dapp(home, tmp_path):
    load(home, tmp_path / "mine.csv", HEADER, f'{A},defi,Bank V2,"Café, =1+1"', f"{B},games,{B},")
    assert resolved(home, "category, dapp, name, origin, feed") == {
        A: ("defi", "Bank V2", "Café, =1+1", "label", "mine.csv"),
        B: ("games", None, None, "label", "mine.csv"),
    }


def test_a_path_imported_again_replaces_its_labels_and_history_keeps_the_old(home, tmp_path):
    load(home, tmp_path / "mine.csv", HEADER, f"{A},defi", f"{B},games", f"{C},social")
    summary = load(home, tmp_path / "mine.csv", HEADER, f"{A},defi", f"{B},gambling")
    assert (resolved(home), summary.started, summary.ended) == ({A: "defi", B: "gambling"}, 1, 2)
    assert query(home, "SELECT tag, valid_to IS NULL FROM labels ORDER BY tag") == [
        ("defi", True),
        ("gambling", True),
        ("games", False),
        ("social", False),
    ]
    assert [(item.kind, item.rows) for item in labels.imported(home)] == [("labels", 2)]


def test_one_bad_file_means_that_nothing_is_imported(home, tmp_path):
    write(tmp_path / "in/a.csv", HEADER, f"{A},defi")
    write(tmp_path / "in/b.csv", HEADER, f"{B},typo")
    with pytest.raises(EthgraphError, match=r"b\.csv, row 2"):
        labels.import_files(home, [tmp_path / "in"])
    assert (resolved(home), labels.imported(home)) == ({}, [])


def test_an_interrupted_import_leaves_the_earlier_labels(home, tmp_path, monkeypatch):
    def interrupt(*arguments):
        raise KeyboardInterrupt

    load(home, tmp_path / "mine.csv", HEADER, f"{A},defi")
    monkeypatch.setattr(importing, "summarise", interrupt)
    with pytest.raises(KeyboardInterrupt):
        load(home, tmp_path / "mine.csv", HEADER, f"{B},games")
    assert resolved(home) == {A: "defi"}


def test_a_file_whose_name_is_not_utf_8_is_refused_by_name(home, tmp_path):
    with pytest.raises(EthgraphError, match=r"caf\\xe9.csv is not UTF-8; rename it"):
        load(home, tmp_path / "caf\udce9.csv", HEADER, f"{A},defi")


def test_strays_in_a_folder_are_listed_and_skipped(home, tmp_path):
    write(tmp_path / "in/a.csv", HEADER, f"{A},defi")
    for name, text in {"README.md": "Hello", "config.yaml": "baseURI: x", "none.json": "{}"}.items():
        write(tmp_path / "in" / name, text)
    assert len(labels.import_files(home, [tmp_path / "in"]).skipped) == 3
    assert resolved(home) == {A: "defi"}


def test_removing_an_import_brings_back_what_it_outranked(home, tmp_path):
    load(home, tmp_path / "dex.json", json.dumps({A: "Swap"}))
    load(home, tmp_path / "mine.csv", HEADER, f"{A},defi")
    assert labels.remove_import(home, labels.imported(home)[1].id)
    assert not labels.remove_import(home, "L0000000")
    assert (resolved(home), len(labels.imported(home))) == ({A: "exchanges"}, 1)


@pytest.mark.parametrize("order", [(0, 1, 2), (2, 1, 0)])
def test_precedence_does_not_depend_on_the_order_of_imports(tmp_path, order):
    home = home_with(tmp_path / "home")
    files = [
        write(tmp_path / "dex.json", json.dumps({A: "Swap: Router", B: "Swap: Pool"})),
        write(tmp_path / "x.csv", HEADER, f"{A},defi", f"{B},exchanges"),
        write(tmp_path / "y.csv", HEADER, f"{A},games"),
    ]
    for index in order:
        labels.import_files(home, [files[index]])
    assert resolved(home, "category, dapp, disagreement") == {
        A: ("defi", "swap", "x.csv says defi; y.csv says games; dex.json says exchanges"),
        B: ("exchanges", "swap", None),
    }


def test_the_summary_accounts_for_every_address(home, tmp_path):
    with writer(home) as db:
        db.execute(
            "INSERT INTO addresses (id, address, first_seen, sent_at, ran_at) VALUES"
            " (1, address_bytes($a), $t, NULL, $t), (2, address_bytes($b), $t, $t, $t)",
            {"a": A, "b": B, "t": "2024-01-01"},
        )
    labels.set_override(home, D, "games", "ana")
    rows = [f"{one},1,dex," for one in (A, A, B, C, D)] + [f"{address(5)},1,v9,", f"{address(6)},10,dex,"]
    summary = load(home, tmp_path / "list.csv", "address,chainId,label,nameTag", *rows)
    assert (summary.rows, summary.rows_left_out, summary.addresses) == (7, {"for another chain": 1}, 5)
    assert (summary.contracts, summary.wallets, summary.unseen, summary.outranked, summary.unmapped) == (
        1,
    ) * 5


def test_the_commands_work_and_an_override_needs_no_duckdb(home, tmp_path, cli):
    path = write(tmp_path / "mine.csv", HEADER, f"{A},defi")
    assert "1 distinct addresses, 1 used" in cli(home, "labels", "import", path).stdout
    done = cli(home, "labels", "set", A, "games", "--by", "ana", PYTHONPROFILEIMPORTTIME="1")
    assert "ethgraph.state.overrides" in done.stderr
    assert "duckdb" not in done.stderr
    assert resolved(home, "category, feed") == {A: ("games", "ana")}
    refused = cli(home, "labels", "import", tmp_path / "absent.csv", check=False)
    assert (refused.returncode, refused.stderr.count("\n")) == (1, 1)
