"""From a label file of any known layout to its mainnet labels, with a count of what was left out."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path, PurePath
from typing import NamedTuple

from ethgraph import tabular
from ethgraph.database import Connection
from ethgraph.errors import EthgraphError
from ethgraph.home import Home
from ethgraph.labels import defaults, documents, layouts
from ethgraph.labels.documents import MAX_TEXT, NotLabelsError
from ethgraph.labels.layouts import Layout
from ethgraph.labels.mapping import Mapping
from ethgraph.labels.store import Label, Reading
from ethgraph.labels.tags import ETHERSCAN, OWN, as_tag, unknown_category
from ethgraph.tabular import Table

YAML_SUFFIXES = frozenset({".yaml", ".yml"})
SUFFIXES = tabular.SUFFIXES | YAML_SUFFIXES

OTHER_CHAIN = "for another chain"
MAX_MALFORMED_SHARE = 0.05
"""A public list has the odd bad address, which its user cannot mend. With more, the file is damaged."""

MAX_CELL = 2**14

_INVISIBLE = " \u200b\u200e\u200f\u202a\u202c\ufeff"  # they come along when an address is copied from a page
_ADDRESS = re.compile(r"'?((?P<chain>eip155:\d+):)?(0x)?(?P<digits>[0-9a-f]{40})")
_NUMBER = re.compile(r"\d[.,]?\d*e\+\d+")
_TOKEN_NAME = re.compile(r" Token$|^[^:]*\([^\s()]{2,12}\)$")
_NAME_SUFFIX = re.compile(r"(:.*|\(.*|\sv?\d[\d.]*\s*(:.*)?$)")


class _Cells(NamedTuple):
    address: str
    chain: str
    tag: str
    dapp: str
    name: str
    tag_id: str
    attester: str
    is_wallet: str


@dataclass(frozen=True)
class Reader:
    home: Home
    db: Connection
    mapping: Mapping

    def read(self, path: Path, origin: PurePath | None = None) -> Reading:
        """`origin` is the path in a download's URL. Some lists have their tag and chain only there."""
        place = origin or path.absolute()
        tables = _open(path, place, local=origin is None)
        tally = _Tally(self, place)
        with self.home.scratch("labels") as scratch:
            for table in tables:
                tally.add(table, scratch)
        if not tally.rows:
            raise NotLabelsError(f"{path} has no labels")
        if len(tally.malformed) > MAX_MALFORMED_SHARE * (tally.rows - tally.left_out[OTHER_CHAIN]):
            raise tally.malformed[0]
        if tally.malformed:
            first = str(tally.malformed[0]).removeprefix(f"{path}, ").partition(",")[0]
            tally.left_out[f"with a malformed address (first: {first})"] = len(tally.malformed)
        return Reading(tally.title, tally.rows, tally.labels, dict(tally.left_out))


def _open(path: Path, place: PurePath, *, local: bool) -> Sequence[Table]:
    if PurePath(place.name.lower().removesuffix(".gz")).suffix in YAML_SUFFIXES:
        with tabular.open_text(path) as text:
            is_yaml = text.read(4096).lstrip()[:1] not in "<"
        if is_yaml:  # else it is empty or a web page, which open_tables explains
            return [documents.tagpack(path, includes=local)]
    try:
        if documents.is_keyed_json(path):
            table = documents.keyed_json(path)
            if not layouts.layout_of(table.keys):
                raise tabular.UnknownColumnsError(path, table.columns)
            return [table]
        return tabular.open_tables(path, lambda keys: layouts.layout_of(keys) is not None)
    except tabular.UnknownColumnsError as error:
        raise _no_layout(path, error.keys, error.listed) from None


def _no_layout(path: Path, keys: frozenset[str], listed: str) -> EthgraphError:
    if not keys:
        return NotLabelsError(f"{path} has no labels")
    if keys & {"fromaddress", "blocknumber", "txhash", "transactionhash", "selector"}:
        return EthgraphError(f"{path} holds chain data, not labels; use `ethgraph import`")
    missing = "category" if keys.intersection(layouts.ADDRESS) else "address"
    return EthgraphError(
        f"{path} has no column {missing} (found: {listed}); give it a header with address and category"
    )


