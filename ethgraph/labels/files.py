"""Opening a label file of any known layout, and reading it whole."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePath

from ethgraph import tabular
from ethgraph.database import Connection
from ethgraph.errors import EthgraphError
from ethgraph.home import Home
from ethgraph.labels import documents, layouts
from ethgraph.labels.documents import NotLabelsError
from ethgraph.labels.etherscan import ListPath
from ethgraph.labels.mapping import Mapping
from ethgraph.labels.rows import OTHER_CHAIN, CellError, Cells, Tally
from ethgraph.labels.store import Reading
from ethgraph.tabular import Table

YAML_SUFFIXES = frozenset({".yaml", ".yml"})
SUFFIXES = tabular.SUFFIXES | YAML_SUFFIXES

MAX_MALFORMED_SHARE = 0.05
"""A public list has the odd bad address, which its user cannot mend. With more, the file is damaged."""
MAX_CELL = 2**14


@dataclass(frozen=True)
class Reader:
    home: Home
    db: Connection
    mapping: Mapping

    def read(self, path: Path, origin: PurePath | None = None) -> Reading:
        """`origin` is the path in a download's URL. Some lists have their tag and chain only there."""
        place = origin or path.absolute()
        tally, title, malformed = Tally(self.home, self.mapping, ListPath(place)), "", []
        for table in _open(path, place, local=origin is None):
            layout = layouts.layout_of(table.keys)
            assert layout
            title = layout.title
            names = {role: getattr(layout, role, layouts.ADDRESS) for role in Cells._fields}
            columns = {role: next(filter(table.has, names[role]), None) for role in names}
            for row, cells in self._cells(table, columns):
                try:
                    tally.add(layout, cells, f"{table.row_word} {row}")
                except CellError as error:
                    fault = table.fault(row, str(columns[error.role]), error.problem)
                    if not error.tolerable:
                        raise fault from None
                    malformed.append(fault)
        if not tally.rows:
            raise NotLabelsError(f"{path} has no labels")
        if len(malformed) > MAX_MALFORMED_SHARE * (tally.rows - tally.left_out[OTHER_CHAIN]):
            raise malformed[0]
        if malformed:
            first = str(malformed[0]).removeprefix(f"{path}, ").partition(",")[0]
            tally.left_out[f"with a malformed address (first: {first})"] = len(malformed)
        return Reading(title, tally.rows, tally.labels, dict(tally.left_out), dict(tally.read_as))

    def _cells(self, table: Table, columns: dict[str, str | None]) -> Iterator[tuple[int, Cells]]:
        present = list(dict.fromkeys(filter(None, columns.values())))
        places = [present.index(name) if name else -1 for name in columns.values()]
        with self.home.scratch("labels") as scratch:
            rows = table.numbered(self.db, present, scratch).to_arrow_table().sort_by("row")
        for batch in rows.to_batches(10_000):
            for row, *values in zip(*(column.to_pylist() for column in batch.columns), strict=True):
                texts = [*map(_text, values), ""]
                yield row, Cells(*(texts[place] for place in places))


def _text(value: object) -> str:
    if isinstance(value, bytes):
        return f"0x{value[:MAX_CELL].hex()}"
    return "" if value is None else str(value)[:MAX_CELL]


def _open(path: Path, place: PurePath, *, local: bool) -> Sequence[Table]:
    start = documents.start_of(path)
    # Else it is empty or a web page, which open_tables explains.
    if PurePath(place.name.lower().removesuffix(".gz")).suffix in YAML_SUFFIXES and start[:1] not in "<":
        return [documents.tagpack(path, includes=local)]
    try:
        if documents.KEYED_JSON.match(start):
            table = documents.keyed_json(path)
        elif documents.TOKEN_LIST.match(start):
            table = documents.token_list(path)
        else:
            return tabular.open_tables(path, lambda keys: layouts.layout_of(keys) is not None)
        if not layouts.layout_of(table.keys):
            raise tabular.UnknownColumnsError(path, table.columns)
        return [table]
    except tabular.UnknownColumnsError as error:
        raise _no_layout(path, error.keys, error.listed) from None


def _no_layout(path: Path, keys: frozenset[str], listed: str) -> EthgraphError:
    if not keys:
        return NotLabelsError(f"{path} has no labels")
    if keys & {"fromaddress", "blocknumber", "txhash", "transactionhash", "selector", "topic0"}:
        return EthgraphError(f"{path} holds chain data, not labels; use `ethgraph import`")
    missing = "category or usage" if keys.intersection(layouts.ADDRESS) else "address"
    return EthgraphError(
        f"{path} has no column {missing} (found: {listed}); "
        "give it a header with address, and usage or category"
    )
