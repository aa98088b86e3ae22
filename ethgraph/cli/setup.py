"""`ethgraph init`."""

import click

from ethgraph.chain import CHAINS, ETHEREUM
from ethgraph.cli.output import say
from ethgraph.home import Home

NEXT_STEPS = {
    "files": "ethgraph import PATH...",
    "bigquery": "set bigquery.project in ethgraph.toml, then ethgraph ingest --dry-run",
    "aws": "ethgraph run",
    "simulator": "ethgraph run",
}


@click.command()
@click.option("--source", default="files", show_default=True, help="files, bigquery, aws or simulator.")
@click.option("--period", default="day", show_default=True, help="day or hour.")
@click.option("--chain", default=ETHEREUM.key, show_default=True, help=f"For good: {', '.join(CHAINS)}.")
def init(source: str, period: str, chain: str) -> None:
    """Make a home, with commented settings."""
    from ethgraph.pipeline import setup

    home = setup.init(Home.named(), source, period, chain=chain)
    say(f"Made {home.settings_file}")
    say(f"Next: {NEXT_STEPS[home.settings.source.kind]}")
