"""Which SQL an analyst's query may hold: anything that reads, and nothing that writes a file."""

import re

import duckdb

from ethgraph.errors import EthgraphError

# DuckDB cannot forbid writing files without forbidding reading them. With its settings locked and every
# database read-only, these are the statements left that write. COPY can also stand in a WITH clause.
_COPY = r"\bcopy\b.*\bto\b"
_WRITERS = rf"{_COPY}|\b(attach|export|import|import_database|install|extensions?|secret)\b"
_QUERY = r"[\s(]*(select|from|with|pivot|unpivot|describe|summarize|show)\b"
_READING_OPTIONS = r"\(([\s,]|read_only(\s+true)?|type\s+\w+)*\)"

LOCK = """
SET allow_persistent_secrets = false;
SET allowed_configs = ['TimeZone', 'threads'];
SET lock_configuration = true;
"""


def reading_only(statement: duckdb.Statement) -> str:
    """The statement's text, with an attachment made read-only. Refuses one that could write a file."""
    text, words = statement.query, _words(statement.query)
    if re.match(r"\s*attach\b", words):
        if "(" not in words:
            return text[: len(words.rstrip().rstrip(";"))] + "\n(READ_ONLY)"
        if re.search(rf"^[^(]*(?=.*read_only){_READING_OPTIONS}[\s;]*$", words, re.S):
            return text
    elif not re.search(_COPY if re.match(_QUERY, words) else _WRITERS, words, re.S):
        return text
    raise EthgraphError(
        "a query is read-only, and this one could write a file; save with --output, or attach (READ_ONLY)"
    )


def _words(text: str) -> str:
    """The text in lower case, with comments blanked, and strings and quoted names as runs of `?`."""
    tokens = duckdb.tokenize(text)
    starts = [start for start, _ in tokens]
    pieces = [text[: starts[0]]]
    for (start, kind), end in zip(tokens, [*starts[1:], len(text)], strict=True):
        piece = text[start:end]
        if kind == duckdb.token_type.comment:
            piece = " " * len(piece)
        elif kind == duckdb.token_type.string_const or piece.startswith('"'):
            piece = "?" * len(piece)
        pieces.append(piece.encode("ascii", "replace").decode().lower())
    return "".join(pieces)
