"""Variants of a snapshot, made in memory."""

import copy
from dataclasses import replace

import numpy as np
import pyarrow as pa

from ethgraph.models import classifier, starter
from ethgraph.models.classifier.model import load
from ethgraph.models.gate import MODEL
from ethgraph.settings import Settings
from ethgraph.taxonomy import USAGES

SETTINGS = Settings(classifier={"trees": 24, "steps": 4}, train={"device": "cpu"})


def altered(snapshot, **parts):
    changed = copy.copy(snapshot)
    vars(changed).update(parts)
    return changed


def with_columns(snapshot, table, **columns):
    return altered(snapshot, **{table: replace(getattr(snapshot, table), **columns)})


def with_labels(snapshot, rows):
    rows = sorted(rows, key=lambda row: row["node"])
    return altered(snapshot, labels=pa.Table.from_pylist(rows, snapshot.labels.schema))


def scores_of(snapshot, model, settings=SETTINGS):
    return classifier.score(snapshot, model, settings).to_pandas().set_index("node")


def probabilities(scores):
    return np.stack(scores["probabilities"])


def figures(verdict, model=MODEL, split="held-out"):
    return {m.metric: m.value for m in verdict.metrics if (m.model, m.split) == (model, split)}


def usages(scores):
    return scores["predicted_usage"].where(scores["usage_answered"])


def relabelled(row, usage):
    return row | {"usage": usage, "category": USAGES[usage]}


def with_starter(monkeypatch, folder, **changes):
    """Puts a changed copy of the starter in its place."""
    replace(load(starter.FOLDER), **changes).save(folder)
    monkeypatch.setattr(starter, "FOLDER", folder)
