"""Trains the classifier and the forecaster, and promotes what passes validation.

| Run | Trains |
| --- | --- |
| Daily | If the last training is `train.every_days` old |
| After a load or a label sync | If a model is missing, and the data or labels that it lacked have come |
| By hand | Always |

All but a run by hand let a backfill end first.

`train` runs on the queue `train.queue`, and needs only the snapshot's URI. While no worker serves that queue
it waits there, no further run starts, and loading and publishing go on.
"""

from typing import Any

from airflow.sdk import DAG, AssetOrTimeSchedule, CronTriggerTimetable, get_current_context, task
from airflow.sdk.exceptions import AirflowSkipException

from ethgraph.errors import EthgraphError
from ethgraph.home import Home
from ethgraph.scheduling import backfills, trainer
from ethgraph.scheduling.declaration import LABEL_SET, MODELS, WAREHOUSE, options
from ethgraph.scheduling.names import TRAIN
from ethgraph.scheduling.runs import is_by_hand
from ethgraph.settings import Settings
from ethgraph.state import attempts

# A GPU worker parses this file too, and has no home.
home = Home.named()
settings = home.settings if home.settings_file.is_file() else Settings.model_validate({})

with DAG(
    TRAIN,
    description="Trains, validates and promotes the models",
    doc_md=__doc__,
    schedule=AssetOrTimeSchedule(
        assets=WAREHOUSE | LABEL_SET,
        timetable=CronTriggerTimetable("0 6 * * *", timezone="UTC", run_immediately=True),
    ),
    **options(settings),
):

    @task(multiple_outputs=False)
    def prepare() -> dict[str, Any]:
        from ethgraph.pipeline import training
        from ethgraph.scheduling.training import why_not_train

        context = get_current_context()
        by_hand = is_by_hand(context["dag_run"])
        if not by_hand:
            if reason := why_not_train(Home.find(), context["dag_run"]):
                raise AirflowSkipException(reason)
            backfills.wait_for_end(home, context)
            backfills.wait_for_labels(home, context)
        try:
            return {"uri": training.prepare(Home.find()), "hours": settings.airflow.train_timeout_hours}
        except training.NothingToTrain as reason:
            if by_hand:
                raise
            raise AirflowSkipException(str(reason)) from None

    # Its worker may know neither the timeout nor the notifier, so the tasks around it see to those.
    @task(queue=settings.train.queue, execution_timeout=None, on_failure_callback=None)
    def train(job: dict[str, Any]) -> None:
        try:
            trainer.run_job(job["uri"], job["hours"])
        except EthgraphError as fault:
            get_current_context()["ti"].xcom_push("cause", str(fault))
            raise

    @task(outlets=[MODELS])
    def conclude(job: dict[str, Any]) -> None:
        from ethgraph.pipeline import training

        training.conclude(home, job["uri"])
        training.record_device(home, job["uri"])

    @task(trigger_rule="one_failed")
    def report_failure() -> None:
        pull = get_current_context()["ti"].xcom_pull
        if pull("prepare") is None:
            raise AirflowSkipException("Training never began, and `prepare` has said why")
        lost = f"no worker finished the training; check that one serves the queue {settings.train.queue}"
        with attempts.recorded(home, "train"):
            raise EthgraphError(pull("train", key="cause") or lost)

    job = prepare()
    train(job) >> [conclude(job), report_failure()]
