"""Tags and categories as people spell them."""

import difflib
import re
import unicodedata
from functools import lru_cache

from ethgraph.errors import EthgraphError
from ethgraph.taxonomy import CATEGORIES

LAYOUTS = OWN, ETHERSCAN, GRAPHSENSE, OLI = ("own", "etherscan", "graphsense", "oli")
"""The vocabularies: `exchange` is a centralised one to Etherscan, and in your own file a typo."""


@lru_cache(4096)
def as_tag(text: str) -> str:
    """`High Risk`, `high_risk` and `high-risk` are one tag."""
    return re.sub(r"[\W_]+", "-", unicodedata.normalize("NFKC", text).casefold()).strip("-") or text.strip()


def parse_category(text: str) -> str:
    if as_tag(text) not in CATEGORIES:
        raise EthgraphError(unknown_category(text))
    return as_tag(text)


def unknown_category(text: str) -> str:
    nearest = "".join(f" ({name}?)" for name in difflib.get_close_matches(as_tag(text), CATEGORIES, n=1))
    return f"{text!r} is not a category{nearest}; use one of {', '.join(CATEGORIES)}"
