"""Scores with the promoted models, and publishes the tables.

It runs after a load, a label sync or a training, and every hour for what changed outside Airflow, such as an
analyst's override. It is skipped if nothing changed. During a backfill it waits for the end, for up to six
hours and without a worker slot. A run started by hand publishes at once.
"""

from airflow.sdk import DAG, AssetOrTimeSchedule, CronTriggerTimetable, get_current_context, task
from airflow.sdk.exceptions import AirflowSkipException

from ethgraph.home import Home
from ethgraph.scheduling import backfills
from ethgraph.scheduling.declaration import LABEL_SET, MODELS, TABLES, WAREHOUSE, options
from ethgraph.scheduling.names import PUBLISH
from ethgraph.scheduling.runs import is_by_hand

home = Home.find()

with DAG(
    PUBLISH,
    description="Scores, and publishes the tables",
    doc_md=__doc__,
    schedule=AssetOrTimeSchedule(
        assets=WAREHOUSE | LABEL_SET | MODELS, timetable=CronTriggerTimetable("@hourly", timezone="UTC")
    ),
    is_paused_upon_creation=False,  # it costs nothing, and only follows the others
    **options(home.settings),
):

    @task(outlets=[TABLES])
    def publish() -> None:
        from ethgraph.pipeline import publishing
        from ethgraph.publish import inputs

        context = get_current_context()
        if not is_by_hand(context["dag_run"]):
            if not inputs.stale(home):
                raise AirflowSkipException("Nothing has changed since the last publish")
            backfills.wait_for_end(home, context)
        publishing.publish(home)

    publish()
