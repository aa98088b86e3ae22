from dataclasses import replace

import numpy as np
import pytest
import torch

from ethgraph.errors import EthgraphError
from ethgraph.graph.adjacency import Pairs
from ethgraph.models.paper import categories, experiments
from ethgraph.models.paper.dataset import CLASSES, Dataset
from ethgraph.models.paper.links import LinkSplit
from ethgraph.pipeline.reproduce import reproduce
from ethgraph.state import registry
from tests.chain import call, load_days
from tests.simulated import simulated_home, snapshot_of


@pytest.fixture(scope="module")
def chain(tmp_path_factory):
    return simulated_home(tmp_path_factory.mktemp("paper") / "home", source={"start": "2025-03-01T10:00"})


@pytest.fixture(scope="module")
def dataset(chain, tmp_path_factory):
    return Dataset.of(snapshot_of(chain, tmp_path_factory.mktemp("paper") / "snapshot"))


def test_the_split_is_8_1_1_and_a_small_class_only_trains():
    category = np.repeat([0, 1, 2, -1], [100, 20, 9, 5])
    split = categories.split(category, np.random.default_rng(0))
    counts = [np.bincount(category[part], minlength=3).tolist() for part in vars(split).values()]
    assert counts == [[80, 16, 9], [10, 2, 0], [10, 2, 0]]
    assert sorted(np.concatenate(list(vars(split).values()))) == list(range(129))


def test_every_pair_touches_a_labelled_contract(dataset):
    assert "other" not in CLASSES
    assert (
        np.isin(dataset.pairs.sender, dataset.labelled) | np.isin(dataset.pairs.recipient, dataset.labelled)
    ).all()


def held_out_edges_matter(dataset):
    """Whether the link model's inputs change when the held-out edges' ether, counts and times do."""
    split = LinkSplit(dataset, 0)
    held_out = np.zeros(len(dataset.pair_times), bool)
    held_out[split.rows[~np.isin(split.row_edges, split.training)]] = True
    pairs = dataset.pairs
    pairs = Pairs(pairs.sender, pairs.recipient, pairs.internal, pairs.count + held_out, pairs.eth + held_out)
    changed = replace(
        dataset, pairs=pairs, pair_times=dataset.pair_times - 10**6 * held_out, first_seen=-dataset.first_seen
    )
    ours, theirs = split.view(split.training), LinkSplit(changed, 0).view(split.training)
    inputs = [
        [view.graph.edges.tobytes(), view.contracts.tobytes(), view.wallets.tobytes()]
        for view in (ours, theirs)
    ]
    return inputs[0] != inputs[1]


def test_held_out_edges_reach_neither_the_graph_nor_the_totals(dataset):
    assert not held_out_edges_matter(dataset)
    split = LinkSplit(dataset, 0)
    graph = split.view(split.training).graph
    forward, back = (
        graph.edges_of(kind)
        for kind in (("wallet", "normal", "contract"), ("contract", "rev_normal", "wallet"))
    )
    visible = {*zip(forward.source, forward.target, strict=True), *zip(back.target, back.source, strict=True)}
    assert len(visible) == len(split.training) == int(0.7 * len(split.edges))
    assert not visible & set(zip(split.test.wallet, split.test.contract, strict=True))


@pytest.mark.parametrize("leak", ["edges", "totals"])
def test_that_check_fails_when_the_leak_is_put_in(dataset, monkeypatch, leak):
    graph, features = Dataset.graph, Dataset.node_features
    if leak == "edges":
        monkeypatch.setattr(Dataset, "graph", lambda self, rows: graph(self))
    else:
        monkeypatch.setattr(Dataset, "node_features", lambda self, _, seen: features(self, graph(self), seen))
    assert held_out_edges_matter(dataset)


def negatives_are_sound(dataset, questions):
    false = ~questions.truth
    true_edges = set(zip(dataset.pairs.sender, dataset.pairs.recipient, ~dataset.pairs.internal, strict=True))
    drawn = {
        (wallet, contract, True)
        for wallet, contract in zip(questions.wallet[false], questions.contract[false], strict=True)
    }
    return not drawn & true_edges and questions.wallet.min() >= dataset.contracts > questions.contract.max()


def test_a_negative_is_a_wallet_and_a_contract_that_it_never_called(dataset):
    split = LinkSplit(dataset, 0)
    assert split.test.truth.mean() == 0.5
    assert all(negatives_are_sound(dataset, part) for part in (split.test, split.questions(split.supervised)))


def test_that_check_fails_when_only_training_edges_are_avoided(dataset):
    split = LinkSplit(dataset, 0)
    everything, split.edges = split.edges, split.training
    assert not negatives_are_sound(dataset, split.questions(np.tile(everything, 5)))


def test_rare_categories_are_sampled_first(dataset):
    split = LinkSplit(dataset, 0)
    category = dataset.category[split.rare_first() % dataset.contracts]
    size = np.bincount(category)[category]
    assert size[: len(size) // 4].mean() < size[-len(size) // 4 :].mean() / 1.2


def test_the_classifier_never_sees_a_test_label(dataset):
    experiment = categories.Experiment(dataset, 0, torch.device("cpu"))
    test, preset = experiment.split.test, categories.Preset(fanout=5, epochs=3)
    guesses = experiment.train(preset)[test]
    experiment.category[test] = (experiment.category[test] + 1) % len(CLASSES)
    assert (experiment.train(preset)[test] == guesses).all()


def test_the_report_has_each_table_and_says_what_it_lacks(chain, monkeypatch):
    monkeypatch.setattr(experiments, "QUICK", ((5,), 2, 10))
    _, file = reproduce(chain, None, None, quick=True)
    text = file.read_text()
    names = ["Table 3", "Figure 3", "Table 4", "Table 6", "Table 7", "majority", "popularity"]
    for expected in (*names, "no balances", "simulated", "do not compare directly"):
        assert expected in text
    assert (file.parent / "figure-3.svg").read_text().count(", after</text>") == 8
    assert registry.runs(chain) == []


def test_a_home_without_labels_is_told_what_it_needs(home):
    load_days(home, {0: [call("amy", "dex")]})
    with pytest.raises(EthgraphError, match="load more periods or labels"):
        reproduce(home, None, None, quick=True)
