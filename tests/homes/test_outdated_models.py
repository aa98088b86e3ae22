"""The models of 0.1.0, whose inputs no longer exist."""

from pathlib import Path

import pytest

from ethgraph.errors import EthgraphError
from ethgraph.formats import MODEL_FORMAT, write_manifest
from ethgraph.health import damage
from ethgraph.health.status import status
from ethgraph.home import Home
from ethgraph.models import classifier, forecaster
from ethgraph.models.gate import Verdict
from ethgraph.pipeline import training
from ethgraph.pipeline.backup import restore
from ethgraph.state import registry


def test_they_keep_their_record_are_never_run_and_are_replaced_at_once(tmp_path, monkeypatch):
    home = Home(tmp_path / "home")
    restore(home, Path(__file__).with_name("0.1.0.tar.xz"))
    old = registry.runs(home)
    assert [(run.status, run.outdated) for run in old] == [("promoted", True)] * 2
    assert damage.in_full(home) == []
    assert sum("is from an earlier release" in line for line in status(home).problems) == 2
    monkeypatch.setattr(training, "now", lambda: old[-1].trained_at)
    assert training.due(home)

    def train(passes):
        def stand_in(snapshot, settings, folder, promoted):
            assert promoted is None
            write_manifest(folder, MODEL_FORMAT)
            return Verdict(passes, "as the test says", ())

        return stand_in

    monkeypatch.setattr(classifier, "train", train(False))
    monkeypatch.setattr(forecaster, "train", train(True))
    training.train(home)
    assert [run.status for run in registry.runs(home)] == ["retired", "superseded", "rejected", "promoted"]
    assert not training.due(home)
    assert status(home).starter
    with pytest.raises(EthgraphError, match="from an earlier release, and cannot be run"):
        training.rollback(home)
