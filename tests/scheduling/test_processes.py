import subprocess
import sys

import psutil
import pytest

from ethgraph.errors import EthgraphError
from ethgraph.scheduling import processes
from ethgraph.scheduling.processes import Processes

# It leaves behind an orphan in a process group of its own, which ignores SIGTERM, as a running task does.
STUBBORN = """
import os, signal
if os.fork() == 0:
    if os.fork() == 0:
        os.setpgid(0, 0)
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        print(os.getpid(), flush=True)
        signal.pause()
    os._exit(0)
signal.pause()
"""


def test_an_interrupt_stops_even_a_stubborn_orphan(tmp_path, monkeypatch):
    monkeypatch.setattr(processes, "GRACE_SECONDS", 0.2)
    with pytest.raises(KeyboardInterrupt), Processes(tmp_path) as group:
        group.start("server", [sys.executable, "-c", STUBBORN], {})
        group.wait_until(group.log("server").read_text, "the orphan", 60, every=0.05)
        orphan = psutil.Process(int(group.log("server").read_text()))
        raise KeyboardInterrupt
    assert not orphan.is_running() or orphan.status() == psutil.STATUS_ZOMBIE


def test_a_server_that_ends_is_reported_with_its_log(tmp_path):
    with Processes(tmp_path) as group, pytest.raises(EthgraphError, match=r"status 3; see .*server\.log"):
        group.start("server", [sys.executable, "-c", "raise SystemExit(3)"], {})
        group.wait_until(lambda: False, "ever", 60, every=0.05)


def test_servers_do_not_outlive_a_parent_that_is_killed(tmp_path):
    parent = """
import os, pathlib, sys
from ethgraph.scheduling.processes import Processes
with Processes(pathlib.Path(sys.argv[1])) as group:
    group.start("server", ["/bin/sh", "-c", "echo $$; exec sleep 600"], os.environ)
    group.wait_until(group.log("server").read_text, "the server", 60, every=0.05)
    os.kill(os.getpid(), 9)
"""
    # The watchdog shares the parent's output, so this returns once it too has ended.
    done = subprocess.run([sys.executable, "-c", parent, tmp_path], capture_output=True)
    assert (done.returncode, done.stderr) == (-9, b"")
    server = int((tmp_path / "server.log").read_text())
    assert not psutil.pid_exists(server) or psutil.Process(server).status() == psutil.STATUS_ZOMBIE


def test_a_server_that_dies_is_started_again_and_its_log_is_kept(tmp_path):
    with Processes(tmp_path) as group:
        group.restarting = True
        group.start("server", ["/bin/sh", "-c", "echo $$; exec /bin/sleep 600"], {})
        group.wait_until(group.log("server").read_text, "the server", 60, every=0.02)
        first = group.log("server").read_text()
        psutil.Process(int(first)).kill()
        group.wait_until(
            lambda: group.log("server").read_text() not in ("", first), "another", 60, every=0.02
        )
        assert psutil.Process(int(group.log("server").read_text())).is_running()
    assert [log.read_text() for log in tmp_path.glob("server-ended-*.log")] == [first]


def test_a_server_that_cannot_stay_up_is_given_up(tmp_path):
    with Processes(tmp_path) as group, pytest.raises(EthgraphError, match="status 3"):
        group.restarting = True
        group.start("server", ["/bin/sh", "-c", "exit 3"], {})
        group.wait_until(lambda: False, "ever", 60, every=0.02)
    assert len(list(tmp_path.iterdir())) == processes.CRASH_LIMIT
