"""Long lists: contracts, dapps and audiences."""

from dataclasses import dataclass
from typing import Literal

from ethgraph.database import Connection
from ethgraph.page.queries import Page, Row, page_of, rows

Measure = Literal["calls", "users"]
PAGE_SIZE = 50
PREVIEW = 10


@dataclass(frozen=True)
class Filter:
    """None keeps every contract, and an empty usage or category those that have none."""

    usage: str | None = None
    category: str | None = None
    dapp: str | None = None
    words: list[str] | None = None
    prefix: str | None = None
    """Of the address."""


@dataclass(frozen=True)
class Audience:
    dapp: str
    wallets: Page
    quality: Row


def contracts(db: Connection, chosen: Filter, measure: Measure, size: int, number: int = 1) -> Page:
    return page_of(db, "contracts", size, number, measure=measure, **vars(chosen))


def dapps(db: Connection, size: int, number: int = 1, words: list[str] | None = None) -> Page:
    return page_of(db, "dapps", size, number, words=words)


def audience(db: Connection, dapp: str, size: int, number: int = 1) -> Audience | None:
    wallets = page_of(db, "audience", size, number, dapp=dapp)
    if not wallets.rows:
        return None
    (quality,) = rows(db, "audience_quality", version=wallets.rows[0]["model_version"])
    return Audience(dapp, wallets, quality)
