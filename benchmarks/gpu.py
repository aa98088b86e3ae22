"""Everything that needs a GPU, in one run of a few minutes and with no outside data.

It checks the Triton kernels against the reference layer, trains both models on a simulated snapshot on the
device, and times one layer against compiled PyG. With `--device cpu` it does the same without a GPU.
"""

import argparse
import sys
import time

import torch

from benchmarks import gpu_layer
from benchmarks.interfaces import SIZES
from benchmarks.timing import report, work_folder
from ethgraph.home import Home
from ethgraph.nn.device_check import TOLERANCE, largest_error
from ethgraph.nn.layer import HeteroGATv2
from ethgraph.pipeline import labels, training
from ethgraph.pipeline.ingest import ingest
from ethgraph.pipeline.setup import init

WIDTHS = (16, 32, 96)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", choices=("cpu", "cuda"), default="cuda")
    device = parser.parse_args().device
    if device == "cuda" and not torch.cuda.is_available():
        sys.exit("torch sees no GPU: install a CUDA build of it, or run this with --device cpu.")

    torch.manual_seed(0)
    layers = {width: HeteroGATv2((11, 9), 2, width, root=True) for width in WIDTHS}
    errors = {width: largest_error(layer, torch.device(device)) for width, layer in layers.items()}
    if not all(error <= TOLERANCE for error in errors.values()):
        sys.exit(f"The kernels differ from the reference layer; by width: {errors}")

    with work_folder() as folder:
        chain = {"simulator": SIZES["small"] | {"end": "2025-05-29"}, "source": {"start": "2025-05-01"}}
        home = init(Home(folder), "simulator", train={"device": device}, **chain)
        ingest(home)
        labels.sync(home)
        started = time.perf_counter()
        runs = training.train(home)
        seconds = time.perf_counter() - started
    outcomes = {run.task: f"{run.status} (simulated): {run.reason}" for run in runs}
    report(kernel_errors=errors, training_seconds=seconds, models=outcomes, layer=gpu_layer.measure(device))
    if any(run.status != "promoted" for run in runs):
        sys.exit("A model that was trained on the device did not pass the gate.")


if __name__ == "__main__":
    main()
