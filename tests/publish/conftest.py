import pytest
from click.testing import CliRunner

from ethgraph.cli import lookup
from tests.publish.support import Script


@pytest.fixture
def script(monkeypatch):
    return Script().play(monkeypatch, reporting=False)


@pytest.fixture
def run():
    """Runs `show`, `similar` or `query` in this process, and gives what it printed."""

    def run(home, command, *arguments, input=None):
        runner = CliRunner(env={"ETHGRAPH_HOME": str(home.root)}, catch_exceptions=False)
        return runner.invoke(getattr(lookup, command), list(map(str, arguments)), input).stdout

    return run
