"""A backup of a small simulated home from each release, which every later release must open whole."""

import shutil
from pathlib import Path

import pytest

from ethgraph.home import Home
from ethgraph.pipeline import chain_files, training
from ethgraph.pipeline.backup import restore
from ethgraph.pipeline.ingest import ingest
from ethgraph.pipeline.publishing import publish
from ethgraph.publish.reader import open_published
from ethgraph.state import overrides, registry

BACKUPS = sorted(Path(__file__).parent.glob("*.tar.xz"))
FACTS = (
    "SELECT address, account_type, tx_sent, tx_received, wei_sent, wei_received, deployer FROM accounts",
    "SELECT from_address, to_address, kind, tx_count, failed_count, value_wei FROM account_pairs",
    "SELECT address, category, origin, dapp FROM contract_categories WHERE origin IN ('label', 'override')",
    "SELECT address, category, valid_from FROM category_history WHERE origin IN ('label', 'override')",
    "SELECT period_start, transactions, traces FROM loads",
    "SELECT model_version, status FROM model_runs",
)
# Another processor rounds differently, so a few near ties may turn.
GUESSES = (
    "SELECT address, predicted_category FROM contract_categories",
    "SELECT wallet, list, contract FROM wallet_forecasts",
)


def read(home, queries):
    with open_published(home) as db:
        return [set(db.sql(query).fetchall()) for query in queries]


@pytest.mark.parametrize("backup", BACKUPS, ids=lambda path: path.name)
def test_a_released_home_publishes_what_it_published_then(backup, tmp_path):
    home = Home(tmp_path / "home")
    restore(home, backup)
    facts, guesses = read(home, FACTS), read(home, GUESSES)
    assert all(facts)
    assert len(overrides.current(home)) == 1
    assert len(registry.promoted(registry.runs(home))) == 2

    shutil.rmtree(home.published)
    publish(home)
    assert read(home, FACTS) == facts
    for then, now in zip(guesses, read(home, GUESSES), strict=True):
        assert len(then & now) > 0.98 * len(then)

    assert chain_files.imported(home)
    assert ingest(home, force=True)
    publish(home)
    assert read(home, FACTS) == facts
    assert len(training.train(home)) == 2


def test_there_is_a_released_home():
    assert BACKUPS
