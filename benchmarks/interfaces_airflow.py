"""The seconds that Airflow records for each DAG task, and those of the page's views."""

import time
from collections.abc import Callable, Sequence
from urllib.parse import quote

import httpx

from ethgraph.home import Home
from ethgraph.periods import Period
from ethgraph.scheduling import local
from ethgraph.scheduling.api import Api
from ethgraph.scheduling.names import INGEST, LABELS, PUBLISH, TRAIN

PATIENCE_SECONDS = 4 * 3600


def time_airflow(
    home: Home, day: Period, addresses: Sequence[str]
) -> tuple[dict[str, float], dict[str, float]]:
    """One run at a time, each of which does its whole work: `day` is loaded again by force."""
    with local.running(home) as airflow:
        api = airflow.api

        def finish(dag_id: str, start: Callable[[], object]) -> None:
            before = len(api.runs(dag_id))
            start()

            def ended() -> bool:
                states = [run["state"] for run in api.runs(dag_id)]
                if "failed" in states:
                    raise SystemExit(f"{dag_id} failed; see {airflow.processes.logs}")
                return len(states) > before and set(states) == {"success"}

            airflow.processes.wait_until(ended, dag_id, PATIENCE_SECONDS, every=3)

        api.call("PATCH", f"dags/{PUBLISH}", {"is_paused": True})
        for dag_id in (INGEST, LABELS, TRAIN):  # each starts a scheduled run
            finish(dag_id, lambda dag_id=dag_id: api.unpause(dag_id))
        finish(INGEST, lambda: api.backfill(INGEST, day.start, day.start, dag_run_conf={"force": True}))
        finish(INGEST, lambda: api.trigger(INGEST, day.start + day.length / 2, force=True))
        finish(TRAIN, lambda: api.trigger(TRAIN))
        api.unpause(PUBLISH)
        finish(PUBLISH, lambda: api.trigger(PUBLISH))
        return _tasks(api), _views(api, addresses)


def _tasks(api: Api) -> dict[str, float]:
    seconds: dict[str, float] = {}
    for task in api.call("GET", "dags/~/dagRuns/~/taskInstances", limit=100)["task_instances"]:
        if task["duration"]:
            name = f"{task['dag_id']}.{task['task_id']}" + (", skipped" if task["state"] == "skipped" else "")
            seconds[name] = max(seconds.get(name, 0), task["duration"])
    return dict(sorted(seconds.items()))


def _views(api: Api, addresses: Sequence[str]) -> dict[str, float]:
    """The better of two requests, since the first also imports the page."""
    contract, wallet, dapp = addresses
    paths = {"health": ""} | {
        name: name for name in ("chain", "contracts", "dapps", "models", "review", "overrides")
    }
    paths |= {
        "chain by category and users": "chain?by=category&measure=users",
        "unanswered contracts": "contracts?usage=",
        "a usage's second page": "contracts?usage=dex&measure=users&page=2",
        "a dapp's contracts": f"contracts?dapp={quote(dapp)}",
        "audience": f"audience?dapp={quote(dapp)}",
        "family": f"family?address={contract}",
        "lookup of a contract": f"lookup?q={contract}",
        "lookup of a wallet": f"lookup?q={wallet}",
        "lookup of words": "lookup?q=games+router",
    }
    headers = {"Authorization": f"Bearer {api.token}"}
    with httpx.Client(
        base_url=f"{api.url}/ethgraph/", headers=headers, timeout=600, trust_env=False
    ) as client:

        def once(path: str) -> float:
            started = time.perf_counter()
            client.get(path).raise_for_status()
            return time.perf_counter() - started

        return {name: min(once(path), once(path)) for name, path in paths.items()}
