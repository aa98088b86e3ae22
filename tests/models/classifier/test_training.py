import shutil

import numpy as np
import pytest
from sklearn.metrics import f1_score, log_loss

from ethgraph.errors import EthgraphError
from ethgraph.models import classifier
from ethgraph.models.classifier import training
from ethgraph.models.gate import SkippedError
from ethgraph.settings import Settings
from ethgraph.taxonomy import CATEGORIES
from tests.models.classifier.support import (
    SETTINGS,
    altered,
    figures,
    probabilities,
    scores_of,
    with_columns,
    with_labels,
)


def test_it_passes_the_gate_on_the_simulated_chain(trained):
    verdict = trained[1]
    assert verdict.passed
    assert figures(verdict)["accuracy"] > figures(verdict, "extra_trees")["accuracy"] > 0.5
    assert figures(verdict, "majority")["accuracy"] < 0.2


def test_the_figures_are_those_of_the_published_answers(trained, scores, labels):
    ours, truth = scores.loc[[row["node"] for row in labels]], np.array([row["category"] for row in labels])
    right = ours["predicted_category"] == truth
    expected = {
        "accuracy": right.mean(),
        "macro_f1": f1_score(truth, ours["predicted_category"], average="macro"),
        "log_loss": log_loss([CATEGORIES.index(name) for name in truth], probabilities(ours)),
        "answered_share": ours["answered"].mean(),
        "answered_precision": right[ours["answered"]].mean(),
    }
    assert {name: figures(trained[1])[name] for name in expected} == pytest.approx(expected, rel=1e-4)


def test_a_seed_repeats_its_model_and_ties_with_itself(snapshot, model, tmp_path):
    verdict = classifier.train(snapshot, SETTINGS, tmp_path, model)
    assert {p.name: p.read_bytes() for p in tmp_path.iterdir()} == {
        p.name: p.read_bytes() for p in model.iterdir()
    }
    assert verdict.passed
    assert figures(verdict, "promoted")["log_loss"] == figures(verdict)["log_loss"]


def test_a_candidate_worse_than_the_promoted_model_fails(snapshot, model, tmp_path, monkeypatch):
    monkeypatch.setattr(
        training.baselines, "extra_trees", lambda *given: training.baselines.majority(given[2])
    )
    feeble = Settings(classifier={"trees": 1, "steps": 1}, train={"device": "cpu"})
    verdict = classifier.train(snapshot, feeble, tmp_path, model)
    assert not verdict.passed
    assert "worse than promoted" in verdict.reason


def test_a_damaged_model_cannot_score_and_is_left_out_of_the_gate(snapshot, model, tmp_path):
    damaged = shutil.copytree(model, tmp_path / "damaged")
    weights = bytearray((damaged / "classifier.safetensors").read_bytes())
    weights[len(weights) // 2] ^= 1
    (damaged / "classifier.safetensors").write_bytes(weights)
    with pytest.raises(EthgraphError, match="damaged"):
        scores_of(snapshot, damaged)
    verdict = classifier.train(snapshot, SETTINGS, tmp_path / "new", damaged)
    assert verdict.passed
    assert "the promoted model was left out" in verdict.reason
    assert not figures(verdict, "promoted")


@pytest.mark.parametrize(
    "keep", [lambda rows: [], lambda rows: rows[:12], lambda rows: [r | {"category": "defi"} for r in rows]]
)
def test_too_few_dapps_or_categories_is_a_reason_to_skip(keep, snapshot, labels, tmp_path):
    with pytest.raises(SkippedError, match=r"too few labels.*labels import"):
        classifier.train(with_labels(snapshot, keep(labels)), SETTINGS, tmp_path, None)


def test_without_labels_of_other_it_abstains_on_everything_and_says_why(snapshot, labels, tmp_path):
    snapshot = with_labels(snapshot, [row for row in labels if row["category"] != "other"])
    verdict = classifier.train(snapshot, SETTINGS, tmp_path, None)
    scores = scores_of(snapshot, tmp_path)
    assert "abstains on everything" in verdict.reason
    assert not scores["answered"].any()
    assert scores["reason"].dropna().str.contains("dapps labelled other").all()


def test_it_trains_on_bare_transactions_and_labels_with_no_dapp(snapshot, labels, tmp_path):
    """No gas, call data, signatures, bytecode or creations; and a class with a single example."""
    unknown = np.full(len(snapshot.selectors), np.nan, np.float32)
    gas = dict.fromkeys(
        ["min_gas", "max_gas", "log_gas", "log_gas_used", "log_gas_price", "position"], unknown
    )
    bare = with_columns(snapshot, "selectors", selector=np.full(len(unknown), -2), **gas)
    bare = altered(
        bare, **{name: getattr(bare, name).slice(0, 0) for name in ("signatures", "code", "creations")}
    )
    rows = [row for row in labels if row["category"] in ("other", "defi")]
    rows[0]["category"] = "games"
    bare = with_labels(bare, [row | {"dapp": None, "name": None} for row in rows])
    classifier.train(bare, SETTINGS, tmp_path, None)
    scores = scores_of(bare, tmp_path)
    assert probabilities(scores).sum(axis=1) == pytest.approx(1)
    assert not scores["answered"].any()
