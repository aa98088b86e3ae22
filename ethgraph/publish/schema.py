"""The published tables, read from `sql/publish/schema.sql`, whose comments become their COMMENTs."""

import re
from dataclasses import dataclass

from ethgraph.resources import SQL, sql


@dataclass(frozen=True)
class Column:
    name: str
    type: str
    storage: str
    """Naming the compression saves trying each in turn, which counts in the largest tables."""
    comment: str


@dataclass(frozen=True)
class Table:
    name: str
    comment: str
    columns: list[Column]

    def definition(self, catalog: str) -> str:
        """A view, where `sql/publish/views/` has its query."""
        name = f"{catalog}.{self.name}"
        if (SQL / "publish" / "views" / f"{self.name}.sql").exists():
            kind, body = "VIEW", f"AS {sql(f'publish/views/{self.name}')}"
        else:
            columns = (f'"{column.name}" {column.type}{column.storage}' for column in self.columns)
            kind, body = "TABLE", f"({', '.join(columns)})"
        comments = {f"{kind} {name}": self.comment}
        comments |= {f'COLUMN {name}."{column.name}"': column.comment for column in self.columns}
        commenting = [f"COMMENT ON {target} IS $${text}$$" for target, text in comments.items()]
        return "; ".join([f"CREATE OR REPLACE {kind} {name} {body}", *commenting])


def tables() -> list[Table]:
    found = re.findall(r"^-- ([^\n]+)\nCREATE TABLE (\w+) \((.+?)^\);", sql("publish/schema"), re.M | re.S)
    return [
        Table(
            name,
            comment,
            [Column(*parts) for parts in re.findall(r"(\w+) (.+?)( USING \w+ \w+)?,? -- (.+)", body)],
        )
        for comment, name, body in found
    ]
