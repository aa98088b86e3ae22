"""Each check runs on the product, where it must hold, and with a leak put in, where it must not."""

from dataclasses import replace
from hashlib import sha256

import numpy as np
import pytest

from ethgraph.graph.features import YeoJohnson
from ethgraph.models import classifier
from ethgraph.models.classifier import abstention, answers, evidence, examples, fitting, scoring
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

EVERYTHING = np.ones(5, bool)


def wrap(monkeypatch, owner, name, leaky):
    """`leaky` gets the real function first."""
    real = getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *arguments: leaky(real, *arguments))


def no_leak(monkeypatch):
    pass


def members_train_on_every_fold(monkeypatch):
    def leaky(real, evidence, rows, examples, visible, effort):
        return replace(real(evidence, rows, examples, EVERYTHING, effort), visible=visible)

    wrap(monkeypatch, fitting, "fit_ensemble", leaky)


def blend_is_fitted_on_the_other_folds_own_models(monkeypatch):
    """Those models trained on the fold that is reported."""

    def leaky(real, opinions, examples):
        outer = opinions[examples.folds, np.arange(len(examples))]
        return real(np.stack([outer] * 5), examples)

    wrap(monkeypatch, fitting, "calibrate", leaky)


def neighbours_vote_from_every_fold(monkeypatch):
    wrap(monkeypatch, evidence.Rows, "features", lambda real, rows, visible: real(rows, EVERYTHING))


def thresholds_are_fitted_on_every_fold(monkeypatch):
    monkeypatch.setattr(abstention, "VISIBLE", np.ones_like(examples.VISIBLE))


def folds_split_dapps(monkeypatch):
    def by_contract(real, snapshot):
        found = real(snapshot)
        dapps = found.nodes.astype(str).astype(object)
        return replace(found, dapps=dapps, folds=found.nodes % 5)

    for module in (classifier.training, scoring):
        wrap(monkeypatch, module, "examples_of", by_contract)


def fold(dapp):
    return int(sha256(dapp.encode()).hexdigest(), 16) % 5


@pytest.mark.parametrize(
    "leak",
    [
        no_leak,
        members_train_on_every_fold,
        blend_is_fitted_on_the_other_folds_own_models,
        neighbours_vote_from_every_fold,
        thresholds_are_fitted_on_every_fold,
    ],
)
def test_a_folds_answers_do_not_depend_on_its_labels(leak, snapshot, model, labels, tmp_path, monkeypatch):
    leak(monkeypatch)
    held = [row["node"] for row in labels if fold(row["dapp"]) == 0]
    falsified = with_labels(
        snapshot, [r | {"category": "social"} if r["node"] in held else r for r in labels]
    )
    classifier.train(falsified, SETTINGS, tmp_path / "false", None)
    if leak not in (no_leak, thresholds_are_fitted_on_every_fold):
        classifier.train(snapshot, SETTINGS, model := tmp_path / "true", None)
    true, false = scores_of(snapshot, model).loc[held], scores_of(falsified, tmp_path / "false").loc[held]
    assert true["answered"].any()
    same = np.array_equal(probabilities(true), probabilities(false)) and true["answered"].equals(
        false["answered"]
    )
    assert same == (leak is no_leak)


@pytest.mark.parametrize("leak", [no_leak, members_train_on_every_fold, folds_split_dapps])
def test_shuffled_labels_score_at_chance(leak, snapshot, labels, tmp_path, monkeypatch):
    leak(monkeypatch)
    dapps = np.random.default_rng(0).permutation(sorted({row["dapp"] for row in labels}))
    category = {dapp: CATEGORIES[i % 9] for i, dapp in enumerate(dapps)}
    shuffled = with_labels(snapshot, [row | {"category": category[row["dapp"]]} for row in labels])
    ours = figures(classifier.train(shuffled, SETTINGS, tmp_path, None))
    # Chance is 1/9, with a standard error of 0.025 over 200 dapps.
    assert (ours["accuracy"] < 0.2 and ours["answered_share"] == 0) == (leak is no_leak)


def trait_of(column):
    def leak(monkeypatch):
        def leaky(real, snapshot):
            profiles = real(snapshot)
            profiles.traits[:, 0] = column(snapshot)[: snapshot.contracts]
            return profiles

        for module in (classifier.training, scoring):
            wrap(monkeypatch, module, "profiles_of", leaky)

    return leak


