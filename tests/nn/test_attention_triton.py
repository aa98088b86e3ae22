"""Without a GPU, the kernels run in Triton's interpreter and are compiled for an H100."""

import json
import os
import subprocess
import sys
from importlib.util import find_spec

import pytest
import torch

from ethgraph.nn.device_check import largest_error
from ethgraph.nn.layer import HeteroGATv2

pytestmark = pytest.mark.skipif(find_spec("triton") is None, reason="triton is not installed")

# The interpreter is chosen when triton is imported, so it needs a process of its own.
INTERPRETED = """
import json, sys, torch
from ethgraph.nn import attention, layer, layout, projection
from ethgraph.nn.device_check import largest_error

attention.BACKENDS["cpu"] = attention.BACKENDS["cuda"]
layer.project = projection.project_plainly
for sizes in (layout.PIECE_EDGES, layout.TILE_SEGMENTS):
    sizes["cpu"] = sizes["cuda"]
torch.manual_seed(0)
layers = [layer.HeteroGATv2((11, 9), features, width, root=True) for width, features in ((32, 2), (20, 3))]
errors = [largest_error(each, torch.device("cpu")) for each in layers]
print(json.dumps({"errors": errors, "ran": [name for name in sys.modules if "attention_" in name]}))
"""


def test_interpreted_outputs_and_gradients_agree_with_the_reference():
    done = subprocess.run(
        [sys.executable, "-c", INTERPRETED],
        env=os.environ | {"TRITON_INTERPRET": "1"},
        capture_output=True,
        text=True,
    )

    assert done.returncode == 0, done.stderr
    report = json.loads(done.stdout)
    assert "ethgraph.nn.attention_triton" in report["ran"]
    assert "ethgraph.nn.attention_cpu" not in report["ran"]
    assert all(error < 1e-5 for error in report["errors"])


@pytest.mark.parametrize("name", ["forward_kernel", "backward_kernel"])
@pytest.mark.parametrize(("features", "width"), [(2, 32), (3, 96)])
def test_the_kernels_compile_for_an_h100(name, features, width, tmp_path, monkeypatch):
    monkeypatch.setenv("TRITON_CACHE_DIR", str(tmp_path))
    import triton
    from triton.backends.compiler import GPUTarget

    from ethgraph.nn import attention_triton

    kernel, sizes = getattr(attention_triton, name), attention_triton.sizes(16, features, width)
    kinds = dict.fromkeys(["outputs", "target_rows", "source_rows", "tiles"], "*i32") | {
        "offsets": "*i64",
        "types": "*u8",
    }
    signature = {
        each: "constexpr" if each in sizes else kinds.get(each, "*fp32") for each in kernel.arg_names
    }

    compiled = triton.compile(
        triton.compiler.ASTSource(kernel, signature, sizes), target=GPUTarget("cuda", 90, 32)
    )
    assert ".target sm_90" in compiled.asm["ptx"]
    assert compiled.asm["cubin"].startswith(b"\x7fELF")


@pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU")
@pytest.mark.parametrize(("features", "width"), [(2, 32), (3, 96)])
def test_outputs_and_gradients_on_a_gpu_agree_with_the_reference(features, width):
    assert largest_error(HeteroGATv2((11, 9), features, width, root=True), torch.device("cuda")) < 1e-4
