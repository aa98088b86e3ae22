"""A training step of the paper's classifier, against PyG: `python -m benchmarks.train [--size paper]`.

Each side runs alone, in a process of its own. The generated graph and PyG's environment are kept under
`.bench/`. docs/kernels.md gives the method.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Any

from benchmarks.graphs import SIZES

ROOT = Path(__file__).resolve().parents[1]
WORK = ROOT / ".bench"
STEPS = {"small": 48, "paper": 16}
# Each is tried on top of the fastest so far, and kept if it is faster. See train_peer.py.
TUNINGS = ("trim", "bipartite", "allocator", "workers", "compile")
# Freed tensors stay in the heap, on huge pages. By default each is mapped anew, page fault by page fault.
ALLOCATOR = {"MALLOC_MMAP_MAX_": "0", "MALLOC_TRIM_THRESHOLD_": str(1 << 40), "THP_MEM_ALLOC_ENABLE": "1"}
LOSS_TOLERANCE, EDGE_TOLERANCE = 0.1, 0.02
Figures = dict[str, Any]


def peer_python(device: str) -> Path:
    """`NeighborLoader` needs pyg-lib, which is on conda-forge and not on PyPI."""
    build = "cpu" if device == "cpu" else "cuda"
    folder = WORK / f"pyg-{build}"
    python, installed = folder / "bin" / "python", folder / "installed"
    if not installed.exists():
        if not shutil.which("micromamba"):
            sys.exit("The peer needs pyg-lib from conda-forge: install micromamba, and run this again.")
        shutil.rmtree(folder, ignore_errors=True)
        packages = ["python=3.11", f"pyg-lib=0.4.0={build}*", f"pytorch=*={build}*", "pip"]
        create = ["micromamba", "create", "--yes", "--quiet", "--prefix", folder, "--channel", "conda-forge"]
        for command in (
            [*create, *packages],
            [python, "-m", "pip", "install", "--quiet", "torch-geometric==2.8.1"],
        ):
            subprocess.run(command, check=True, stdout=sys.stderr)
        installed.touch()
    return python


def run_side(python: Path | str, module: str, arguments: list[Any], threads: int) -> Figures:
    print(f"Running {module} {' '.join(map(str, arguments[1:]))}", file=sys.stderr)
    settings = dict.fromkeys(("OMP_NUM_THREADS", "MKL_NUM_THREADS", "NUMBA_NUM_THREADS"), str(threads))
    settings["TORCHINDUCTOR_CACHE_DIR"] = str(WORK / "inductor")
    # conda-forge's torch.compile looks for headers there.
    settings["CONDA_PREFIX"] = str(Path(python).parents[1])
    # Idle OpenMP threads spin by default, and take the cores from other threads or processes that have work.
    if module == "train_ours" or "workers" in arguments:
        settings["OMP_WAIT_POLICY"] = "PASSIVE"
    if "allocator" in arguments:
        settings |= ALLOCATOR
    command = [python, "-m", f"benchmarks.{module}", *map(str, arguments)]
    done = subprocess.run(
        command, cwd=ROOT, env=os.environ | settings, stdout=subprocess.PIPE, text=True, check=True
    )
    return json.loads(done.stdout.splitlines()[-1])


def measure(size: str, device: str, threads: int) -> Figures:
    python, folder = peer_python(device), WORK / f"train-{size}"
    print(f"Preparing the {size} graph", file=sys.stderr)
    subprocess.run(
        [sys.executable, "-m", "benchmarks.train_data", size, folder], cwd=ROOT, check=True, stdout=sys.stderr
    )
    shared = [folder, device, STEPS[size]]
    # A short first run compiles our kernels, whose compiler would otherwise count as memory.
    run_side(sys.executable, "train_ours", [*shared, "warm-up"], threads)
    ours = run_side(sys.executable, "train_ours", shared, threads)
    tuned = recipe = run_side(python, "train_peer", shared, threads) | {"options": []}
    tried = {}
    for option in TUNINGS:
        options = [*tuned["options"], option]
        figures = run_side(python, "train_peer", [*shared, *options], threads) | {"options": options}
        tried["+".join(options)] = figures["step_seconds"]
        tuned = min(tuned, figures, key=lambda side: side["step_seconds"])
    setting = {
        "size": size,
        **asdict(SIZES[size]),
        "device": device,
        "threads": threads,
        "steps": STEPS[size],
    }
    return (
        compare(ours, recipe, tuned)
        | setting
        | {"ours": ours, "recipe": recipe, "tuned": tuned, "tried": tried}
    )


def compare(ours: Figures, recipe: Figures, tuned: Figures) -> Figures:
    def close(name: str, tolerance: float) -> bool:
        return all(abs(ours[name] / peer[name] - 1) <= tolerance for peer in (recipe, tuned))

    return {
        "speedup_vs_recipe": recipe["step_seconds"] / ours["step_seconds"],
        "speedup_vs_tuned": tuned["step_seconds"] / ours["step_seconds"],
        "memory_ratio": ours["peak_memory_gb"] / recipe["peak_memory_gb"],
        "same_edges": close("edges_per_step", EDGE_TOLERANCE),
        "same_loss": close("loss_untrained", LOSS_TOLERANCE) and close("loss_trained", LOSS_TOLERANCE),
    }


def describe(report: Figures) -> str:
    lines = [f"{'':8}{'s/step':>9}{'GB':>7}{'edges/step':>12}{'first loss':>12}{'last loss':>11}"]
    row = "{step_seconds:9.3f}{peak_memory_gb:7.2f}{edges_per_step:12,.0f}"
    row += "{loss_untrained:12.3f}{loss_trained:11.3f}"
    lines += [f"{side:8}{row.format(**report[side])}" for side in ("ours", "recipe", "tuned")]
    lines.append(
        f"{report['speedup_vs_recipe']:.1f}x the recipe, in {report['memory_ratio']:.2f} of its memory; "
        f"{report['speedup_vs_tuned']:.1f}x tuned PyG ({', '.join(report['tuned']['options'])}). "
        f"Same edges: {report['same_edges']}. Same loss: {report['same_loss']}."
    )
    return "\n".join(lines)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.train", description=__doc__)
    parser.add_argument("--size", choices=SIZES, default="small")
    parser.add_argument("--device", choices=("cpu", "cuda"), default="cpu")
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--json", action="store_true")
    arguments = parser.parse_args()
    if arguments.device == "cuda" and not shutil.which("nvidia-smi"):
        sys.exit("No NVIDIA driver was found: run this with --device cpu.")
    try:
        report = measure(arguments.size, arguments.device, arguments.threads)
    except subprocess.CalledProcessError as error:
        sys.exit(
            f"`{' '.join(map(str, error.cmd))}` ended with status {error.returncode}; see its output above."
        )
    print(json.dumps(report) if arguments.json else describe(report))
    if not (report["same_edges"] and report["same_loss"]):
        sys.exit("The sides did not do the same work, so their times do not compare.")


if __name__ == "__main__":
    main()
