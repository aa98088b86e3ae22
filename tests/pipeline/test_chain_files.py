import json
import random
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from ethgraph.errors import EthgraphError
from ethgraph.home import Home
from ethgraph.pipeline import chain_files
from ethgraph.pipeline.ingest import ingest
from ethgraph.pipeline.publishing import publish
from ethgraph.pipeline.setup import init
from ethgraph.sources.landing import catalog, cleaners, intake
from ethgraph.state import ledger
from tests.chain import address
from tests.sources.landing import exports
from tests.sources.landing.exports import (
    counted,
    exported,
    full,
    full_trace,
    imported,
    loaded,
    query,
    saved,
    transaction,
)
from tests.tables import published_tables

SHOP = ("normal", "alice", "shop")
SIGNATURES = [{"selector": "0xa9059cbb", "signature": "transfer(address,uint256)"}]


def landed(home):
    return sorted(home.landing.glob("*"))


def test_importing_a_file_again_adds_nothing(home, tmp_path):
    path = saved(home, [transaction(1, value=1)])
    chain_files.import_files(home, [path])
    before = loaded(home, "loaded_at"), landed(home)
    again = chain_files.import_files(home, [shutil.copy(path, tmp_path / "renamed.csv")])
    assert (again.added, [item.id for item in again.known]) == ([], ["1"])
    assert (loaded(home, "loaded_at"), landed(home)) == before


def test_a_copy_is_skipped_before_it_is_cleaned(home, tmp_path, monkeypatch):
    cleaned, clean_all = [], intake.clean_all
    monkeypatch.setattr(intake, "clean_all", lambda *all: cleaned.extend(all[2]) or clean_all(*all))
    path = saved(home, [transaction(1)])
    for _ in range(2):
        chain_files.import_files(home, [path, shutil.copy(path, tmp_path / "copy.csv")], load=False)
    assert [part.table.path for part in cleaned] == [path]


def test_small_files_are_cleaned_together_and_each_keeps_its_own_reading(home, monkeypatch):
    alone, clean = [], cleaners.clean
    monkeypatch.setattr(cleaners, "clean", lambda *all: alone.append(all[2].table.path) or clean(*all))
    files = [[transaction(n, f"payer{k}", value=n) for k in range(n)] for n in range(4)]
    files[0] = [transaction(0, block_timestamp="19/10/2024 0:00")]
    paths = [saved(home, rows) for rows in files]
    added = chain_files.import_files(home, paths, load=False).added
    assert [(item.reading.senders, item.reading.wei) for item in added] == [(1, 0), (1, 1), (2, 4), (3, 9)]
    assert alone == paths[:1]


def test_a_full_page_of_etherscan_is_named_unless_the_next_comes_with_it(home, tmp_path):
    def page(first, last):
        rows = [full(n, slot=n) for n in range(first, last)]
        return exported(tmp_path, exports.etherscan_api, rows, []) / "txlist.json"

    (note,) = chain_files.import_files(home, [page(0, 1000)], load=False).notes
    assert "exactly 1,000 rows" in note and f"from block {exports.FIRST_BLOCK + 999:,} on" in note
    assert chain_files.import_files(home, [page(999, 1999), page(1998, 2000)], load=False).notes == []


def test_an_import_says_when_its_period_is_thin(home):
    rows = [*(transaction(n) for n in range(21)), transaction(99, slot=7200)]
    chain_files.import_files(home, [saved(home, rows)], load=False)
    assert chain_files.advice(home, chain_files.load_imported(home))[0].startswith("2024-10-20 is thin")


def test_an_import_reloads_only_the_periods_that_it_touches(home):
    imported(home, [transaction(1), transaction(2, slot=7200)])
    before = loaded(home, "loaded_at")
    imported(home, [transaction(3, slot=7201)])
    assert [loaded(home, "loaded_at")[day] == before[day] for day in before] == [True, False]


def test_one_bad_file_keeps_the_whole_command_out(home):
    with pytest.raises(EthgraphError, match="row 2"):
        imported(home, [transaction(1)], SIGNATURES, [transaction(2, value="much")])
    assert chain_files.imported(home) == landed(home) == list(home.staging.iterdir()) == []
    assert not home.warehouse_file.exists()


def test_large_and_small_files_keep_their_order_and_so_do_their_faults(home, monkeypatch):
    monkeypatch.setattr(cleaners, "LARGE_BYTES", 2000)
    monkeypatch.setattr(cleaners, "FEW_ROWS", 1)
    files = [[transaction(100 * file + n) for n in range(size)] for file, size in enumerate((40, 1, 50, 2))]
    with pytest.raises(EthgraphError, match="row 42"):
        imported(home, [*files[0], transaction(99, value="much")], [transaction(98, value="more")])
    assert [item.reading.rows for item in imported(home, *files).added] == [40, 1, 50, 2]


