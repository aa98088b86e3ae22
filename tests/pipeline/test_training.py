"""Training, promotion, scoring, rollback and backup on one small simulated home."""

import json
import shutil
import subprocess
import sys
from datetime import timedelta

import pytest
import torch

from ethgraph.errors import EthgraphError
from ethgraph.formats import DamagedError
from ethgraph.health.status import status
from ethgraph.home import Home
from ethgraph.models import classifier, forecaster, job
from ethgraph.models.gate import SkippedError, Verdict
from ethgraph.periods import parse_time
from ethgraph.pipeline import artifacts, labels, training
from ethgraph.pipeline.backup import backup, restore
from ethgraph.pipeline.ingest import ingest
from ethgraph.pipeline.publishing import publish
from ethgraph.pipeline.run import run
from ethgraph.snapshots import build
from ethgraph.state import registry
from tests.chain import address, call, day, load_days
from tests.simulated import END, simulated_home
from tests.sources.landing.exports import imported, transaction
from tests.tables import published_tables, rows

LATER = "2025-03-01T14:00:00"


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    home = simulated_home(tmp_path_factory.mktemp("trained") / "home", loaded=False, keep_models=1)
    assert [(run.task, run.status) for run in run(home).runs] == [
        ("classifier", "promoted"),
        ("forecaster", "promoted"),
    ]
    return home


@pytest.fixture
def trained(original, tmp_path):
    return Home(shutil.copytree(original.root, tmp_path / "home", symlinks=True))


@pytest.fixture
def verdicts(monkeypatch):
    """Stands in for training: the classifier is the promoted one again, with the next of these verdicts."""
    coming = []

    def train_classifier(snapshot, settings, folder, promoted):
        shutil.copytree(promoted, folder, dirs_exist_ok=True)
        return Verdict(coming.pop(0), "as the test says", ())

    def train_forecaster(*arguments):
        raise SkippedError("not in this test")

    monkeypatch.setattr(classifier, "train", train_classifier)
    monkeypatch.setattr(forecaster, "train", train_forecaster)
    return coming


def promoted(home, task="classifier"):
    return registry.promoted(registry.runs(home))[task].model_version


def test_a_run_publishes_answers_beside_their_baselines(original):
    assert rows(original, "SELECT count(*) FROM contract_categories WHERE reason IS NULL") == [(0,)]
    assert rows(original, "FROM contract_categories WHERE (category IS NULL) <> (origin = 'abstained')") == []
    sums = rows(
        original, "SELECT DISTINCT round(sum(probability), 4) FROM contract_probabilities GROUP BY address"
    )
    assert sums == [(1,)]
    accuracy = dict(
        rows(
            original,
            "SELECT model, value FROM model_metrics WHERE (split, metric) = ('held-out', 'accuracy')",
        )
    )
    assert accuracy.keys() == {"ethgraph", "majority", "extra_trees"}
    assert accuracy["majority"] < accuracy["ethgraph"] < 1


def test_the_best_guess_is_the_likeliest_category(original):
    query = """
        SELECT predicted_category = arg_max(p.category, p.probability)
        FROM contract_categories JOIN contract_probabilities AS p USING (address)
        GROUP BY address, predicted_category
    """
    assert set(rows(original, query)) == {(True,)}


def test_no_new_list_offers_a_high_risk_or_already_called_contract(original):
    offered = "FROM wallet_forecasts JOIN contract_categories ON contract = address"
    assert rows(original, f"{offered} WHERE list = 'all' AND category = 'high-risk'")
    assert rows(original, f"{offered} WHERE list = 'new' AND category = 'high-risk'") == []
    called = "JOIN account_pairs ON (wallet, contract, kind) = (from_address, to_address, 'normal')"
    assert rows(original, f"FROM wallet_forecasts {called} WHERE list = 'new'") == []


