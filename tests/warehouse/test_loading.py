import itertools
import random
import sqlite3
from datetime import timedelta

import duckdb
import pytest

from ethgraph import formats
from ethgraph.errors import EthgraphError
from ethgraph.home import Home
from ethgraph.periods import now
from ethgraph.pipeline.publishing import publish
from ethgraph.pipeline.setup import init
from ethgraph.sources import extract
from ethgraph.state import ledger
from ethgraph.warehouse import loading
from ethgraph.warehouse import writer as writer_module
from ethgraph.warehouse.writer import writer
from tests.chain import (
    MONDAY,
    address,
    call,
    contract,
    day,
    load,
    load_days,
    log,
    trace,
    transaction,
    transfer,
    word,
)
from tests.tables import published_tables, rows


def random_day(rng):
    names, keys = "abcdefghijkl", itertools.count()
    makers = [
        lambda: transaction(rng.choice(names[:5]), rng.choice(names), value=rng.randrange(9)),
        lambda: call(rng.choice(names[:5]), rng.choice(names), receipt_status=rng.randrange(2)),
        lambda: trace(rng.choice(names[4:]), rng.choice(names), gas_used=rng.randrange(2)),
        lambda: transaction(rng.choice(names[:5]), None, receipt_contract_address=address(rng.choice(names))),
        lambda: contract(rng.choice(names), bytecode=rng.choice(["0x60", "0xef0100"])),
        lambda: call(rng.choice(names[:5]), rng.choice(names), transaction_key=next(keys)),
        lambda: log(rng.choice(names), word(rng.randrange(2)), transaction_key=rng.randrange(2)),
        lambda: transfer(rng.choice(names), rng.choice([0, *names]), rng.choice(names), rng.getrandbits(200)),
    ]
    return [rng.choice(makers)() for _ in range(rng.randrange(1, 10))]


@pytest.mark.parametrize("seed", range(3))
def test_replacing_and_withdrawing_periods_in_any_order_leaves_no_trace(tmp_path, seed):
    rng = random.Random(seed)
    final = {number: random_day(rng) for number in range(4)}
    clean, messy = init(Home(tmp_path / "clean")), init(Home(tmp_path / "messy"))
    load_days(clean, final)

    load_days(messy, {number: random_day(rng) for number in rng.sample(range(5), 5)})
    publish(messy)
    load_days(messy, dict(rng.sample(sorted(final.items()), 4)))
    with writer(messy) as db:
        loading.unload(db, day(4))

    publish(clean)
    publish(messy)
    assert published_tables(messy) == published_tables(clean)


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (transaction("a", "b", at=MONDAY + timedelta(days=1)), "dated outside"),
        (transaction("a", "b", to_address="0x1234"), "malformed"),
        (transaction("a", "b", to_address="0x" + "zz" * 20), "malformed"),
        (transaction("a", "b", from_address=None), "no sender"),
        (trace("a", "b", value=-1), "negative"),
    ],
)
def test_a_period_that_fails_a_check_leaves_the_earlier_load(home, row, cause):
    load(home, day(0), [transaction("a", "b")] * 2)
    with pytest.raises(EthgraphError, match=cause):
        load(home, day(0), [row])
    assert ledger.loads(home)[day(0)].transactions == 2


def test_a_slow_extract_does_not_replace_one_that_was_read_later(home):
    load(home, day(0), [transaction("a", "b")] * 2)
    load(home, day(0), [transaction("a", "b")], read_at=now() - timedelta(hours=1))
    assert ledger.loads(home)[day(0)].transactions == 2


def test_the_period_cannot_change_once_one_is_loaded(home, monkeypatch):
    load(home, day(0), [transaction("a", "b")])
    monkeypatch.setenv("ETHGRAPH_PERIOD", "hour")
    with pytest.raises(EthgraphError, match='was loaded with "day"'):
        publish(Home(home.root))


def test_a_home_may_have_any_name(tmp_path):
    home = init(Home(tmp_path / "it's [a] *home*"))
    load(home, day(0), [transaction("a", "b")])
    publish(home)
    assert rows(home, "SELECT transactions FROM loads") == [(1,)]


def test_an_older_warehouse_is_migrated_with_its_rows(home, monkeypatch, tmp_path):
    load(home, day(0), [transaction("a", "b")])
    scripts = tmp_path / f"warehouse/migrations/{writer_module.FORMAT + 1}"
    scripts.mkdir(parents=True)
    (scripts / "loads.sql").write_text("ALTER TABLE loads ADD note VARCHAR DEFAULT 'x'")
    monkeypatch.setattr(formats, "SQL", tmp_path)
    monkeypatch.setattr(writer_module, "FORMAT", writer_module.FORMAT + 1)
    for _ in range(2):
        with writer(home) as db:
            assert db.sql("SELECT transactions, note FROM loads").fetchall() == [(1, "x")]


def test_a_warehouse_from_a_newer_version_is_refused_untouched(home):
    load(home, day(0), [transaction("a", "b")])
    with duckdb.connect(home.warehouse_file) as db:
        db.execute("UPDATE home SET format = 99")
    before = home.warehouse_file.read_bytes()
    with pytest.raises(EthgraphError, match="newer ethgraph"):
        publish(home)
    assert home.warehouse_file.read_bytes() == before


def test_a_state_file_from_a_newer_version_is_refused(home, cli):
    with sqlite3.connect(home.state_file) as db:
        db.execute("PRAGMA user_version = 99")
    done = cli(home, "labels", "set", address("a"), "defi", check=False)
    assert done.returncode == 1
    assert "upgrade ethgraph" in done.stderr


@pytest.mark.parametrize("upper_case", [False, True])
def test_text_keys_give_the_tables_of_hashes(tmp_path, monkeypatch, upper_case):
    rows = random_day(random.Random(5))
    hashed, spelled = (init(Home(tmp_path / name)) for name in ("hashed", "spelled"))
    load(hashed, day(0), rows)
    if upper_case:
        rows = [
            (name, row | {"to_address": "0x" + row["to_address"][2:].upper()})
            if number % 2 and row.get("to_address")
            else (name, row)
            for number, (name, row) in enumerate(rows)
        ]
    else:  # a hash so poor that addresses share it
        monkeypatch.setattr(extract, "HASH", "hash(text) % 3")
    load(spelled, day(0), rows)
    for home in (hashed, spelled):
        publish(home)
    assert published_tables(spelled) == published_tables(hashed)
