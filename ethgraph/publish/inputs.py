"""Digests of what a publish depends on. Each module gives its own fingerprint."""

import hashlib

from ethgraph.home import Home
from ethgraph.labels.fingerprint import fingerprint as labels_fingerprint
from ethgraph.publish import versions
from ethgraph.sources.landing import catalog
from ethgraph.state import ledger, overrides, registry


def stale(home: Home) -> bool:
    """Whether a publish now would have anything new to say."""
    return versions.inputs(home) != of_tables(home)


def of_snapshot(home: Home) -> str:
    data = ledger.loads(home), catalog.fingerprint(home), labels_fingerprint(home), home.settings.graph
    return _digest(data, overrides.current(home))


def of_tables(home: Home) -> str:
    return _digest(of_snapshot(home), registry.runs(home), home.settings.classifier, home.settings.forecast)


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()
