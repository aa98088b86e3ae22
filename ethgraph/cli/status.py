"""`ethgraph status`."""

from itertools import groupby
from typing import TYPE_CHECKING

import click

from ethgraph.cli.models import describe
from ethgraph.cli.output import count, json_option, print_json, say
from ethgraph.errors import EthgraphError
from ethgraph.home import Home

if TYPE_CHECKING:
    from ethgraph.health.status import Status


TIME = "%Y-%m-%d %H:%M"
GAP_LINES = 10


@click.command()
@click.option("--check", is_flag=True, help="Exit non-zero if anything is damaged, stale or failing.")
@json_option
def status(check: bool, as_json: bool) -> None:
    """Show what is loaded, stale or failing, and the spend."""
    from ethgraph.health.status import status

    found = status(Home.find())
    if as_json:
        print_json(found)
    elif found.readable:
        for heading, lines in _sections(found).items():
            for index, line in enumerate(lines):
                say(f"{'' if index else heading:<11}{line}")
    if found.problems and (check or not found.readable):
        raise EthgraphError("; ".join(found.problems))


def _sections(found: "Status") -> dict[str, list[str]]:
    feeds = [
        f"{feed.name}: "
        + (f"synced {feed.synced_at:{TIME}}" if feed.synced_at else "never synced")
        + (f"; the last try failed: {feed.fault}" if feed.fault else "")
        for feed in found.feeds
    ]
    starter = ["the starter model answers, as no classifier is promoted"] if found.starter else []
    behind = "; there are changes to publish" if found.unpublished_changes else ""
    return {
        "Home": [f"{found.home} ({found.chain}, from {found.source}, by the {found.period})"],
        "Data": _data_lines(found),
        "Not loaded": _gap_lines(found),
        "Waiting": found.waiting,
        "BigQuery": [str(found.spend)] if found.spend else [],
        "Labels": [f"imported files: {found.label_files}, overrides: {found.overrides}", *feeds],
        "Models": [*map(describe, found.models), *starter],
        "Published": [f"{found.published_at:{TIME}} UTC{behind}" if found.published_at else "never"],
        "Notes": found.notes,
        "Problems": found.problems,
    }


def _data_lines(found: "Status") -> list[str]:
    if not found.periods:
        return ["nothing is loaded"]
    span, loaded = (
        f"{found.data_from:{TIME}} to {found.data_through:{TIME}} UTC",
        count(found.periods, found.period),
    )
    lines = [f"{span}: {loaded}, {count(found.transactions, 'transaction')}"]
    if found.empty_periods:
        lines.append(f"no data for {count(found.empty_periods, found.period)} in that span")
    for periods, what in (
        (found.thin, "thin (in the tables, but never the start of a forecast)"),
        (found.incomplete, "incomplete"),
    ):
        if periods:
            lines.append(f"{what}: {count(len(periods), found.period)}, the newest {periods[-1]}")
    for held, what, unknown in (
        (found.periods_with_traces, "traces", "internal calls"),
        (found.periods_with_logs, "logs", "events and token transfers"),
    ):
        if held < found.periods:
            where = f" for {count(found.periods - held, found.period)}" if held else ""
            lines.append(f"no {what}{where}, so {unknown} are unknown{' there' * bool(held)}")
    return lines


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
