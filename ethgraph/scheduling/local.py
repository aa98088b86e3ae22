"""An Airflow for one home on one machine: SQLite, the local executor, and one port on loopback."""

import base64
import json
import os
import secrets
import socket
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path

from ethgraph import resources
from ethgraph.errors import EthgraphError
from ethgraph.home import Home
from ethgraph.progress import working
from ethgraph.scheduling.api import Api
from ethgraph.scheduling.processes import Processes

HOST = "127.0.0.1"
USER = "admin"
AIRFLOW = (sys.executable, "-P", "-m", "airflow")
START_SECONDS = 600
LOCAL_SETTINGS = "import ethgraph.scheduling.on_sqlite"

CONFIGURATION = """\
# Airflow's settings for this home. `ethgraph airflow` itself sets the folders, the database and the address.
[core]
parallelism = 4
fernet_key = {fernet_key}

[api]
secret_key = {secret_key}

[api_auth]
jwt_secret = {jwt_secret}

[workers]
# A busy machine answers late.
execution_api_timeout = 30

[dag_processor]
parsing_processes = 1
min_file_process_interval = 300
"""


@dataclass(frozen=True)
class LocalAirflow:
    api: Api
    processes: Processes
    password_file: Path


@contextmanager
def running(
    home: Home, port: int = 0, *, api_only: bool = False, environment: Mapping[str, str] | None = None
) -> Iterator[LocalAirflow]:
    """Starts Airflow, yields once it answers and knows the DAGs, and stops it afterwards.

    From then on, waiting through its `processes` restarts a service that dies.
    Port 0 is any free port. `api_only` starts the UI and the plugins, but parses and runs no DAG.
    """
    version, folder = _version(), home.root / "airflow"
    folder.mkdir(mode=0o700, exist_ok=True)
    with home.locks.airflow(), Processes(folder / "logs") as processes:
        port = _available(port)
        password_file = _write_secrets(folder)
        _write_local_settings(folder)
        api = Api(f"http://{HOST}:{port}", USER, json.loads(password_file.read_text())[USER])
        variables = _variables(home, folder, port, password_file) | dict(environment or {})
        with working("Starting Airflow"):
            migrated = folder / f"migrated-to-{version}"
            if not (migrated.exists() and (folder / "airflow.db").exists()):
                migrated.unlink(missing_ok=True)
                processes.start("migration", [*AIRFLOW, "db", "migrate"], variables)
                processes.finish("migration")
                migrated.touch()
            processes.start("api-server", [*AIRFLOW, "api-server"], variables)
            if not api_only:
                processes.start("dag-processor", [*AIRFLOW, "dag-processor"], variables)
            processes.wait_until(api.answers, "Airflow's API server", START_SECONDS)
            if not api_only:
                # Tasks report to the API server, so the scheduler comes after it.
                processes.start("scheduler", [*AIRFLOW, "scheduler", "--skip-serve-logs"], variables)
                processes.wait_until(api.has_dags, "the DAGs to be parsed", START_SECONDS)
        processes.restarting = True
        yield LocalAirflow(api, processes, password_file)


def _version() -> str:
    try:
        return metadata.version("apache-airflow-core")
    except metadata.PackageNotFoundError:
        raise EthgraphError("Airflow is not installed; install ethgraph with its extra: [airflow]") from None


def _available(port: int) -> int:
    try:
        with socket.create_server((HOST, port)) as probe:
            return int(probe.getsockname()[1])
    except OSError as error:
        cause = os.strerror(error.errno or 0).lower()
        raise EthgraphError(f"cannot listen on {HOST}:{port}: {cause}; choose another with --port") from None


def _write_secrets(folder: Path) -> Path:
    """Writes the keys and the password, once. Returns the password's file."""
    configuration = CONFIGURATION.format(
        fernet_key=base64.urlsafe_b64encode(secrets.token_bytes(32)).decode(),
        secret_key=secrets.token_hex(32),
        jwt_secret=secrets.token_hex(64),
    )
    password_file = folder / "passwords.json"
    for file, text in (
        (folder / "airflow.cfg", configuration),
        (password_file, json.dumps({USER: secrets.token_hex(12)})),
    ):
        if not file.exists():
            draft = file.with_suffix(".draft")
            draft.touch(0o600)
            draft.write_text(text)
            draft.replace(file)
    return password_file


def _write_local_settings(folder: Path) -> None:
    """Every Airflow process imports this file. A user's own lines in it stay."""
    file = folder / "config" / "airflow_local_settings.py"
    file.parent.mkdir(exist_ok=True)
    with file.open("a+") as settings:
        settings.seek(0)
        if LOCAL_SETTINGS not in settings.read().splitlines():
            settings.write(f"\n{LOCAL_SETTINGS}\n")


def _variables(home: Home, folder: Path, port: int, password_file: Path) -> dict[str, str]:
    # Another Airflow's settings in the user's shell would point this one at its database.
    inherited = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(("AIRFLOW__", "OTEL_")) and name != "AIRFLOW_CONFIG"
    }
    settings = {
        "core.dags_folder": resources.DAGS,
        "core.plugins_folder": resources.PLUGINS,
        "core.load_examples": False,
        "core.simple_auth_manager_passwords_file": password_file,
        "core.execution_api_server_url": f"http://{HOST}:{port}/execution/",
        "core.hostname_callable": "socket.gethostname",  # the default asks DNS
        # Creating a long backfill is one transaction, which every other writer waits for.
        "database.sql_alchemy_conn": f"sqlite:///{folder / 'airflow.db'}?timeout=300",
        "api.host": HOST,
        "api.port": port,
        "api.base_url": f"http://{HOST}:{port}",
        "api.enable_swagger_ui": False,  # its page loads scripts from a CDN
        "logging.colored_console_log": False,
    }
    direct = ",".join(filter(None, [HOST, os.environ.get("no_proxy") or os.environ.get("NO_PROXY")]))
    return {
        **inherited,
        **{f"AIRFLOW__{name.upper().replace('.', '__')}": str(value) for name, value in settings.items()},
        "AIRFLOW_HOME": str(folder),
        "ETHGRAPH_HOME": str(home.root),
        "no_proxy": direct,
        "NO_PROXY": direct,
    }