def test_a_passed_horizon_gets_the_hit_rate_of_what_was_published(trained, monkeypatch):
    offered = set(rows(trained, "SELECT wallet, contract FROM wallet_forecasts WHERE list = 'all'"))
    monkeypatch.setenv("ETHGRAPH_SIMULATOR__END", LATER)
    home = Home(trained.root)
    ingest(home)
    publish(home)

    query = "SELECT from_address, to_address FROM account_pairs"
    query += " WHERE kind = 'normal' AND to_type = 'ca' AND last_seen >= ?"
    query += " AND NOT (is_deployer AND tx_count = 1)"
    called = set(rows(home, query, END))
    active = {wallet for wallet, _ in called} & {wallet for wallet, _ in offered}
    hit = {wallet for wallet, _ in called & offered}
    realised = dict(
        rows(home, "SELECT metric, value FROM model_metrics WHERE split = 'realised:2025-03-01T12:00'")
    )
    assert realised["wallets_all"] == len(active) > 100
    assert realised["hit_rate_all"] == pytest.approx(len(hit) / len(active))
    newcomers = rows(home, "SELECT predicted_category FROM contract_categories WHERE first_seen >= ?", END)
    assert newcomers
    assert (None,) not in newcomers


def test_a_contract_that_leaves_the_window_keeps_its_answer(trained, monkeypatch):
    query = "SELECT address, category, predicted_category, probability, reason FROM contract_categories"
    before = set(rows(trained, query))
    monkeypatch.setenv("ETHGRAPH_GRAPH__WINDOW_DAYS", "1")
    monkeypatch.setenv("ETHGRAPH_SIMULATOR__END", "2025-03-05T01:00:00")
    monkeypatch.setenv("ETHGRAPH_SOURCE__START", "2025-03-05T00:00:00")
    home = Home(trained.root)
    ingest(home)
    publish(home)
    left = set(rows(home, f"{query} ANTI JOIN accounts USING (address) WHERE data_through = ?", END))
    assert len(left) > 10
    assert left <= before


def test_a_worse_candidate_is_recorded_and_not_promoted(trained, verdicts):
    first = promoted(trained)
    verdicts.append(False)
    assert [run.status for run in training.train(trained)] == ["rejected", "skipped"]
    assert promoted(trained) == first
    assert len(artifacts.store(trained).names("models")) == 2


def test_rollback_publishes_with_the_earlier_model(trained, verdicts, cli):
    first, forecasting = promoted(trained), promoted(trained, "forecaster")
    verdicts.append(True)
    training.train(trained)
    assert promoted(trained) != first
    cli(trained, "rollback")
    assert rows(trained, "SELECT DISTINCT model_version FROM contract_categories") == [(first,)]
    listed = json.loads(cli(trained, "models", "--json").stdout)
    assert [run["status"] for run in listed] == ["promoted", "promoted", "rolled back", "skipped"]
    assert promoted(trained, "forecaster") == forecasting
    with pytest.raises(EthgraphError, match="no earlier model"):
        training.rollback(trained)


def test_a_candidate_is_not_promoted_over_a_model_that_it_never_met(trained, verdicts):
    verdicts += [True, True]
    slow = training.prepare(trained)
    training.train(trained)
    winner = promoted(trained)
    job.run(slow)
    assert "not judged against" in training.conclude(trained, slow)[0].reason
    assert promoted(trained) == winner


def test_pruning_keeps_the_model_in_use_the_rollback_target_and_one_snapshot(trained, verdicts):
    verdicts += [True] * 4
    versions = [training.train(trained)[0].model_version for _ in range(4)]
    store = artifacts.store(trained)
    assert set(store.names("models")) == {
        f"models/{name}" for name in (*versions[-3:], promoted(trained, "forecaster"))
    }
    assert len(store.names("snapshots")) == 1
    assert [run.model_version for run in training.rollback(trained)] == [versions[-2]]


def test_a_truncated_model_is_named_and_training_on_other_threads_makes_it_again(trained):
    folder = trained.root / "artifacts" / "models" / promoted(trained)
    largest = max(folder.iterdir(), key=lambda path: path.stat().st_size)
    largest.write_bytes(largest.read_bytes()[:100])
    before = published_tables(trained)
    with pytest.raises(DamagedError, match=f"{largest.name} .* run `ethgraph train`"):
        publish(trained)
    assert published_tables(trained) == before
    assert any("damaged" in problem for problem in status(trained).problems)
    threads = torch.get_num_threads()
    torch.set_num_threads(1 if threads > 1 else 2)
    try:
        run(trained)
    finally:
        torch.set_num_threads(threads)
    assert published_tables(trained) == before


