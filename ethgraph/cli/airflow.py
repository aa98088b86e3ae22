import math
import signal
from contextlib import suppress

import click

from ethgraph.cli.output import say
from ethgraph.home import Home


@click.command()
@click.option(
    "--port", default=8080, show_default=True, type=click.IntRange(0, 65535), help="The port on 127.0.0.1."
)
@click.option("--unpause", is_flag=True, help="Switch all four DAGs on.")
def airflow(port: int, unpause: bool) -> None:
    """Start Airflow on 127.0.0.1 with ethgraph's DAGs and page. Ctrl-C stops it."""
    from ethgraph.scheduling import local
    from ethgraph.scheduling.names import DAG_IDS

    home = Home.find()
    _ = home.settings  # a mistyped setting ends here, in one line
    for stop in (signal.SIGINT, signal.SIGTERM):  # a clean stop, however long it takes
        signal.signal(stop, signal.default_int_handler)
    with suppress(KeyboardInterrupt), local.running(home, port) as started:
        api = started.api
        for dag_id in DAG_IDS if unpause else ():
            api.unpause(dag_id)
        say(f"Airflow runs at {api.url}; Ctrl-C stops it.")
        say(f"Log in as {api.user}, with the password in {started.password_file}")
        if paused := [dag["dag_id"] for dag in api.call("GET", "dags", paused=True)["dags"]]:
            say(f"Paused: {', '.join(paused)}. Switch them on there, or start with --unpause.")
        click.echo(nl=False)  # flushes, for a reader at the other end of a pipe
        started.processes.wait_until(lambda: False, "Ctrl-C", math.inf)
