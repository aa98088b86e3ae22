import json
from datetime import timedelta

import pytest
from click.testing import CliRunner

from ethgraph.cli import app
from ethgraph.health.status import status
from ethgraph.home import Home
from ethgraph.state import attempts
from tests.sources.landing.exports import imported, in_slot, transaction


@pytest.fixture
def printed(filled):
    return lambda *options: CliRunner(env={"ETHGRAPH_HOME": str(filled.root)}).invoke(
        app, ["status", *options]
    )


def test_a_home_with_no_forecaster_is_not_healthy_but_the_starter_will_do(filled, promote, printed):
    (problem,) = status(filled).problems
    assert problem.startswith("no forecaster is promoted")
    assert printed("--check").exit_code == 1
    promote("forecaster")
    checked = printed("--check")
    assert checked.exit_code == 0
    assert "the starter model answers" in checked.stdout
    assert "ethgraph labels feeds add public" in checked.stdout


def test_a_feed_that_fails_is_a_problem_however_lately_it_synced(filled, promote, monkeypatch):
    promote("forecaster")
    monkeypatch.setenv(
        "ETHGRAPH_LABELS__FEEDS", json.dumps([{"name": "team", "url": "http://127.0.0.1/l.csv"}])
    )
    home = Home(filled.root)
    attempts.record(home, "labels", "team", "done")
    assert status(home).problems == []
    attempts.record(home, "labels", "team", "failed", "it answers 404")
    assert status(home).problems == ["the feed team is failing: it answers 404"]


def test_data_ends_at_its_last_row_and_a_thin_day_does_not_move_that(filled, printed):
    last = in_slot(99)["block_timestamp"]
    imported(filled, [transaction("stray", slot=timedelta(days=30) // timedelta(seconds=12))])
    found = status(filled)
    assert found.data_through.replace(tzinfo=None) == last.replace(tzinfo=None)
    assert (found.periods, len(found.thin), found.empty_periods) == (2, 1, 0)
    text = printed().stdout
    assert f"to {last:%Y-%m-%d %H:%M} UTC" in text
    assert "no traces, so internal calls are unknown" in text


def test_status_waits_for_no_writer(filled):
    with filled.locks.writer():
        assert status(filled).periods == 1