@dataclass
class _Tally:
    """One file's rows so far."""

    reader: Reader
    place: PurePath
    title: str = ""
    rows: int = 0
    labels: list[Label] = field(default_factory=list)
    left_out: Counter[str] = field(default_factory=Counter)
    malformed: list[EthgraphError] = field(default_factory=list)
    decided: dict[bytes, tuple[str | None, str]] = field(default_factory=dict)

    def add(self, table: Table, scratch: Path) -> None:
        layout = layouts.layout_of(table.keys)
        assert layout
        self.title = layout.title
        sources = {role: getattr(layout, role, layouts.ADDRESS) for role in _Cells._fields}
        columns = {role: next(filter(table.has, names), f"no {role}") for role, names in sources.items()}
        for row, cells in _cells(table, list(columns.values()), self.reader.db, scratch):
            if layout.vocabulary == OWN and _is_note(cells):
                continue
            self.rows += 1
            text = cells.address.lower().strip(_INVISIBLE)
            match = _ADDRESS.fullmatch(text)
            if reason := self._why_not(layout, cells, (match and match["chain"]) or cells.chain):
                self.left_out[reason] += 1
            elif not match:
                fault = table.fault(row, columns["address"], _address_problem(cells.address))
                if layout.vocabulary == OWN or _NUMBER.fullmatch(text):
                    raise fault
                self.malformed.append(fault)
            else:
                address = bytes.fromhex(match["digits"])
                if layout.vocabulary == OWN and (
                    problem := self._own_problem(address, cells, f"{table.row_word} {row}")
                ):
                    raise table.fault(row, columns["tag"], problem)
                self.labels += self._labels(layout, address, cells)

    def _why_not(self, layout: Layout, cells: _Cells, chain: str) -> str | None:
        if chain and as_tag(chain) not in self.reader.home.chain.names:
            return OTHER_CHAIN
        if not chain and layout.vocabulary == ETHERSCAN and self._is_other_explorers:
            return OTHER_CHAIN
        if cells.is_wallet.lower() == "true":
            return "marked as a wallet"
        if cells.attester and cells.attester.lower() not in self.reader.home.settings.labels.oli_attesters:
            return "by an attester who is not in labels.oli_attesters"
        return None

    def _own_problem(self, address: bytes, cells: _Cells, where: str) -> str | None:
        """In a person's own file a typo or a contradiction must not vanish."""
        if not cells.tag:
            return None
        rule = self.reader.mapping.rules.get((OWN, as_tag(cells.tag)))
        if rule is None:
            return f"{unknown_category(cells.tag)}, or add it to {defaults.mapping_file(self.reader.home)}"
        category, first = self.decided.setdefault(address, (rule.category, where))
        if category != rule.category:
            return f"{cells.address} is {cells.tag} here but {category} in {first}; keep one of them"
        return None

    def _labels(self, layout: Layout, address: bytes, cells: _Cells) -> Iterator[Label]:
        tags, dapp, name, is_token = _listed(cells.tag), cells.dapp, cells.name[:MAX_TEXT], layout.tokens
        if layout.tag_id:
            value = {cells.tag_id: cells.tag}.get
            tags, dapp, name = (
                [value("usage_category", "")],
                value("owner_project", ""),
                value("contract_name", ""),
            )
        if layout.vocabulary == ETHERSCAN:
            tags = tags if layout.tag else [self._tag_in_path]
            is_token = is_token or self._is_token_list or bool(_TOKEN_NAME.search(name))
            # Etherscan's names read "Project v2: Part".
            dapp = re.sub(r"[\W_]", "", _NAME_SUFFIX.sub("", name.casefold()))
        if dapp.lower() == f"0x{address.hex()}":
            dapp = ""
        for tag in tags or [""]:
            yield Label(layout.vocabulary, address, as_tag(tag), is_token, dapp or None, name or None)

    @cached_property
    def _stem(self) -> str:
        return PurePath(self.place.name.lower().removesuffix(".gz")).stem

    @cached_property
    def _tag_in_path(self) -> str:
        return self.place.parent.name if self._stem in ("accounts", "tokens") else self._stem

    @cached_property
    def _is_token_list(self) -> bool:
        return self._stem in ("tokens", "combinedtokenlabels") or self.place.parent.name == "tokens"

    @cached_property
    def _is_other_explorers(self) -> bool:
        """Lists lie at CHAIN/accounts/TAG.csv or CHAIN/TAG/accounts.json, and a tag may be a chain's name."""
        folders = self.place.parts[-3:-2] if self._stem in ("accounts", "tokens") else self.place.parts[-3:-1]
        return not layouts.OTHER_EXPLORERS.isdisjoint(folders)


def _cells(table: Table, names: list[str], db: Connection, scratch: Path) -> Iterator[tuple[int, _Cells]]:
    for batch in table.numbered(db, names, scratch).to_arrow_table().sort_by("row").to_batches(10_000):
        for row, *values in zip(*(column.to_pylist() for column in batch.columns), strict=True):
            texts = (
                f"0x{value.hex()}" if isinstance(value, bytes) else "" if value is None else str(value)
                for value in values
            )
            yield row, _Cells(*(text[:MAX_CELL] for text in texts))


def _listed(cell: str) -> list[str]:
    if cell.startswith("["):
        with suppress(ValueError, RecursionError):
            return [tag[:MAX_TEXT] for tag in json.loads(cell) if isinstance(tag, str)]
    return [cell[:MAX_TEXT]]


def _is_note(cells: _Cells) -> bool:
    """A comment, a heading or a total: words where the address belongs, and no category."""
    return cells.address.startswith("#") or not (
        cells.tag or re.search(r"(?i)0x|^[0-9a-f]{30}", cells.address)
    )


def _address_problem(text: str) -> str:
    if not text:
        return "it is empty; write the address, or delete the row"
    if _NUMBER.fullmatch(text.lower()):
        return f"a spreadsheet made the address the number {text}; restore it, in a column formatted as text"
    return f"{text[:80]!r} is not an address; write 0x and 40 hexadecimal digits"
