import subprocess
import sys

import pytest

from ethgraph.demo import MARKER, claim
from ethgraph.errors import EthgraphError


def test_a_real_home_is_left_alone(home):
    before = sorted(home.root.rglob("*"))
    done = subprocess.run([sys.executable, "-m", "ethgraph.demo", home.root], capture_output=True, text=True)
    cause = f"{home.root} was not made by the demo, and is left alone; name a new folder"
    assert (done.returncode, done.stderr) == (1, f"ethgraph: {cause}\n")
    assert sorted(home.root.rglob("*")) == before


def test_a_file_is_left_alone(tmp_path):
    (tmp_path / "notes").write_text("mine")
    with pytest.raises(EthgraphError, match="left alone"):
        claim(tmp_path / "notes")
    assert (tmp_path / "notes").read_text() == "mine"


def test_an_earlier_demo_is_emptied_without_following_links_out_of_it(tmp_path):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine" / "notes").touch()
    root = claim(tmp_path / "demo").root
    (root / "published" / "old").mkdir(parents=True)
    (root / "link").symlink_to(tmp_path / "mine")
    assert [path.name for path in claim(root).root.iterdir()] == [MARKER]
    assert (tmp_path / "mine" / "notes").exists()


def test_a_demo_that_still_runs_is_not_emptied(tmp_path):
    home = claim(tmp_path)
    home.settings_file.touch()
    with home.locks.airflow(), pytest.raises(EthgraphError, match="already runs"):
        claim(tmp_path)
    assert home.settings_file.exists()
