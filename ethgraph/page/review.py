"""What a reviewer decides on: the queue, a contract's clones and siblings, and the overrides so far."""

from dataclasses import dataclass

from ethgraph.database import Connection
from ethgraph.page.queries import Page, Row, page_of, rows
from ethgraph.publish.lookup import families
from ethgraph.state.overrides import Override

QUEUE_PAGE = 25
FAMILY_PAGE = 100
OVERRIDES_PAGE = 100


@dataclass(frozen=True)
class Queue:
    about: Row
    contracts: Page
    families: dict[str, list[Row]]
    waiting: list[Row]
    """The contracts whose override is not published yet."""


@dataclass(frozen=True)
class Family:
    address: str
    relations: list[Row]
    chosen: Row
    members: Page
    """The contract itself comes first."""


@dataclass(frozen=True)
class Overrides:
    listed: Page
    absent: int


def queue(db: Connection, standing: dict[str, Override], number: int) -> Queue:
    contracts = page_of(db, "review", QUEUE_PAGE, number)
    related = families(db, [row["address"] for row in contracts.rows])
    waiting = [row for row in _states(db, standing) if row["state"] == "waiting"]
    return Queue(rows(db, "about")[0], contracts, related, waiting)


def family(db: Connection, address: str, relation: str | None, number: int) -> Family | None:
    """With no relation, the closest that the contract has."""
    relations = families(db, [address])[address]
    if not relations:
        return None
    chosen = next((row for row in relations if row["relation"] == relation), relations[0])
    members = page_of(db, "family", FAMILY_PAGE, number, address=address, **chosen)
    return Family(address, relations, chosen, members)


def overrides(
    db: Connection | None, standing: dict[str, Override], number: int, *, absent: bool
) -> Overrides:
    """Newest first. With `absent`, only those whose address is not in the data."""
    found = sorted(_states(db, standing), key=lambda row: row["override"].at, reverse=True)
    missing = [row for row in found if row["state"] == "absent"]
    shown = missing if absent else found
    number = number if (number - 1) * OVERRIDES_PAGE < len(shown) else 1
    part = shown[(number - 1) * OVERRIDES_PAGE :][:OVERRIDES_PAGE]
    return Overrides(Page(part, len(shown), number, OVERRIDES_PAGE), len(missing))


def _is_published(override: Override, contract: Row) -> bool:
    usage = contract["usage"] if contract["usage_origin"] == "override" else None
    return (contract["origin"], contract["category"], usage) == (
        "override",
        override.category,
        override.usage,
    )


def _states(db: Connection | None, standing: dict[str, Override]) -> list[Row]:
    known = {row["address"]: row for row in rows(db, "overridden", addresses=list(standing))} if db else {}

    def state(override: Override, row: Row | None) -> str:
        if row is None:
            return "absent" if db else "waiting"
        if row["origin"] is None:
            return "wallet"
        return "published" if _is_published(override, row) else "waiting"

    return [
        known.get(address, {"address": address})
        | {"override": each, "state": state(each, known.get(address))}
        for address, each in standing.items()
    ]
