"""`ethgraph labels`."""

import getpass
import os
from pathlib import Path

import click

from ethgraph.cli.output import json_option, print_json, say
from ethgraph.home import Home

commands = click.Group("labels", help="Label files, label feeds and overrides.")

by_option = click.option("--by", help="Who to record. Default: your login name.")


@commands.command("import")
@click.argument("paths", type=Path, nargs=-1, required=True)
@json_option
def import_files(paths: tuple[Path, ...], as_json: bool) -> None:
    """Add label files. A path imported again replaces its labels."""
    from ethgraph.pipeline import labels

    imported = labels.import_files(Home.find(), paths)
    if as_json:
        print_json(imported)
        return
    for summary in imported.files:
        for line in summary.lines():
            say(line)
    for reason in imported.skipped:
        say(f"Skipped: {reason}")


@commands.command()
@click.option("--force", is_flag=True, help="Accept a feed that has shrunk a lot.")
def sync(force: bool) -> None:
    """Bring the feeds in the settings up to date."""
    from ethgraph.pipeline import labels

    if not labels.sync(Home.find(), force=force, report=say):
        say("No feed changed anything. Feeds are set under [labels] in ethgraph.toml.")


@commands.command("set")
@click.argument("address")
@click.argument("value")
@click.option("--usage", is_flag=True, help="Take gambling or other as the usage, not the category.")
@click.option("--dapp", help="The project that the address belongs to.")
@click.option("--name", help="What to call the address.")
@by_option
def set_override(
    address: str, value: str, usage: bool, dapp: str | None, name: str | None, by: str | None
) -> None:
    """Override an address's usage or category with VALUE."""
    from ethgraph.pipeline import labels

    override = labels.set_override(
        Home.find(), address, value, by or _login(), usage=usage or None, dapp=dapp, name=name
    )
    answer = f"{override.usage}, in the category {override.category}" if override.usage else override.category
    say(f"{override.address} is now {answer}. The tables show it after the next publish.")


@commands.command("unset")
@click.argument("address")
@by_option
def unset_override(address: str, by: str | None) -> None:
    """End an override."""
    from ethgraph.pipeline import labels

    labels.unset_override(Home.find(), address, by or _login())
    say(f"{address} has no override now. The tables show it after the next publish.")


def _login() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return f"uid {os.getuid()}"
