"""The Open Labels Initiative's tables in BigQuery."""

from datetime import datetime, timedelta

from ethgraph import database
from ethgraph.errors import EthgraphError
from ethgraph.home import Home
from ethgraph.labels import store, tags
from ethgraph.labels.resolve import registered
from ethgraph.labels.store import Change, Label, Reading
from ethgraph.periods import EPOCH, now, utc
from ethgraph.settings.labels import OLI
from ethgraph.sources.bigquery.query import Query, google_sql
from ethgraph.sources.bigquery.runner import Runner

OVERLAP = timedelta(days=2)
"""A row may reach BigQuery after one that was updated later."""
FULL_EVERY = timedelta(days=7)
"""Only a full pull shows a label that left with no revocation."""


def sync(home: Home, min_share: float, *, force: bool) -> tuple[Reading, Change]:
    dataset = str(home.settings.labels.oli_dataset)
    attesters = sorted(set(home.settings.labels.oli_attesters))
    scope = " ".join([dataset, *attesters])
    through, full_at = _cursor(home, scope)
    if full := force or now() - full_at > FULL_EVERY:
        through, full_at = EPOCH, now()
    parameters: dict[str, datetime | str | list[str]] = {
        "since": max(EPOCH, through - OVERLAP),
        "attesters": attesters,
        "chain": home.chain.caip2,
    }
    result = Runner(home).run(Query(google_sql("labels/oli", dataset), parameters, "feed", OLI))
    pulled = result.table()
    try:
        with store.label_writer(home) as db, database.transaction(db):
            with registered(db, pulled=pulled):
                merged = database.run(
                    db,
                    "labels/oli_merge",
                    full=full,
                    scope=scope,
                    through=through,
                    full_at=full_at,
                    now=now(),
                ).fetchall()
            if not merged:
                raise EthgraphError(
                    f"{dataset} has no labels for {home.chain.title} by these attesters; "
                    "check labels.oli_attesters"
                )
            labels = [
                Label(tags.OLI, address, tags.as_tag(tag or ""), False, dapp, name)
                for address, tag, dapp, name in merged
            ]
            reading = Reading("Open Labels Initiative", len(labels), labels)
            change = store.replace_synced(db, OLI, reading, min_share)
    except EthgraphError:
        result.discard()  # After any other failure the retry finds this job, and does not pay again.
        raise
    result.discard()
    return reading, change


def _cursor(home: Home, scope: str) -> tuple[datetime, datetime]:
    with store.label_writer(home) as db:
        found = database.run(db, "labels/oli_cursor", scope=scope).fetchall()
    through, full_at = found[0] if found else (EPOCH, EPOCH)
    return utc(through), utc(full_at)
