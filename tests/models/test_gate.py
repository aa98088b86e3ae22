import numpy as np

from ethgraph.models.gate import judge

ROWS = np.arange(400)


def right_on(start, stop):
    return ((start <= ROWS) & (stop > ROWS)).astype(float)


def test_a_tie_with_the_trivial_baseline_is_rejected():
    passed, reason = judge("accuracy", right_on(0, 200), {"majority": right_on(200, 400)}, {}, ROWS)
    assert (passed, reason) == (False, "accuracy 0.500 does not beat majority (0.500)")


def test_a_loss_within_noise_passes():
    assert judge("accuracy", right_on(0, 300), {}, {"the promoted model": right_on(40, 344)}, ROWS)[0]


def test_a_loss_beyond_noise_is_rejected_and_names_the_rival():
    passed, reason = judge("accuracy", right_on(0, 300), {}, {"the promoted model": right_on(0, 330)}, ROWS)
    assert not passed
    assert "the promoted model (0.825)" in reason


def test_a_loss_on_one_dapp_is_noise_however_many_contracts_it_has():
    dapps = np.where(ROWS >= 300, 300, ROWS)
    assert judge("accuracy", right_on(0, 300), {}, {"the promoted model": right_on(0, 330)}, dapps)[0]


def test_a_steady_loss_is_rejected_only_past_the_margin():
    rival = {"extra_trees": np.full(len(ROWS), -0.001)}
    assert judge("log-likelihood", np.full(len(ROWS), -0.005), {}, rival, ROWS, margin=0.01)[0]
    assert not judge("log-likelihood", np.full(len(ROWS), -0.02), {}, rival, ROWS, margin=0.01)[0]
