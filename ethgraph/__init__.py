"""What each contract does and what each wallet calls next, kept current in DuckDB tables."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ethgraph.api import PublishedHome, open

__all__ = ["PublishedHome", "open"]

# torch's idle threads would spin, and take the cores from the kernels' own threads and from other tasks.
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")


def __getattr__(name: str) -> Any:
    """The API loads on first use, since a training worker has no DuckDB."""
    if name not in __all__:
        raise AttributeError(f"module 'ethgraph' has no attribute {name!r}")
    return getattr(import_module("ethgraph.api"), name)
