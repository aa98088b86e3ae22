"""The stand-in's dataset, and ways to spoil it."""

from click.testing import CliRunner

from ethgraph.cli import app
from tests.standins import chain
from tests.standins.bigquery import GB
from tests.standins.clock import day

DATASET = "bigquery-public-data.crypto_ethereum"
CHECK = GB // 10
YESTERDAY = day(1)
WHOLE = {f"{DATASET}.{name}": table for name, table in chain.chain([day(n) for n in range(-14, 45)]).items()}


def drop(bigquery, table, condition):
    bigquery.tables[f"{DATASET}.{table}"] = bigquery.tables[f"{DATASET}.{table}"].filter(~condition)


def command(home, *arguments):
    return CliRunner().invoke(app, ["ingest", *map(str, arguments)], env={"ETHGRAPH_HOME": str(home.root)})
