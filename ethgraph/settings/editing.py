"""Changing a user's `ethgraph.toml`, with its comments and layout kept."""

import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import tomlkit

from ethgraph.settings import load, validate


@contextmanager
def editing(path: Path) -> Iterator[tomlkit.TOMLDocument]:
    """The file is replaced whole, and only by valid settings."""
    load(path)
    path = path.resolve()
    document = tomlkit.parse(path.read_bytes().decode("utf-8-sig"))
    yield document
    text = document.as_string()
    validate(tomlkit.parse(text).unwrap(), "the options")
    draft = path.with_name(f".{uuid.uuid4().hex}")
    try:
        draft.touch()
        shutil.copymode(path, draft)  # before it holds what may be a secret
        draft.write_bytes(text.encode())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
