"""The chain source's queries."""

from collections.abc import Collection
from datetime import datetime, timedelta

from ethgraph.periods import Period
from ethgraph.resources import sql
from ethgraph.settings import Settings
from ethgraph.sources.bigquery.query import Parameter, Query, google_sql
from ethgraph.sources.completeness import parameters

# For each setting, the placeholders of `sql/bigquery/period.sql`, with their column and its type.
OPT_IN = {
    "trace_input": {"trace_input": ("input", "STRING")},
    "bytecode": {
        "bytecode": ("bytecode", "STRING"),
        "function_sighashes": ("function_sighashes", "ARRAY<STRING>"),
    },
}
# Long enough for a load to take up the check of the sensor before it.
CHECK_AGE = timedelta(minutes=15)


def calls(settings: Settings, period: Period, columns: Collection[str] | None = None) -> Query:
    """`columns` are the opt-ins to read. Unless given, they are those of the settings."""
    text = google_sql("bigquery/period", settings.bigquery.dataset)
    for setting, placeholders in OPT_IN.items():
        wanted = getattr(settings.source, setting) if columns is None else setting in columns
        for placeholder, (column, type_) in placeholders.items():
            text = text.replace(f"{{{placeholder}}}", column if wanted else f"CAST(NULL AS {type_})")
    text = text.replace("{calls}", sql("extract/calls"))
    bound = {**_range(period.start, period.end), "period_seconds": int(period.length.total_seconds())}
    return Query(text, bound, "period", str(period))


def check(settings: Settings, period: Period) -> Query:
    text = google_sql("bigquery/check", settings.bigquery.dataset)
    return Query(text, parameters(period), "check", str(period), max_age=CHECK_AGE)


def balances(settings: Settings, newest: Period) -> Query:
    start = newest.end - timedelta(days=settings.forecast.active_days)
    text = google_sql("bigquery/balances", settings.bigquery.dataset)
    return Query(text, _range(start, newest.end), "balances", "query")


def _range(start: datetime, end: datetime) -> dict[str, Parameter]:
    return {"period_start": start, "period_end": end}
