"""What the search box finds: an address, or contracts by name."""

from dataclasses import dataclass, field

from markupsafe import Markup

from ethgraph import charts
from ethgraph.addresses import parse_address
from ethgraph.errors import EthgraphError
from ethgraph.home import Home
from ethgraph.page.queries import Row, rows
from ethgraph.page.timeline import Timeline
from ethgraph.publish.lookup import UnknownAddressError, lookup
from ethgraph.publish.reader import NotPublishedError, open_published
from ethgraph.state import overrides
from ethgraph.state.overrides import Override


@dataclass(frozen=True)
class Found:
    message: str | None = None
    matches: list[Row] = field(default_factory=list)
    address: str | None = None
    account: Row | None = None
    overrides: list[Override] = field(default_factory=list)
    charts: dict[str, Markup] = field(default_factory=dict)


def find(home: Home, text: str) -> Found:
    if not text:
        return Found()
    try:
        address = parse_address(text)
    except EthgraphError as error:
        # A dapp's name may start like an address.
        no_name = f"no dapp or contract has “{text}” in its name"
        return _named(home, text, str(error) if text.lower().startswith("0x") else no_name)
    history = overrides.history(home, address)
    try:
        account = lookup(home, address)
    except (UnknownAddressError, NotPublishedError) as error:
        return Found(str(error), address=address, overrides=history)
    return Found(address=address, account=account, overrides=history, charts=_activity(home, account))


def _named(home: Home, text: str, otherwise: str) -> Found:
    try:
        with open_published(home) as db:
            matches = rows(db, "search", text=text)
    except NotPublishedError as error:
        return Found(str(error))
    return Found(None if matches else otherwise, matches)


def _activity(home: Home, account: Row) -> dict[str, Markup]:
    if not account.get("activity"):
        return {}
    with open_published(home) as db:
        periods = {row["period_start"]: row["whole_periods"] for row in rows(db, "recent_periods")}
    timeline = Timeline("period", home.period_length, periods)
    drawn = {}
    for measure in ("users", "calls", "internal_calls"):
        name = measure.replace("_", " ").capitalize()
        values = {row["period_start"]: row[measure] for row in account["activity"]}
        if any(values.values()):
            drawn[name] = charts.columns(name, timeline.columns(values))
    return drawn
