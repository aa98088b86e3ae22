import re
from collections import Counter
from functools import partial

import numpy as np
import pytest

from ethgraph.models import classifier
from ethgraph.models.classifier import profiles, scoring
from ethgraph.models.classifier.examples import fold_of
from ethgraph.settings import Settings
from ethgraph.taxonomy import CATEGORIES
from tests.models.classifier.support import (
    SETTINGS,
    altered,
    probabilities,
    scores_of,
    with_columns,
    with_labels,
)


@pytest.fixture
def answers(scores):
    """Those for unlabelled contracts."""
    found = scores[scores["answered"] & scores["reason"].notna()]
    assert len(found) > 20
    return found


def test_every_contract_gets_its_two_likeliest_categories(snapshot, scores):
    assert scores.index.tolist() == list(range(snapshot.contracts))
    for row in scores.itertuples():
        ranked = sorted(zip(row.probabilities, CATEGORIES, strict=True), key=lambda pair: -pair[0])
        assert ranked[:2] == [
            (row.probability, row.predicted_category),
            (row.runner_up_probability, row.runner_up),
        ]
        assert sum(row.probabilities) == pytest.approx(1, abs=1e-5)


def test_a_precompile_is_not_scored(snapshot, model):
    marked = with_columns(snapshot, "nodes", precompile=np.arange(len(snapshot.nodes)) == 3)
    assert set(range(snapshot.contracts)) - set(scores_of(marked, model).index) == {3}


def test_chunks_do_not_change_the_answers(snapshot, model, scores, monkeypatch):
    for module in (profiles, scoring):
        monkeypatch.setattr(module, "chunks", partial(profiles.chunks, size=300))
    assert probabilities(scores_of(snapshot, model)) == pytest.approx(probabilities(scores), abs=1e-4)


def test_reasons_are_for_unlabelled_contracts_and_can_be_left_out(snapshot, model, scores, labels):
    assert scores.index[scores["reason"].isna()].tolist() == [row["node"] for row in labels]
    reasons = scores.dropna()
    assert (reasons["reason"].str.startswith("No answer: ") != reasons["answered"]).all()
    assert classifier.score(snapshot, model, SETTINGS, reasons=False)["reason"].null_count == len(scores)


def test_a_reason_names_functions_that_were_called_and_contracts_with_that_label(snapshot, answers, labels):
    named = {row["selector"]: row["signature"].partition("(")[0] for row in snapshot.signatures.to_pylist()}
    named[-1] = "plain transfer"
    category_of = {row["name"]: row["category"] for row in labels}
    for node, reason, category in answers[["reason", "predicted_category"]].itertuples():
        called = snapshot.selectors.selector[snapshot.selectors.node == node]
        listed = re.findall(r"(?:Calls:|,) ([\w ]+) \((?:under )?\d+%\)", reason)
        assert listed
        assert set(listed) <= {named.get(selector, f"{selector:#010x}") for selector in called.tolist()}
        nearest = re.search(r"Nearest with that label: (.+?) and (.+?)\.", reason).groups()
        assert [category_of[name] for name in nearest] == [category, category]


def test_a_reason_names_a_labelled_contract_from_the_same_deployer(snapshot, model, answers, labels):
    node, category = (
        answers["probability"].idxmax(),
        answers["predicted_category"][answers["probability"].idxmax()],
    )
    sibling = next(row for row in labels if row["category"] == category)
    made = [{"node": n, "at": 0, "deployer": bytes(20)} for n in sorted([node, sibling["node"]])]
    creations = snapshot.creations.from_pylist(made, snapshot.creations.schema)
    reasons = scores_of(altered(snapshot, creations=creations), model)["reason"]
    assert f"Same deployer as {sibling['name']} ({category})." in reasons[node]
    assert reasons.str.contains("Same ").sum() == 1


