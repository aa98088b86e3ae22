"""Everything that is published about an address."""

from collections.abc import Sequence
from typing import Any

from ethgraph.addresses import parse_address
from ethgraph.database import Connection
from ethgraph.errors import EthgraphError
from ethgraph.home import Home
from ethgraph.publish.reader import open_published
from ethgraph.resources import sql
from ethgraph.state import overrides

Row = dict[str, Any]

_OF_CONTRACTS = (
    "probabilities",
    "usage_probabilities",
    "history",
    "activity",
    "functions",
    "events",
    "tokens",
    "counterparties",
    "similar",
    "family",
)
_OF_WALLETS = ("calls", "forecasts")


class UnknownAddressError(EthgraphError):
    def __init__(self, address: str) -> None:
        super().__init__(
            f"{address} is not in the published data; load a period in which it is active, then publish"
        )


def lookup(home: Home, text: str) -> Row:
    """What `describe` gives, and `override`, which is there as soon as it is set."""
    address = parse_address(text)
    (found,) = lookup_many(home, [address])
    if found is None:
        raise UnknownAddressError(address)
    return found


def lookup_many(home: Home, addresses: Sequence[str]) -> list[Row | None]:
    with open_published(home) as db:
        found = _describe(db, addresses)
    standing = {address: vars(override) for address, override in overrides.current(home).items()}
    return [found[each] | {"override": standing.get(each)} if each in found else None for each in addresses]


def describe(db: Connection, address: str) -> Row | None:
    """The address's row of `accounts`, and for a contract that of `contract_categories`, as one mapping.

    It also has a list of rows under each name of `_OF_CONTRACTS` or `_OF_WALLETS`.
    """
    return _describe(db, [address]).get(address)


def families(db: Connection, addresses: Sequence[str]) -> dict[str, list[Row]]:
    """What each contract shares with others, the closest tie first, and how many contracts share it."""
    return _rows(db, "family", addresses)


def similar(home: Home, text: str) -> list[Row]:
    address = parse_address(text)
    with open_published(home) as db:
        if alike := _rows(db, "similar", [address])[address]:
            return alike
        found = describe(db, address)
    if found is None:
        raise UnknownAddressError(address)
    if found["account_type"] != "ca":
        raise EthgraphError(f"{address} is a wallet, and only contracts are compared")
    raise EthgraphError(f"{address} has no similar contracts; only the busiest of the window are compared")


def _describe(db: Connection, addresses: Sequence[str]) -> dict[str, Row]:
    found = {
        address: {"address": address} | rows[0]
        for address, rows in _rows(db, "account", addresses).items()
        if rows
    }
    contracts = {address: rows[0] for address, rows in _rows(db, "contract", addresses).items() if rows}
    wallets = [address for address in found if address not in contracts]
    for address, row in contracts.items():
        found[address] = {"address": address, "account_type": "ca"} | found.get(address, {}) | row
    for names, owners in ((_OF_CONTRACTS, list(contracts)), (_OF_WALLETS, wallets)):
        for name in names:
            for address, rows in _rows(db, name, owners).items():
                found[address][name] = rows
    return found


def _rows(db: Connection, name: str, addresses: Sequence[str]) -> dict[str, list[Row]]:
    """The rows of `sql/lookup/NAME.sql` for each address, which is their first column."""
    found: dict[str, list[Row]] = {address: [] for address in addresses}
    if found:
        # They are checked, and binding them would make DuckDB import pandas: half a second.
        listed = ", ".join(f"'{parse_address(address)}'" for address in found)
        cursor = db.execute(sql(f"lookup/{name}").replace("$addresses", listed))
        names = [column[0] for column in cursor.description[1:]]
        for address, *values in cursor.fetchall():
            found[address].append(dict(zip(names, values, strict=True)))
    return found
