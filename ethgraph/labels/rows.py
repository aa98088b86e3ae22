"""From the rows of one label file to its labels for the home's chain, with a count of what was left out."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

from ethgraph.home import Home
from ethgraph.labels import defaults, etherscan
from ethgraph.labels.documents import MAX_TEXT
from ethgraph.labels.layouts import Layout
from ethgraph.labels.mapping import Mapping
from ethgraph.labels.store import Label
from ethgraph.labels.tags import ETHERSCAN, OWN, TOKEN_LIST, as_tag, as_usage, neither, not_one_of
from ethgraph.taxonomy import WALLET_KINDS

OTHER_CHAIN = "for another chain"
GUESS = "a guess of the model, which never becomes a label"
GUESSED = ("model", "abstained")

_INVISIBLE = " \u200b\u200e\u200f\u202a\u202c\ufeff"  # they come along when an address is copied from a page
_ADDRESS = re.compile(r"'?((?P<chain>eip155:\d+):)?(0x)?(?P<digits>[0-9a-f]{40})")
_NUMBER = re.compile(r"\d[.,]?\d*e\+\d+")
_NO_NUMBER = ("", "-", "na", "n/a", "nan", "none", "null")
_FORMULA_GUARD = re.compile(r"^'(?=\s*[=+@-])")
_CURRENCY = re.compile(r"USD|EUR|GBP|CHF|JPY|DAI", re.IGNORECASE)


class Cells(NamedTuple):
    """A row's text, under the names of a layout's fields."""

    address: str
    chain: str
    tag: str
    usage: str
    wallet_kind: str
    dapp: str
    name: str
    symbol: str
    decimals: str
    tag_id: str
    attester: str
    is_wallet: str
    tag_origin: str
    usage_origin: str

    @property
    def answers(self) -> bool:
        return bool(self.tag or self.usage or self.wallet_kind)


class CellError(Exception):
    def __init__(self, role: str, problem: str, *, tolerable: bool = False) -> None:
        self.role, self.problem, self.tolerable = role, problem, tolerable


@dataclass
class Tally:
    home: Home
    mapping: Mapping
    place: etherscan.ListPath
    rows: int = 0
    labels: list[Label] = field(default_factory=list)
    left_out: Counter[str] = field(default_factory=Counter)
    read_as: Counter[str] = field(default_factory=Counter)
    _decided: dict[tuple[bytes, str], tuple[str, str]] = field(default_factory=dict)

    def add(self, layout: Layout, cells: Cells, where: str) -> None:
        is_own = layout.vocabulary == OWN
        if is_own and _is_note(cells):
            return
        self.rows += 1
        text = cells.address.lower().strip(_INVISIBLE)
        match = _ADDRESS.fullmatch(text)
        if reason := self._why_not(layout, cells, (match and match["chain"]) or cells.chain):
            self.left_out[reason] += 1
            return
        if not match:
            tolerable = not (is_own or _NUMBER.fullmatch(text))
            raise CellError("address", _address_problem(cells.address), tolerable=tolerable)
        address, known = bytes.fromhex(match["digits"]), _without_guesses(cells)
        if cells.answers and not known.answers and not (known.dapp or known.name):
            self.left_out[GUESS] += 1
            return
        if is_own:
            self._check_own(address, known, where)
        self.labels += self._labels(layout, address, known)

    def _why_not(self, layout: Layout, cells: Cells, chain: str) -> str | None:
        if layout.vocabulary == ETHERSCAN:
            chain = chain or self.place.chain
        if chain and as_tag(chain) not in self.home.chain.names:
            return OTHER_CHAIN
        if cells.attester and cells.attester.lower() not in self.home.settings.labels.oli_attesters:
            return "by an attester who is not in labels.oli_attesters"
        return None

    def _check_own(self, address: bytes, cells: Cells, where: str) -> None:
        """In a person's own file a typo or a contradiction must not vanish."""
        usages, said = self.mapping.usages, {}
        cure = f", or add it to {defaults.mapping_file(self.home)}"
        if cells.tag:
            rule = self.mapping.rules.get((OWN, as_tag(cells.tag)))
            if rule is None:
                raise CellError("tag", neither(cells.tag, usages) + cure)
            meaning = rule.usage or rule.category or rule.wallet_kind or "nothing"
            if as_tag(meaning) != as_tag(cells.tag):
                self.read_as[f"{as_tag(cells.tag)} as {meaning}"] += 1
            said["tag"] = rule.category
        if cells.usage:
            if not (usage := self._usage(cells.usage)):
                raise CellError("usage", not_one_of(cells.usage, "usage", sorted(usages)) + cure)
            if usage != as_usage(cells.usage):
                self.read_as[f"{as_tag(cells.usage)} as {usage}"] += 1
            said["usage"] = usage
        if cells.wallet_kind:
            if as_tag(cells.wallet_kind) not in WALLET_KINDS:
                raise CellError("wallet_kind", not_one_of(cells.wallet_kind, "wallet kind", WALLET_KINDS))
            said["wallet_kind"] = as_tag(cells.wallet_kind)
        if cells.decimals.lower() not in _NO_NUMBER and _decimals(cells.decimals) is None:
            raise CellError("decimals", f"{cells.decimals[:80]!r} is no whole number from 0 to 255; mend it")
        for role, value in said.items():
            first, place = self._decided.setdefault((address, role), (value, where)) if value else (value, "")
            if first != value:
                here = getattr(cells, role)
                raise CellError(
                    role, f"{cells.address} is {here} here but {first} in {place}; keep one of them"
                )

    def _usage(self, text: str) -> str | None:
        if as_usage(text) in self.mapping.usages:
            return as_usage(text)
        rule = self.mapping.rules.get((OWN, as_tag(text)))
        return rule.usage if rule else None

    def _labels(self, layout: Layout, address: bytes, cells: Cells) -> Iterator[Label]:
        if layout.tag_id:
            role = {"usage_category": "tag", "owner_project": "dapp", "contract_name": "name"}
            cells = cells._replace(**{"tag": "", role.get(cells.tag_id, "tag_id"): cells.tag})
        dapp, name, symbol = (
            _FORMULA_GUARD.sub("", " ".join(text[:MAX_TEXT].split()))
            for text in (cells.dapp, cells.name, cells.symbol)
        )
        tags, is_token = _listed(cells.tag), layout.tokens
        if layout.vocabulary == ETHERSCAN:
            tags = tags if layout.tag else [self.place.tag]
            is_token = is_token or self.place.of_tokens or etherscan.names_a_token(name)
            dapp = etherscan.project(name)
        elif layout.vocabulary == TOKEN_LIST:
            # A token that is named after a currency may be a stablecoin, which most lists do not say.
            tags = [*filter(None, tags), "token-contract" if _CURRENCY.search(symbol) else "fungible-tokens"]
        for tag in tags or [""]:
            yield Label(
                layout.vocabulary,
                address,
                as_tag(tag),
                is_token,
                dapp if dapp and dapp.lower() != f"0x{address.hex()}" else None,
                name or None,
                self._usage(cells.usage) if cells.usage else None,
                as_tag(cells.wallet_kind) or None,
                symbol or None,
                _decimals(cells.decimals),
                cells.is_wallet.lower() == "true",
            )


