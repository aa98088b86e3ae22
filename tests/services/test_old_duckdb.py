import json
import subprocess

import pytest

from ethgraph.pipeline.run import run
from ethgraph.publish import schema
from tests.services.tools import python_tool
from tests.simulated import simulated_home
from tests.tables import rows

pytestmark = pytest.mark.services

READ_ALL = """
import duckdb, json, sys
db = duckdb.connect(sys.argv[1], read_only=True)
tables = db.sql(
    "SELECT table_name, comment FROM duckdb_tables() WHERE schema_name = 'main' "
    "UNION ALL SELECT view_name, comment FROM duckdb_views() WHERE NOT internal"
).fetchall()
opened = {name: [comment, len(db.table(name).fetchall())] for name, comment in tables}
db.close()
duckdb.execute(f"ATTACH '{sys.argv[1]}' AS other (READ_ONLY); USE other")
assert all(len(duckdb.sql(f"FROM other.{name}").fetchall()) == count for name, (_, count) in opened.items())
print(json.dumps(opened))
"""


def test_duckdb_1_0_reads_every_table_and_comment(tmp_path):
    python = python_tool("duckdb-1.0", "duckdb==1.0.0") / "python"
    home = simulated_home(tmp_path / "home")
    run(home)
    read = json.loads(subprocess.check_output([python, "-c", READ_ALL, home.published_file]))
    assert read == {
        table.name: [table.comment, rows(home, f"SELECT count(*) FROM {table.name}")[0][0]]
        for table in schema.tables()
    }
    assert read["wallet_forecasts"][1] > 0
