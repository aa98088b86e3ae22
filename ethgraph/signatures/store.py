"""Signatures in the warehouse, by where they came from."""

import pyarrow as pa

from ethgraph import database
from ethgraph.database import Connection
from ethgraph.warehouse.reference import replace_signatures


def replace(db: Connection, origin: str, signatures: set[tuple[str, str]]) -> bool:
    """Makes these keys and signatures the origin's. False if they already were."""
    if signatures == set(database.run(db, "signatures/stored", origin=origin).fetchall()):
        return False
    columns = list(zip(*sorted(signatures), strict=True)) or [(), ()]
    table = pa.table(columns, schema=pa.schema({"selector": pa.string(), "signature": pa.string()}))
    replace_signatures(db, origin, db.from_arrow(table))
    return True