def test_a_label_corrected_since_training_is_no_longer_cited(snapshot, model, answers, labels):
    cited = Counter(answers["reason"].str.extract("label: (.+?) and")[0]).most_common(1)[0][0]
    corrected = [row | {"category": "high-risk"} if row["name"] == cited else row for row in labels]
    assert not scores_of(with_labels(snapshot, corrected), model)["reason"].str.contains(cited).any()


def test_a_contract_whose_calls_all_failed_gets_no_answer(snapshot, model, answers):
    pairs, node = snapshot.pairs, answers.index[0]
    failing = with_columns(
        snapshot, "pairs", failed=np.where(pairs.recipient == node, pairs.count, pairs.failed)
    )
    assert "no successful call" in scores_of(failing, model)["reason"][node]


def test_plain_transfers_alone_get_no_answer(snapshot, model):
    plain = with_columns(snapshot, "selectors", selector=np.full(len(snapshot.selectors), -1))
    assert not scores_of(altered(plain, code=plain.code.slice(0, 0)), model)["answered"].any()


def test_use_unlike_any_labelled_contracts_gets_no_answer(snapshot, model, answers):
    node, table = answers["probability"].idxmax(), snapshot.selectors
    names = ("log_value", "log_gas", "log_gas_used", "log_gas_price", "log_nonce")
    strange = {
        name: np.where(table.node == node, getattr(table, name) + 15, getattr(table, name)) for name in names
    }
    assert (
        "unlike any contract"
        in scores_of(with_columns(snapshot, "selectors", **strange), model)["reason"][node]
    )


def test_a_higher_precision_needs_no_new_training(snapshot, model, scores):
    strict = scores_of(snapshot, model, Settings(classifier={"precision": 0.99}))
    assert strict["answered"].sum() < scores["answered"].sum()


def test_a_new_contract_of_a_known_dapp_is_scored_as_held_out(snapshot, model, scores, labels):
    """Labelled into each fold in turn, it gets five answers, whose mean is the unlabelled one."""
    node = scores.dropna().index[0]
    by_fold = {fold_of(row["dapp"]): row for row in labels}
    five = [
        scores_of(with_labels(snapshot, [*labels, row | {"node": node}]), model) for row in by_fold.values()
    ]
    five = np.array([each["probabilities"][node] for each in five])
    assert len(np.unique(five, axis=0)) == 5
    assert five.mean(axis=0) == pytest.approx(scores["probabilities"][node], abs=1e-6)


def test_dapps_merged_across_folds_get_no_guess_until_the_next_training(snapshot, model, labels):
    merged = list({fold_of(row["dapp"]): row for row in labels}.values())[:2]
    scores = scores_of(
        with_labels(snapshot, [r | {"dapp": "merged"} if r in merged else r for r in labels]), model
    )
    unscored = scores[scores["predicted_category"].isna()]
    assert set(unscored.index) == {row["node"] for row in merged}
    assert not unscored["answered"].any()


def test_a_model_scores_a_window_of_another_length_with_other_contracts(snapshot, model, scores, tmp_path):
    shorter, node_of = snapshot.before(snapshot.periods[4].start, tmp_path)
    sure = scores[
        scores["answered"] & (node_of[scores.index] >= 0) & (node_of[scores.index] < shorter.contracts)
    ]
    guesses = scores_of(shorter, model).loc[node_of[sure.index], "predicted_category"]
    assert shorter.contracts < snapshot.contracts
    assert (guesses.to_numpy() == sure["predicted_category"].to_numpy()).mean() > 0.8


def test_a_snapshot_with_no_contract_gives_an_empty_table(snapshot, model, tmp_path):
    wallets = with_columns(snapshot, "nodes", wallet_since=np.zeros(len(snapshot.nodes), np.uint32))
    empty = wallets.before(snapshot.periods[1].start, tmp_path)[0]
    assert (empty.contracts, len(classifier.score(empty, model, SETTINGS))) == (0, 0)
