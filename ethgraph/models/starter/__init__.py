"""The classifier that comes with the package, so that a home answers before it has a label.

`python -m scripts.starter` makes its files.
"""

import zlib
from pathlib import Path

from ethgraph.formats import MANIFEST

FOLDER = Path(__file__).with_name("model")


def version() -> str:
    return f"starter-{zlib.crc32((FOLDER / MANIFEST).read_bytes()):08x}"
