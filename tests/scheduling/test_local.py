import socket


def test_a_port_in_use_is_refused_in_one_line(home, cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        done = cli(home, "airflow", "--port", port, check=False)
    cause = f"cannot listen on 127.0.0.1:{port}: address already in use; choose another with --port"
    assert (done.returncode, done.stderr) == (1, f"ethgraph: {cause}\n")


def test_a_home_has_one_airflow_at_a_time(home, cli):
    with home.locks.airflow():
        done = cli(home, "airflow", "--port", 0, check=False)
    assert done.stderr == f"ethgraph: Airflow already runs for {home.root}; stop that one first\n"


def test_a_mistyped_setting_is_reported_before_anything_starts(home, cli):
    done = cli(home, "airflow", "--port", 0, check=False, ETHGRAPH_AIRFLOW__RETRIES="many")
    assert done.returncode == 1
    assert "airflow.retries = 'many'" in done.stderr
    assert not (home.root / "airflow").exists()
