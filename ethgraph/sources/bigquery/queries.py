"""The chain source's queries."""

from collections.abc import Collection
from datetime import timedelta

from ethgraph.periods import Period
from ethgraph.resources import sql
from ethgraph.settings import Settings
from ethgraph.sources.bigquery.query import Parameter, Query, google_sql
from ethgraph.sources.completeness import bounds, surroundings

# For each setting, its placeholders in the scans of `sql/bigquery`, with their column and its type.
OPT_IN = {
    "log_data": {"log_data": ("data", "STRING")},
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
    return Query(_scan("period", "calls", settings, columns), _scanned(period), "period", str(period))


def logs(settings: Settings, period: Period, columns: Collection[str] | None = None) -> Query:
    return Query(_scan("logs", "logs", settings, columns), _scanned(period), "logs", str(period))


def check(settings: Settings, period: Period) -> Query:
    text = google_sql("bigquery/check", settings.bigquery.dataset)
    return Query(text, surroundings(period), "check", str(period), max_age=CHECK_AGE)


def check_logs(settings: Settings, period: Period) -> Query:
    text = google_sql("bigquery/check_logs", settings.bigquery.dataset)
    return Query(text, bounds(period), "check", str(period), max_age=CHECK_AGE)


def balances(settings: Settings, newest: Period) -> Query:
    active = timedelta(days=settings.forecast.active_days)
    text = google_sql("bigquery/balances", settings.bigquery.dataset)
    return Query(text, bounds(Period(newest.end - active, active)), "balances", "query")


def _scan(name: str, shared: str, settings: Settings, columns: Collection[str] | None) -> str:
    text = google_sql(f"bigquery/{name}", settings.bigquery.dataset)
    for setting, placeholders in OPT_IN.items():
        wanted = getattr(settings.source, setting) if columns is None else setting in columns
        for placeholder, (column, type_) in placeholders.items():
            text = text.replace(f"{{{placeholder}}}", column if wanted else f"CAST(NULL AS {type_})")
    return text.replace("{shared}", sql(f"extract/{shared}"))


def _scanned(period: Period) -> dict[str, Parameter]:
    return {**bounds(period), "period_seconds": int(period.length.total_seconds())}
