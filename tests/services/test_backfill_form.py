"""Trigger > Backfill on the SQLite of `ethgraph airflow`, while every core is busy."""

import os
import sys
from datetime import UTC, datetime, timedelta

import psutil
import pytest

from ethgraph.scheduling import local
from ethgraph.scheduling.names import INGEST
from ethgraph.scheduling.processes import Processes
from ethgraph.state import ledger
from tests.simulated import simulated_home

pytestmark = pytest.mark.services

FIRST = datetime(2021, 1, 1, tzinfo=UTC)
DAYS = 90


def test_a_dozen_long_backfills_lose_no_run_and_a_killed_scheduler_comes_back(tmp_path):
    tiny = {"transactions": 20, "dapps": 9, "wallets": 10}
    home = simulated_home(tmp_path / "home", "day", loaded=False, simulator=tiny, source={"gaps_per_run": 0})
    with local.running(home) as airflow:
        api, processes = airflow.api, airflow.processes

        def count(first, days, **filters):
            dates = {"logical_date_gte": first, "logical_date_lt": first + timedelta(days)}
            query = {name: time.isoformat() for name, time in dates.items()}
            return api.call("GET", f"dags/{INGEST}/dagRuns", limit=1, **query, **filters)["total_entries"]

        api.unpause(INGEST)
        with Processes(tmp_path / "busy") as busy:
            for core in range(len(os.sched_getaffinity(0))):
                busy.start(f"core-{core}", [sys.executable, "-c", "while True: pass"], {})
            for number in range(12):
                first = FIRST + timedelta(number * DAYS)
                backfill = api.backfill(INGEST, first, first + timedelta(DAYS - 1), max_active_runs=1)
                assert count(first, DAYS) == DAYS
                api.call("PUT", f"backfills/{backfill}/cancel")  # a DAG has one backfill at a time
        assert count(FIRST, 12 * DAYS) == 12 * DAYS

        def settled():
            return not count(FIRST, 12 * DAYS, state=["queued", "running"])

        processes.wait_until(settled, "the runs that had begun", 600)
        assert list(processes.logs.glob("*-ended-*")) == []
        begun = api.runs(INGEST, state="success", logical_date_lt="2024-12-01T00:00:00Z")
        loaded = {period.start for period in ledger.loads(home)}
        assert {datetime.fromisoformat(run["logical_date"]) for run in begun} <= loaded

        (scheduler,) = [
            child for child in psutil.Process().children() if "scheduler" in " ".join(child.cmdline())
        ]
        scheduler.kill()
        last = datetime(2025, 1, 1, tzinfo=UTC)
        api.backfill(INGEST, last, last + timedelta(1), max_active_runs=2)
        processes.wait_until(lambda: count(last, 2, state="success") == 2, "the last backfill", 600)
        assert {last, last + timedelta(1)} <= {period.start for period in ledger.loads(home)}
        (kept,) = processes.logs.glob("*-ended-*")
        assert kept.name.startswith("scheduler")
        assert kept.stat().st_size
