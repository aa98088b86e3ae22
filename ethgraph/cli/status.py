"""`ethgraph status`."""

from itertools import groupby
from typing import TYPE_CHECKING

import click

from ethgraph.cli.output import count, json_option, print_json, say
from ethgraph.errors import EthgraphError
from ethgraph.home import Home

if TYPE_CHECKING:
    from ethgraph.health.status import Status


TIME = "%Y-%m-%d %H:%M"
GAP_LINES = 10


@click.command()
@click.option("--check", is_flag=True, help="Exit non-zero if anything is stale or failing.")
@json_option
def status(check: bool, as_json: bool) -> None:
    """Show what is loaded, stale or failing, and the spend."""
    from ethgraph.health.status import status

    found = status(Home.find())
    if as_json:
        print_json(found)
    else:
        for heading, lines in _sections(found).items():
            for index, line in enumerate(lines):
                say(f"{'' if index else heading:<11}{line}")
    if check and found.problems:
        raise EthgraphError("; ".join(found.problems))


def _sections(found: "Status") -> dict[str, list[str]]:
    span = f"{found.data_from:{TIME}} to {found.data_through:{TIME}} UTC" if found.periods else ""
    loaded = f"{span}: {count(found.periods, found.period)}, {count(found.transactions, 'transaction')}"
    empty = (
        [f"no data for {count(found.empty_periods, found.period)} in that span"]
        if found.empty_periods
        else []
    )
    feeds = [
        f"{feed.name}: "
        + (f"synced {feed.synced_at:{TIME}}" if feed.synced_at else "never synced")
        + (f"; the last try failed: {feed.fault}" if feed.fault else "")
        for feed in found.feeds
    ]
    behind = "; there are changes to publish" if found.unpublished_changes else ""
    return {
        "Home": [f"{found.home} ({found.source}, by the {found.period})"],
        "Data": [loaded if found.periods else "nothing is loaded", *empty],
        "Not loaded": _gap_lines(found),
        "Waiting": found.waiting,
        "BigQuery": [str(found.spend)] if found.spend else [],
        "Labels": [f"imported files: {found.label_files}, overrides: {found.overrides}", *feeds],
        "Models": [f"{run.model_version} {run.status}: {run.reason}" for run in found.models] or ["none yet"],
        "Published": [f"{found.published_at:{TIME}} UTC{behind}" if found.published_at else "never"],
        "Problems": found.problems,
    }


def _gap_lines(found: "Status") -> list[str]:
    """Neighbouring periods with one outcome share a line."""
    lines = []
    for (_, outcome, cause), members in groupby(
        enumerate(found.gaps),
        key=lambda item: (
            item[1].period.start - item[0] * item[1].period.length,
            item[1].outcome,
            item[1].cause,
        ),
    ):
        periods = [gap.period for _, gap in members]
        span = f"{periods[0]} to {periods[-1]} ({len(periods)})" if len(periods) > 1 else periods[0]
        lines.append(f"{span} {outcome}" + (f": {cause}" if cause else ""))
    hidden = len(lines) - GAP_LINES
    return [f"{hidden} earlier gaps are in `status --json`", *lines[hidden:]] if hidden > 0 else lines