def test_a_job_runs_without_a_home_duckdb_or_airflow(trained, tmp_path):
    uri = training.prepare(trained, parse_time(END) - timedelta(hours=9))
    shutil.move(trained.root / "artifacts", tmp_path / "bucket")
    shutil.rmtree(trained.root)
    uri = uri.replace(str(trained.root / "artifacts"), str(tmp_path / "bucket"))
    code = "import sys; sys.modules.update(duckdb=None, airflow=None)\n"
    code += "from ethgraph.models import job; job.run(sys.argv[1])"
    subprocess.run([sys.executable, "-c", code, uri], check=True)
    store, opened = job.open_job(uri)
    assert job.outcome(store, opened.version("classifier")).metrics
    assert job.outcome(store, opened.version("forecaster")).status == "skipped"


def test_training_is_due_after_its_interval(trained, monkeypatch):
    assert not training.due(trained)
    week_on = training.now() + timedelta(days=7, minutes=-30)
    monkeypatch.setattr(training, "now", lambda: week_on)
    assert training.due(trained)


def test_a_skipped_model_is_trained_when_what_it_lacked_comes_and_not_before(home, tmp_path, monkeypatch):
    def skip(*arguments):
        raise SkippedError("too little")

    def train():
        assert training.wanted(home)
        (*_, last) = training.train(home)
        assert not training.due(home)
        return last.data_through

    monkeypatch.setattr(classifier, "train", skip)
    monkeypatch.setattr(forecaster, "train", skip)
    usual = [call(f"wallet {number}", "shop") for number in range(40)]
    load_days(home, {1: usual})
    assert train() == day(1).end
    load_days(home, {300: usual[:1]})
    assert not training.due(home)  # a thin day
    load_days(home, {0: usual})
    assert train() == day(1).end
    (tmp_path / "labels.csv").write_text(f"address,category\n{address('shop')},games\n")
    labels.import_files(home, [tmp_path / "labels.csv"])
    train()


def test_a_run_with_no_labels_answers_with_the_starter_and_points_to_the_open_lists(home):
    imported(home, [transaction(number, f"wallet {number}", input="0xa9059cbb") for number in range(40)])
    result = run(home)
    assert result.faults == []
    assert "ethgraph labels feeds add public" in result.runs[0].reason
    assert rows(home, "SELECT model_version LIKE 'starter-%' FROM contract_categories") == [(True,)]
    assert rows(home, "SELECT DISTINCT status FROM model_runs") == [("skipped",)]


def test_a_run_builds_one_snapshot(trained, verdicts, monkeypatch):
    built, build_snapshot = [], build.build_snapshot
    monkeypatch.setattr(build, "build_snapshot", lambda *given: built.append(1) or build_snapshot(*given))
    verdicts.append(True)
    run(trained)
    assert rows(trained, "SELECT DISTINCT model_version FROM contract_categories") == [(promoted(trained),)]
    assert len(built) == 1


def test_a_gpu_worker_that_used_its_cpu_shows_in_status_until_one_does_not(trained, verdicts, monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    for queue, shown in (("gpu", 1), ("default", 0)):
        monkeypatch.setenv("ETHGRAPH_TRAIN__QUEUE", queue)
        home = Home(trained.root)
        verdicts.append(False)
        job.run(uri := training.prepare(home))
        training.record_device(home, uri)
        assert sum("queue gpu trained on its CPU: torch" in line for line in status(home).problems) == shown


def test_a_restored_home_publishes_the_same_tables(original, tmp_path):
    backup(original, tmp_path / "backup.tar")
    restored = Home(tmp_path / "restored")
    restore(restored, tmp_path / "backup.tar")
    assert published_tables(restored) == published_tables(original)
    publish(restored)
    assert published_tables(restored) == published_tables(original)
    with pytest.raises(EthgraphError, match="not empty"):
        restore(restored, tmp_path / "backup.tar")


def test_a_backup_that_is_cut_short_restores_nothing(original, tmp_path):
    file = tmp_path / "backup.tar"
    backup(original, file)
    file.write_bytes(file.read_bytes()[: file.stat().st_size // 2])
    with pytest.raises(EthgraphError, match="not a whole backup"):
        restore(Home(tmp_path / "restored"), file)
    assert list((tmp_path / "restored").iterdir()) == []
