"""What a command prints when it is interrupted, or its home is unfit."""

import os
import subprocess
import sys

import pytest

from ethgraph.home import Home
from ethgraph.state import attempts

ENDLESS_PUBLISH = """
import os, signal, threading
from ethgraph import cli, database
from ethgraph.pipeline import publishing
from ethgraph.state import attempts
from ethgraph.warehouse.writer import writer

def publish(home, **options):
    with attempts.recorded(home, "publish"), writer(home) as db, database.transaction(db):
        threading.Timer(0.2, os.kill, [os.getpid(), signal.SIGINT]).start()
        db.execute("SELECT max(hash(range)) FROM range(1e14::BIGINT)")

signal.signal(signal.SIGINT, signal.default_int_handler)
publishing.publish = publish
cli.main()
"""
# Root may write anywhere, until it gives that right up.
WITHOUT_OVERRIDE = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []


def test_ctrl_c_in_a_statement_is_one_line_and_no_failure(home):
    command = [sys.executable, "-c", ENDLESS_PUBLISH, "--home", home.root, "publish"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=30)
    assert (done.returncode, done.stderr) == (1, "ethgraph: interrupted; run it again to go on\n")
    assert attempts.latest(home, "publish") == {}


@pytest.mark.parametrize("arguments", [["publish"], ["labels", "set", "0x" + "1" * 40, "games"]])
def test_a_home_that_cannot_be_written_is_one_line(home, arguments):
    for path in (*home.root.iterdir(), home.root):
        path.chmod(path.stat().st_mode & ~0o222)
    command = [*WITHOUT_OVERRIDE, sys.executable, "-m", "ethgraph", "--home", home.root, *arguments]
    done = subprocess.run(command, capture_output=True, text=True)
    (line,) = done.stderr.splitlines()
    assert done.returncode == 1
    assert "check the owner" in line


def test_a_state_file_that_is_cut_short_is_one_line(home, cli):
    home.state_file.write_bytes(home.state_file.read_bytes()[:5000])
    done = cli(home, "status", check=False)
    (line,) = done.stderr.splitlines()
    assert done.returncode == 1
    assert "state.sqlite is damaged" in line


def test_a_home_whose_name_is_not_utf_8_is_one_line(tmp_path, cli):
    done = cli(Home(tmp_path / os.fsdecode(b"caf\xe9")), "init", check=False)
    assert done.stderr.endswith("is not UTF-8; rename it\n")
    assert list(tmp_path.iterdir()) == []