@pytest.mark.parametrize("source", ["bigquery", "aws"])
def test_a_home_with_another_source_takes_facts_but_no_chain_data(tmp_path, source):
    home = init(Home(tmp_path / "home"), source)
    with pytest.raises(EthgraphError, match=f"this home reads the chain from {source}"):
        imported(home, [transaction(1)])
    imported(home, SIGNATURES)
    assert query(home, "SELECT count(*) FROM signatures") == [(1,)]


def test_a_changed_period_is_refused(home):
    chain_files.import_files(home, [saved(home, [transaction(1)])], load=False)
    home.settings_file.write_text('period = "hour"')
    with pytest.raises(EthgraphError, match='imported with "day"'):
        ingest(Home(home.root))


KILLED = """
import os, signal, sys
from pathlib import Path
from ethgraph.home import Home
from ethgraph.pipeline import chain_files
from ethgraph.sources.landing import facts, intake
owner = {"_conclude": intake, "hand_over": facts}[sys.argv[1]]
setattr(owner, sys.argv[1], lambda *_: os.kill(os.getpid(), signal.SIGKILL))
chain_files.import_files(Home(Path(sys.argv[2])), sys.argv[3:])
"""


@pytest.mark.parametrize(("moment", "happened"), [("_conclude", False), ("hand_over", True)])
def test_a_killed_import_happened_wholly_or_not_at_all(home, moment, happened):
    imported(home, [transaction(0, value=1)])
    files = saved(home, [transaction(1, value=2)]), saved(home, SIGNATURES)
    assert subprocess.run([sys.executable, "-c", KILLED, moment, home.root, *files]).returncode == -9
    chain_files.load_imported(home)
    assert counted(home) == {SHOP: (2, 0, 3) if happened else (1, 0, 1)}
    assert query(home, "SELECT count(*) FROM signatures") == [(int(happened),)]
    assert len(landed(home)) == (3 if happened else 1)


def test_imports_and_loads_at_once_count_every_row_once(home):
    files = [saved(home, [transaction(n, value=1), transaction(n + 1, value=1)]) for n in range(3)]
    with ThreadPoolExecutor() as pool:
        jobs = [pool.submit(chain_files.import_files, home, [path]) for path in [*files, files[0]]]
        for job in [*jobs, pool.submit(ingest, home)]:
            job.result()
    assert counted(home) == {SHOP: (4, 0, 4)}
    assert len(chain_files.imported(home)) == 3


def test_a_removal_leaves_the_files_that_a_load_is_reading(home):
    imported(home, [transaction(1)])
    with home.locks.reading_landing():
        chain_files.remove(home, ["1"])
        assert len(landed(home)) == 1
    chain_files.load_imported(home)
    assert landed(home) == []


def test_copies_that_an_older_state_file_does_not_name_are_kept(home):
    older = home.state_file.read_bytes()
    chain_files.import_files(home, [saved(home, [transaction(1)])], load=False)
    (copy,) = landed(home)
    home.state_file.write_bytes(older)
    chain_files.remove(home, [imported(home, [transaction(2)]).added[0].id])
    assert landed(home) == [copy]
    home.state_file.unlink()
    with pytest.raises(EthgraphError, match=r"state\.sqlite is missing"):
        imported(home, [transaction(3)])
    assert landed(home) == [copy]


def test_imports_whose_copies_are_damaged_can_be_removed_one_by_one_and_imported_again(home):
    files = [saved(home, exports.without([transaction(n)], "block_timestamp")) for n in (1, 2)]
    files += [saved(home, [exports.block(0)])]
    chain_files.import_files(home, files)
    first, second = (catalog.copies(home)[import_id][0] for import_id in "12")
    first.unlink()
    second.write_bytes(second.read_bytes()[:-9])
    assert [item.id for item in catalog.missing(home)] == ["1"]
    with pytest.raises(EthgraphError, match=r"cut short; .* `ethgraph imports remove 2`"):
        chain_files.remove(home, ["1"])
    chain_files.remove(home, ["2"])
    chain_files.import_files(home, files)
    assert counted(home) == {SHOP: (2, 0, 0)}


def random_chain(dice):
    """Two days of transactions, each with a call tree in which failure is already inherited."""
    transactions, traces = [], []
    for name in range(24):
        slot, status = dice.choice([0, 1, 7200]), int(dice.random() > 0.2)
        sender, recipient, value = (
            f"wallet{dice.randrange(4)}",
            f"dapp{dice.randrange(3)}",
            dice.randrange(10**21),
        )
        transactions.append(full(name, sender, recipient, value, slot=slot, receipt_status=status))
        traces.append(full_trace(name, None, sender, recipient, value, slot, status=status))
        for place in ["0", "0,0", "0,0,0"][: dice.randint(1, 3)]:
            status = int(status and dice.random() > 0.2)
            ends = f"dapp{dice.randrange(2)}", f"dapp{dice.randrange(2, 4)}"
            traces.append(full_trace(name, place, *ends, dice.choice([0, 10**19 + 1]), slot, status=status))
    return transactions, traces