def name_lengths(snapshot):
    lengths = np.zeros(snapshot.contracts)
    lengths[snapshot.labels["node"]] = [len(name) / 100 for name in snapshot.labels["name"].to_pylist()]
    return lengths


FORBIDDEN = {
    "nothing": no_leak,
    "balance": trait_of(lambda snapshot: snapshot.nodes.balance),
    "digits": trait_of(lambda snapshot: snapshot.nodes.address.view(np.uint8)[19::20] / 255),
    "name": trait_of(name_lengths),
}


@pytest.mark.parametrize("leak", FORBIDDEN)
def test_balances_digits_and_names_are_no_features(leak, snapshot, model, labels, tmp_path, monkeypatch):
    addresses = snapshot.nodes.address.copy()
    addresses.view(np.uint8).reshape(-1, 20)[:, 10:] = 0  # This keeps their order.
    other = with_columns(
        snapshot, "nodes", address=addresses, balance=np.arange(len(addresses), dtype=np.float32)
    )
    other = with_labels(other, [row | {"name": "x"} for row in labels])
    FORBIDDEN[leak](monkeypatch)
    classifier.train(other, SETTINGS, tmp_path / "other", None)
    if leak != "nothing":
        classifier.train(snapshot, SETTINGS, model := tmp_path / "true", None)
    ours, theirs = scores_of(snapshot, model), scores_of(other, tmp_path / "other")
    assert np.array_equal(probabilities(ours), probabilities(theirs)) == (leak == "nothing")


def transform_is_refitted(monkeypatch):
    def leaky(real, self, profiles, scheme, examples):
        real(self, profiles, replace(scheme, traits=YeoJohnson.fit(profiles.traits)), examples)

    wrap(monkeypatch, evidence.Evidence, "__init__", leaky)


@pytest.mark.parametrize("leak", [no_leak, transform_is_refitted])
def test_scoring_uses_the_transform_saved_at_training(leak, snapshot, model, monkeypatch):
    """One that is fitted again would hide that every caller has grown older."""
    leak(monkeypatch)
    older = with_columns(snapshot, "selectors", log_nonce=snapshot.selectors.log_nonce + 4)
    change = np.abs(probabilities(scores_of(older, model)) - probabilities(scores_of(snapshot, model)))
    assert (change.mean() > 1e-3) == (leak is no_leak)


@pytest.mark.parametrize("leaks", [False, True])
def test_changing_the_future_changes_no_answer(leaks, snapshot, model, tmp_path):
    """The leak is to take account totals from the whole window."""
    future = np.arange(len(snapshot.pairs)) >= snapshot.pair_offsets[6]
    busier = with_columns(snapshot, "pairs", count=snapshot.pairs.count + 100 * future.astype(np.uint32))
    results = []
    for name, whole in {"true": snapshot, "busier": busier}.items():
        past, node_of = whole.before(snapshot.periods[6].start, tmp_path / name)
        if leaks:
            totals, kept = past.graph.totals.copy(), node_of >= 0
            totals[node_of[kept], 3] = np.bincount(whole.pairs.recipient, whole.pairs.count, len(kept))[kept]
            past = altered(past, graph=replace(past.graph, totals=totals))
        results.append(probabilities(scores_of(past, model)))
    assert np.array_equal(*results) != leaks


def scorer_follows_todays_name_alone(monkeypatch):
    def leaky(real, taught, labelled, contracts):
        scorers = real(taught, labelled, contracts)
        scorers[labelled.nodes] = labelled.folds
        return scorers

    wrap(monkeypatch, answers, "scorers_of", leaky)


@pytest.mark.parametrize("leak", [no_leak, scorer_follows_todays_name_alone])
def test_a_dapp_renamed_after_training_keeps_the_model_that_never_saw_it(
    leak, snapshot, model, scores, labels, monkeypatch
):
    leak(monkeypatch)
    renamed = with_labels(snapshot, [row | {"dapp": f"{row['dapp']} labs"} for row in labels])
    assert np.array_equal(probabilities(scores_of(renamed, model)), probabilities(scores)) == (
        leak is no_leak
    )
