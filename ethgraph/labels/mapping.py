"""The editable table that turns other people's tags into categories."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

import pyarrow as pa

from ethgraph.errors import EthgraphError
from ethgraph.home import Home
from ethgraph.labels import defaults
from ethgraph.labels.tags import LAYOUTS, OWN, as_tag, unknown_category
from ethgraph.tabular import UnknownColumnsError, open_tables
from ethgraph.taxonomy import CATEGORIES

_COLUMNS = ("tag", "category", "token_category", "dapp", "layout")
_SCHEMA = pa.schema(dict.fromkeys(_COLUMNS, pa.string()) | {"position": pa.int64()})


@dataclass(frozen=True)
class Rule:
    position: int = field(compare=False)
    """Of an address's several tags, the one whose rule comes first decides."""
    category: str | None
    token_category: str | None = None
    dapp: str | None = None


@dataclass(frozen=True)
class Mapping:
    rules: dict[tuple[str, str], Rule]
    """By layout and tag."""

    @classmethod
    def of(cls, home: Home) -> Self:
        """The home's table, or the built-in one if that was deleted."""
        path = defaults.mapping_file(home)
        written = dict(_read(path if path.exists() else defaults.MAPPING))
        general = {
            (name, tag): rule for (layout, tag), rule in written.items() if not layout for name in LAYOUTS
        }
        own = {(OWN, category): Rule(0, category) for category in CATEGORIES}
        return cls(general | own | {key: rule for key, rule in written.items() if key[0]})

    def to_arrow(self) -> pa.Table:
        rows = [{"layout": layout, "tag": tag, **vars(rule)} for (layout, tag), rule in self.rules.items()]
        return pa.Table.from_pylist(rows, _SCHEMA)


def _read(path: Path) -> Iterator[tuple[tuple[str, str], Rule]]:
    try:
        tables = open_tables(path, lambda keys: keys >= {"tag", "category"})
    except UnknownColumnsError:
        raise EthgraphError(
            f"{path} needs the columns tag and category; mend it, or delete it to use the built-in mapping"
        ) from None
    seen: dict[tuple[str, str], Rule] = {}
    for table in tables:
        for row, cells in table.rows(_COLUMNS):
            tag, category, token_category, dapp, layout = ((cell or "").strip() for cell in cells)
            if tag.startswith("#") or not (tag or category):
                continue
            if not tag:
                raise table.fault(row, "tag", "it is empty; name the tag, or delete the row")
            for column, text in (("category", category), ("token_category", token_category)):
                if text and as_tag(text) not in CATEGORIES:
                    raise table.fault(row, column, unknown_category(text))
            if layout and layout.lower() not in LAYOUTS:
                raise table.fault(
                    row, "layout", f"{layout!r} is not one of {', '.join(LAYOUTS)}; or leave it empty"
                )
            key = layout.lower(), as_tag(tag)
            rule = Rule(row, as_tag(category) or None, as_tag(token_category) or None, dapp or None)
            if seen.setdefault(key, rule) != rule:
                raise table.fault(row, "tag", f"row {seen[key].position} maps {tag!r} too; keep one of them")
            yield key, seen[key]
