"""Whether a run of the training DAG that nobody started by hand has work to do."""

from typing import TYPE_CHECKING

from ethgraph.home import Home
from ethgraph.pipeline import training
from ethgraph.state import attempts

if TYPE_CHECKING:
    from airflow.sdk.types import DagRunProtocol as DagRun


def why_not_train(home: Home, run: "DagRun") -> str | None:
    if run.run_type == "scheduled":
        return None if training.due(home) else "The last training is under train.every_days old"
    # Or else a missing worker would fail, and notify, after every load.
    if (last := attempts.latest(home, "train").get("")) and last.outcome == "failed":
        return "The last training failed, and the daily run tries again"
    return None if training.wanted(home) else "No missing model has new data or labels to learn from"