def _without_guesses(cells: Cells) -> Cells:
    if cells.tag_origin.lower() in GUESSED:
        cells = cells._replace(tag="")
    return cells._replace(usage="") if cells.usage_origin.lower() in GUESSED else cells


def _decimals(text: str) -> int | None:
    with suppress(ValueError):
        if (number := float(text.replace(",", "."))).is_integer() and 0 <= number <= 255:
            return int(number)
    return None


def _listed(cell: str) -> list[str]:
    if cell.startswith("["):
        with suppress(ValueError, RecursionError):
            return [tag[:MAX_TEXT] for tag in json.loads(cell) if isinstance(tag, str)]
    return [cell[:MAX_TEXT]]


def _is_note(cells: Cells) -> bool:
    """A comment, a heading or a total: words where the address belongs, and no answer."""
    return cells.address.startswith("#") or not (
        cells.answers or re.search(r"(?i)0x|^[0-9a-f]{30}", cells.address)
    )


def _address_problem(text: str) -> str:
    if not text:
        return "it is empty; write the address, or delete the row"
    if _NUMBER.fullmatch(text.lower()):
        return f"a spreadsheet made the address the number {text}; restore it, in a column formatted as text"
    return f"{text[:80]!r} is not an address; write 0x and 40 hexadecimal digits"
