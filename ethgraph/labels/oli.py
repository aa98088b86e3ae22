"""The Open Labels Initiative's tables in BigQuery."""

from dataclasses import asdict, dataclass, replace
from datetime import datetime, timedelta

import pyarrow as pa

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


@dataclass(frozen=True)
class Pull:
    """The parameters of the query. The defaults read everything."""

    chain: str
    attesters: list[str]
    since: datetime = EPOCH
    created_since: datetime = EPOCH
    oldest: datetime = EPOCH
    """Of the attestations that the home holds. No earlier one can be revoked."""

    def query(self, dataset: str) -> Query:
        return Query(google_sql("labels/oli", dataset), asdict(self), "feed", OLI)


def sync(home: Home, min_share: float, *, force: bool) -> tuple[Reading, Change]:
    dataset = str(home.settings.labels.oli_dataset)
    pull = Pull(home.chain.caip2, sorted(set(home.settings.labels.oli_attesters)))
    scope = " ".join([dataset, *pull.attesters])
    through, full_at, oldest = _cursor(home, scope)
    if full := force or now() - full_at > FULL_EVERY:
        through, full_at = EPOCH, now()
    else:
        since = max(EPOCH, through - OVERLAP)
        pull = replace(pull, since=since, created_since=since, oldest=min(oldest, since))
    results = [Runner(home).run(pull.query(dataset))]
    pulled = results[0].table()
    if late := _oldest_late(pulled, through):
        results.append(Runner(home).run(replace(pull, created_since=late).query(dataset)))
        pulled = results[1].table()
    try:
        with store.label_writer(home) as db, database.transaction(db), registered(db, pulled=pulled):
            cursor = {"scope": scope, "through": through, "full_at": full_at}
            merged = database.run(db, "labels/oli_merge", full=full, now=now(), **cursor).fetchall()
            reading = _reading(home, merged)
            change = store.replace_synced(db, OLI, reading, min_share)
    except EthgraphError:
        for result in results:  # After any other failure the retry finds these jobs, and does not pay again.
            result.discard()
        raise
    for result in results:
        result.discard()
    return reading, change


def _cursor(home: Home, scope: str) -> list[datetime]:
    with store.label_writer(home) as db:
        found = database.run(db, "labels/oli_cursor", scope=scope).fetchall()
    return list(map(utc, found[0])) if found else [EPOCH] * 3


def _oldest_late(pulled: pa.Table, through: datetime) -> datetime | None:
    """When the first attestation was made that has changed since the last pull, in a partition not read."""
    rows = pulled.select(["tag_id", "revoked", "time_created", "last_updated_time"]).to_pylist()
    unread = [row for row in rows if row["tag_id"] == "" and not row["revoked"]]
    return min((row["time_created"] for row in unread if row["last_updated_time"] > through), default=None)


def _reading(home: Home, merged: list[tuple[bytes, str | None, str | None, str | None]]) -> Reading:
    if not merged:
        raise EthgraphError(
            f"{home.settings.labels.oli_dataset} has no labels for {home.chain.title} by these attesters; "
            "check labels.oli_attesters"
        )
    labels = [
        Label(tags.OLI, address, tags.as_tag(tag or ""), False, dapp, name)
        for address, tag, dapp, name in merged
    ]
    return Reading("Open Labels Initiative", len(labels), labels)
