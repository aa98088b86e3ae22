"""Digests of what a publish depends on. Each module gives its own fingerprint."""

import hashlib
from importlib import metadata

from ethgraph.home import Home
from ethgraph.labels.fingerprint import fingerprint as labels_fingerprint
from ethgraph.models import starter
from ethgraph.publish import versions
from ethgraph.resources import sql
from ethgraph.sources.landing import catalog
from ethgraph.state import ledger, overrides, registry


def stale(home: Home) -> bool:
    """Whether a publish now would have anything new to say."""
    return versions.inputs(home) != of_tables(home)


def of_tables(home: Home) -> str:
    runs = registry.runs(home)
    return digest(of_scores(home, runs), overrides.current(home), runs)


def of_snapshot(home: Home) -> str:
    return digest(_of_data(home), overrides.current(home))


def of_scores(home: Home, runs: list[registry.Run]) -> str:
    """Overrides are no part of it: they are laid over the scores."""
    models = sorted(run.model_version for run in registry.promoted(runs).values()), starter.version()
    release = metadata.version("ethgraph"), sql("publish/schema"), sql("publish/packed")
    return digest(_of_data(home), models, home.settings.classifier, home.settings.forecast, release)


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()


def _of_data(home: Home) -> str:
    return digest(
        ledger.loads(home), catalog.fingerprint(home), labels_fingerprint(home), home.settings.graph
    )
