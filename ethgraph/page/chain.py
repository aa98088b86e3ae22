"""The chain by category."""

from dataclasses import dataclass

from markupsafe import Markup

from ethgraph import charts
from ethgraph.database import Connection
from ethgraph.home import Home
from ethgraph.page.queries import Row, rows
from ethgraph.page.timeline import Timeline

MAX_COLUMNS = 100


@dataclass(frozen=True)
class Chain:
    grain: str
    period: str
    categories: list[Row]
    charts: dict[str, dict[str, Markup]]
    """By measure, then by category."""
    busiest: list[Row]
    new: list[Row]
    changed: list[Row]


def chain(home: Home, db: Connection, grain: str | None = None) -> Chain:
    """With no grain, the finest at which all history fits in a chart."""
    (counts,) = rows(db, "grains")
    grain = grain or next((name for name, count in counts.items() if count <= MAX_COLUMNS), "month")
    activity, categories = rows(db, "buckets", grain=grain, limit=MAX_COLUMNS), rows(db, "categories")
    timeline = Timeline(
        grain, home.period_length, {row["period_start"]: row["whole_periods"] for row in activity}
    )
    active = {row["category"] for row in activity if row["calls"]}
    # Past activity may still be grouped under a category that no contract has today.
    shown = [
        name
        for name in dict.fromkeys([*(row["category"] for row in categories), *sorted(active)])
        if name in active
    ]

    def chart(measure: str, category: str) -> Markup:
        values = {row["period_start"]: row[measure] for row in activity if row["category"] == category}
        return charts.columns(f"{category}: {measure} over time", timeline.columns(values))

    return Chain(
        grain=grain,
        period=home.settings.period,
        categories=categories,
        charts={measure: {name: chart(measure, name) for name in shown} for measure in ("users", "calls")},
        busiest=rows(db, "busiest"),
        new=rows(db, "new"),
        changed=rows(db, "changed"),
    )
