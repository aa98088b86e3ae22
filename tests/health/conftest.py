import shutil

import pytest

from ethgraph.formats import MODEL_FORMAT, write_manifest
from ethgraph.home import Home
from ethgraph.periods import now
from ethgraph.pipeline import labels
from ethgraph.pipeline.publishing import publish
from ethgraph.pipeline.setup import init
from ethgraph.state import registry
from tests.chain import address
from tests.sources.landing.exports import imported, transaction


@pytest.fixture(scope="session")
def filled_once(tmp_path_factory):
    home = init(Home(tmp_path_factory.mktemp("filled") / "home"), status={"data_periods": 100_000})
    imported(home, [transaction(n, f"wallet {n}", slot=n, input="0xa9059cbb") for n in range(100)])
    labels.set_override(home, address("shop"), "games", "analyst")
    publish(home)
    return home


@pytest.fixture
def filled(filled_once, tmp_path):
    """A published home of a hundred imported transactions and an override."""
    return Home(shutil.copytree(filled_once.root, tmp_path / "home", symlinks=True))


@pytest.fixture
def promote(filled):
    """Stores a file of weights as a task's model, and returns that file."""

    def store(task, job="first"):
        folder = filled.root / "artifacts" / "models" / f"{task}-{job}"
        folder.mkdir(parents=True)
        (folder / "weights").write_bytes(bytes(range(256)))
        write_manifest(folder, MODEL_FORMAT, hashed=True)
        rivals = {task: run.model_version for task, run in registry.usable(registry.runs(filled)).items()}
        registry.open_job(filled, folder.name, None)
        run = registry.Run(folder.name, task, folder.name, now(), "promoted", "as the test says", now())
        registry.conclude(filled, folder.name, [run], [], rivals)
        return folder / "weights"

    return store
