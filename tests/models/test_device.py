import pytest
import torch

from ethgraph.errors import EthgraphError
from ethgraph.models.device import training_device
from ethgraph.settings.train import TrainSettings


@pytest.mark.parametrize(
    ("setting", "gpu", "expected"),
    [("auto", True, "cuda"), ("auto", False, "cpu"), ("cpu", True, "cpu"), ("cuda", True, "cuda")],
)
def test_a_gpu_is_used_where_there_is_one_unless_refused(setting, gpu, expected, monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: gpu)
    assert training_device(TrainSettings(device=setting)).type == expected


def test_asking_for_a_gpu_that_cannot_be_used_is_refused_with_the_cause(monkeypatch):
    def init():
        raise RuntimeError("The NVIDIA driver on your system is too old (found version 12040). Please update")

    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(torch.cuda, "init", init)
    with pytest.raises(EthgraphError, match=r"finds no GPU \(The NVIDIA driver .* too old .*12040\)\); "):
        training_device(TrainSettings(device="cuda"))
