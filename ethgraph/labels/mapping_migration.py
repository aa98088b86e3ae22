"""Giving a `label_tags.csv` of release 0.1.0 its usages and wallet kinds, without undoing an edit."""

import csv
import shutil
from collections.abc import Iterator

from ethgraph.home import Home
from ethgraph.labels import defaults
from ethgraph.labels.rules import COLUMNS, Rule, Rules, open_mapping, read_rules
from ethgraph.labels.tags import OWN, as_tag, as_usage
from ethgraph.tabular import Table, column_key

ORIGINAL = "label_tags.before-usages.csv"


def add_usages(home: Home) -> None:
    path = defaults.mapping_file(home)
    with home.scratch("mapping") as scratch:
        old, new = scratch / "old", scratch / "new"
        shutil.copy2(path, old)  # another process may be replacing it too
        tables = open_mapping(old)
        if any(table.has("usage") for table in tables):
            return
        header = {column_key(name): name.strip() for name in tables[0].columns if column_key(name)}
        header |= {column_key(name): name for name in COLUMNS}
        with new.open("w", newline="", encoding="utf-8") as file:
            writer = csv.DictWriter(file, list(header.values()), lineterminator="\n")
            writer.writeheader()
            writer.writerows(_rows(tables, list(header.values())))
        shutil.copymode(old, new)
        old.replace(home.root / ORIGINAL)
        new.replace(path)


def _rows(tables: list[Table], columns: list[str]) -> Iterator[dict[str, str | None]]:
    built_in, written = read_rules(open_mapping(defaults.MAPPING)), read_rules(tables)
    for table in tables:
        for _, cells in table.rows(columns):
            row = dict(zip(columns, cells, strict=True))
            key = as_tag(row["layout"] or ""), as_tag(row["tag"] or "")
            is_rule = key in written and not str(row["tag"]).lstrip().startswith("#")
            yield row | _gained(key, written[key], built_in) if is_rule else row
    # Only these rows are new. Any other that the file lacks was deleted on purpose.
    for (layout, tag), rule in built_in.items():
        is_new = rule.wallet_kind and (layout == OWN or not rule.category)
        if is_new and (layout, tag) not in written:
            categories = {"category": rule.category, "token_category": rule.token_category}
            yield {"tag": tag, "layout": layout, "wallet_kind": rule.wallet_kind, **categories}


def _gained(key: tuple[str, str], own: Rule, built_in: Rules) -> dict[str, str | None]:
    """A row that was given another category no longer means the built-in usage, unless its tag is that."""
    new = built_in.get(key) or built_in.get(("", key[1]))
    if new is None:
        return {}

    def stands(usage: str | None, category: str | None, default: str | None) -> bool:
        return category == default or bool(category and usage == as_usage(key[1]))

    kept = stands(new.usage, own.category, new.category)
    return {
        "usage": new.usage if kept else None,
        "token_usage": new.token_usage
        if stands(new.token_usage, own.token_category, new.token_category)
        else None,
        "wallet_kind": new.wallet_kind if kept or not new.category else None,
    }
