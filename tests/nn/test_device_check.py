import pytest
import torch

from ethgraph.errors import EthgraphError
from ethgraph.nn import attention_cpu, device_check, layer

CPU = torch.device("cpu")
check = layer.check_once.__wrapped__


def test_sound_kernels_pass_and_leave_the_random_state_alone():
    before = torch.get_rng_state()
    with torch.inference_mode():
        check(CPU, 16, 2)

    assert torch.equal(torch.get_rng_state(), before)


@pytest.mark.parametrize("factor", [1.1, float("nan")])
def test_one_wrong_gradient_stops_the_work(monkeypatch, factor):
    sound = attention_cpu.backward
    monkeypatch.setattr(
        attention_cpu, "backward", lambda *given: (*sound(*given)[:4], sound(*given)[4] * factor)
    )

    with pytest.raises(EthgraphError, match="differ from the reference layer"):
        check(CPU, 16, 2)


def test_a_gpu_without_triton_is_told_what_to_install(monkeypatch):
    monkeypatch.setattr(device_check, "find_spec", lambda name: None)

    with pytest.raises(EthgraphError, match="pip install triton"):
        check(torch.device("cuda"), 16, 2)
