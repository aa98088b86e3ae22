import sys

import pytest

from benchmarks import train
from benchmarks.train import compare

OURS = {
    "step_seconds": 0.1,
    "peak_memory_gb": 2,
    "edges_per_step": 1000,
    "loss_untrained": 2,
    "loss_trained": 1,
}


def test_the_ratios_are_the_peers_time_over_ours_and_our_memory_over_the_recipes():
    report = compare(OURS, OURS | {"step_seconds": 3, "peak_memory_gb": 8}, OURS | {"step_seconds": 0.5})

    assert report == pytest.approx(
        {
            "speedup_vs_recipe": 30,
            "speedup_vs_tuned": 5,
            "memory_ratio": 0.25,
            "same_edges": True,
            "same_loss": True,
        }
    )


def test_a_peer_that_does_other_work_is_flagged():
    report = compare(OURS, OURS | {"edges_per_step": 1100}, OURS | {"loss_trained": 0.7})

    assert (report["same_edges"], report["same_loss"]) == (False, False)


def test_the_benchmark_fails_when_the_sides_did_other_work(monkeypatch):
    monkeypatch.setattr(sys, "argv", ["train", "--json"])
    monkeypatch.setattr(train, "measure", lambda *_: compare(OURS, OURS, OURS | {"loss_trained": 0.7}))

    with pytest.raises(SystemExit, match="not do the same work"):
        train.main()
