"""The classifier that comes with the package, so that a home answers before it has a label.

`python -m scripts.starter` makes its files.
"""

import hashlib
import zlib
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from ethgraph.formats import MANIFEST

FOLDER = Path(__file__).with_name("model")


def version() -> str:
    return f"starter-{zlib.crc32((FOLDER / MANIFEST).read_bytes()):08x}"


def hashes(names: Iterable[str]) -> np.ndarray:
    """Of addresses or dapps' names. They tell the gate which dapps the starter has seen, and nothing else."""
    digests = b"".join(hashlib.sha256(name.lower().encode()).digest()[:8] for name in names)
    return np.frombuffer(digests, "<i8")
