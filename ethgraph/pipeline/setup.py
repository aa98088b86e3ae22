"""Making a home."""

from datetime import timedelta
from typing import Any

from ethgraph import state
from ethgraph.chain import ETHEREUM
from ethgraph.errors import EthgraphError
from ethgraph.home import Home
from ethgraph.labels import defaults
from ethgraph.periods import now
from ethgraph.settings import REMOTE_SOURCES, merge, validate
from ethgraph.settings.template import render

REMOTE_WINDOW_DAYS = 90
HOURLY_HORIZON = 2


def init(home: Home, kind: str = "files", period: str = "day", **changes: Any) -> Home:
    """Writes a new home's files. `changes` are further settings, nested as in `ethgraph.toml`."""
    if home.settings_file.exists():
        raise EthgraphError(
            f"{home.root} is a home already; edit its ethgraph.toml, or name another with --home"
        )
    values: dict[str, Any] = {
        "chain": ETHEREUM.key,
        "period": period,
        "source": {"kind": kind, "logs": True},
        "labels": defaults.settings(kind),
    }
    if period == "hour":
        values["forecast"] = {"horizon": HOURLY_HORIZON}
    if kind in REMOTE_SOURCES:
        values["graph"] = {"window_days": REMOTE_WINDOW_DAYS}
        values["source"]["start"] = now().date() - timedelta(days=REMOTE_WINDOW_DAYS)
    text = render(validate(merge(values, changes), "the options"))
    home.root.mkdir(parents=True, exist_ok=True)
    defaults.write_files(home)
    with state.connect(home):
        home.settings_file.write_text(text, encoding="utf-8")
    return home
