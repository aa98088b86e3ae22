from dataclasses import dataclass
from datetime import timedelta
from types import SimpleNamespace

import pytest

from ethgraph.periods import now
from ethgraph.state import ledger


@dataclass
class Airflow:
    """Answers a task's questions from lists of runs (DAG, state, date) and of ingest's task states."""

    runs: list
    ingest_tasks: tuple = ("running",)
    dag_id: str = "ethgraph_publish"

    def get_dr_count(self, dag_id, states, logical_dates=None):
        return sum(
            dag == dag_id and state in states and (not logical_dates or date in logical_dates)
            for dag, state, date in self.runs
        )

    def get_ti_count(self, dag_id, states):
        return sum(state in states for state in self.ingest_tasks)


RUNNING = ("ethgraph_ingest", "running", None)
BACKFILL = [RUNNING] * 10 + [("ethgraph_ingest", "queued", None)] * 890


@pytest.fixture
def waits(signals, home, dag_run, monkeypatch):
    from ethgraph.scheduling.backfills import wait_for_end

    def ask(airflow, last_load=timedelta(minutes=2), waited=timedelta(0)):
        monkeypatch.setattr(ledger, "loads", lambda home: {0: SimpleNamespace(loaded_at=now() - last_load)})
        try:
            wait_for_end(home, {"ti": airflow, "dag_run": dag_run("asset_triggered", at=now() - waited)})
        except signals.AirflowRescheduleException:
            return True
        return False

    return ask


def test_publishing_waits_while_a_backfill_runs(waits):
    assert waits(Airflow(BACKFILL))
    between_runs = Airflow([("ethgraph_ingest", "queued", None)], ())
    assert waits(between_runs, last_load=timedelta(seconds=10))


def test_filling_is_waited_for_while_the_newest_period_is_late(waits):
    assert waits(Airflow([RUNNING], ("up_for_reschedule", "running")))


@pytest.mark.parametrize("state", ["queued", "running"])
def test_a_run_with_a_future_date_holds_nothing_up(waits, state):
    assert not waits(Airflow([("ethgraph_ingest", state, now() + timedelta(days=9))], (None, None)))


@pytest.mark.parametrize("state", ["success", "failed"])
def test_it_goes_ahead_however_the_last_run_ended(waits, state):
    assert not waits(Airflow([("ethgraph_ingest", state, None)] * 900))


@pytest.mark.parametrize("state", ["up_for_reschedule", "up_for_retry"])
def test_a_run_that_sleeps_holds_nothing_up(waits, state):
    assert not waits(Airflow([RUNNING], (state, "skipped")))


def test_a_paused_backfill_holds_nothing_up(waits):
    assert not waits(Airflow(BACKFILL), last_load=timedelta(minutes=31))


def test_a_long_backfill_publishes_every_six_hours(waits):
    assert waits(Airflow(BACKFILL), waited=timedelta(hours=5.9))
    assert not waits(Airflow(BACKFILL), waited=timedelta(hours=6.1))


def test_a_run_started_by_hand_ends_the_wait_and_the_hourly_one_does_not(waits):
    on_the_hour = now().replace(minute=0, second=0, microsecond=0)
    assert waits(Airflow([*BACKFILL, ("ethgraph_publish", "queued", on_the_hour)]))
    assert not waits(Airflow([*BACKFILL, ("ethgraph_publish", "queued", None)]))