@pytest.mark.parametrize("seed", range(3))
def test_any_order_of_imports_reruns_and_removals_gives_the_tables_of_one_clean_load(tmp_path, seed):
    dice = random.Random(seed)
    transactions, traces = random_chain(dice)
    clean, messy = init(Home(tmp_path / "clean")), init(Home(tmp_path / "messy"))
    imported(clean, transactions, traces)

    def part(tool, first, last):
        hashes = {row["hash"] for row in transactions[first:last]}
        own = [row for row in traces if row["transaction_hash"] in hashes]
        return sorted(
            filter(
                lambda path: path.is_file(),
                exported(tmp_path, tool, transactions[first:last], own).rglob("*"),
            )
        )

    # The first two overlap and cover everything; the third only repeats them, and knows less.
    whole = [exports.bigquery_csv, exports.bigquery_json_shards, exports.ethereum_etl, exports.cryo]
    lesser = [exports.aws, exports.etherscan_csv, exports.etherscan_api]
    files = part(dice.choice(whole), 0, 16) + part(dice.choice(whole), 8, 24) + part(lesser[seed], 4, 20)
    mistakes = [
        saved(messy, [full(n, "stranger", "dapp0", 1, slot=slot)]) for n, slot in [(90, 1), (91, 14_400)]
    ]
    steps = [*files, *mistakes, *dice.sample(files, 2), "reload", "publish"]
    dice.shuffle(steps)
    for step in steps:
        if step == "reload":
            ingest(messy, force=True)
        elif step == "publish":
            publish(messy)
        else:
            chain_files.import_files(messy, [step])
    undone = dice.choice(files)
    chain_files.remove(
        messy, [item.id for item in chain_files.imported(messy) if item.path in map(str, [*mistakes, undone])]
    )
    chain_files.import_files(messy, [undone])
    publish(clean)
    publish(messy)
    assert published_tables(messy) == published_tables(clean)
    assert len(published_tables(clean)["account_pairs"]) > 10


def test_the_commands_import_list_and_remove(home, cli, tmp_path):
    folder = tmp_path / "my [exports]"
    folder.mkdir()
    (folder / "README.md").write_text("# Notes")
    labels = exports.write_csv(folder / "labels.csv", [{"address": address("shop"), "category": "defi"}])
    exports.write_csv(folder / "t.csv", [transaction(1, value=5)])
    said = cli(home, "import", folder).stdout
    assert "README.md is not a table" in said and "labels.csv looks like a label file" in said
    assert "1 transaction, 1 sender, 5 wei, 2024-10-19 00:00:00" in said
    cli(home, "labels", "import", labels)
    chain, label = json.loads(cli(home, "imports", "--json").stdout)
    assert (chain["id"], chain["wei"], label["path"]) == ("1", "5", str(labels))
    refused = cli(home, "imports", "remove", "1", "7", check=False)
    assert (refused.returncode, refused.stderr) == (
        1,
        "ethgraph: there is no import 7; `ethgraph imports` lists them\n",
    )
    assert cli(home, "imports", "remove", label["id"], folder / "t.csv").stdout.count("Removed") == 2
    assert cli(home, "imports").stdout.startswith("Nothing is imported")
    assert counted(home) == {}


def test_periods_loaded_together_give_the_tables_of_periods_loaded_alone(tmp_path, monkeypatch):
    lines = ["hash,from_address,to_address,value,input,block_timestamp"]
    for number in range(12):
        sender, recipient = f"0x{number % 2 + 0x500:040x}", f"0x{number % 3 + 0x600:040x}"
        value = "1.23457E+18" if number == 7 else number
        lines.append(
            f"0x{number:064x},{sender},{recipient},{value},0xa9059cbb,2024-01-0{number // 5 + 1} 23:59:59"
        )
    (tmp_path / "days.csv").write_text("\n".join(lines))
    homes = [init(Home(tmp_path / name)) for name in ("together", "alone")]
    for home, periods in zip(homes, (1000, 1), strict=True):
        monkeypatch.setattr("ethgraph.sources.source.BATCH_PERIODS", periods)
        chain_files.import_files(home, [tmp_path / "days.csv"])
        publish(home)
    assert published_tables(homes[0]) == published_tables(homes[1])
    assert [(load.transactions, load.exact) for load in ledger.loads(homes[0]).values()] == [
        (5, True),
        (5, False),
        (2, True),
    ]
