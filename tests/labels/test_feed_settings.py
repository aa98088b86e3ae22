import difflib
import json

import pytest

from ethgraph.errors import EthgraphError
from ethgraph.home import Home
from ethgraph.labels import feed_settings
from ethgraph.pipeline import labels
from tests.labels.support import A, command, home_with, resolved

LISTS = ["eth-labels-accounts", "etherscan-labels-accounts", "eth-labels-tokens", "etherscan-labels-tokens"]
# These URLs are only written to the settings, and never fetched.
URL = "http://127.0.0.1:9/a.csv"


def names(home):
    return labels.feed_names(Home(home.root))


def test_public_is_added_once_and_removed_and_every_line_of_the_file_stays(home):
    before = home.settings_file.read_text() + "# Ask Ana before you change this.\n"
    home.settings_file.write_text(before)
    home.settings_file.chmod(0o640)
    command(home, "feeds", "add", "public")
    assert "already" in command(home, "feeds", "add", "public")
    assert names(home) == [*LISTS, "sourcify"]
    changes = difflib.ndiff(before.splitlines(), home.settings_file.read_text().splitlines())
    assert [line for line in changes if line.startswith("-")] == []
    assert home.settings_file.stat().st_mode & 0o777 == 0o640
    command(home, "feeds", "remove", "public")
    assert "feeds add public" in command(home, "feeds")


@pytest.mark.parametrize(("chain", "lists", "folder"), [("base", 2, "/csv/"), ("arbitrum", 4, "/arbiscan/")])
def test_public_on_layer_2_leaves_out_mainnets_lists(tmp_path, chain, lists, folder):
    feed_settings.add_public(home_with(tmp_path / "home", chain))
    urls = [feed.url for feed in Home(tmp_path / "home").settings.labels.feeds]
    assert (len(urls), folder in urls[-1], any("/etherscan/" in url for url in urls)) == (lists, True, False)


@pytest.mark.parametrize(
    "text",
    [
        "period = 'day' # kept",
        "\ufeff[labels] # kept\r\nfeeds = [{ name = 'old', url = 'URL2' }]\r\n[graph]\r\n",
        "[labels]\nfeeds = [\n  # kept\n  { name = 'old', url = 'URL2' }\n]\n",
        "[[labels.feeds]] # kept\nname = 'old'\nurl = 'URL2'\n\n[graph]\n[labels]\nmin_share_kept = 0.1\n",
        "labels.min_share_kept = 0.1 # kept\nlabels.oli_precedence = 3\n[graph]\n",
        "labels = { min_share_kept = 0.1 } # kept\n",
    ],
    ids=range(6),
)
def test_a_feed_is_added_and_removed_however_the_file_is_written(home, text):
    home.settings_file.write_bytes(text.replace("URL2", f"{URL}?old").encode())
    old = names(home)
    feed_settings.add_url(Home(home.root), URL, None, 7)
    feed_settings.add_public(Home(home.root))
    assert names(home) == [*old, "a", *LISTS, "sourcify"]
    assert Home(home.root).settings.labels.precedences["a"] == 7
    for name in ("a", "public"):
        feed_settings.remove(Home(home.root), name)
    assert (names(home), "# kept" in home.settings_file.read_text()) == (old, True)


def test_a_url_is_synced_listed_without_its_secret_and_its_labels_end_with_it(home, web):
    web.pages["/team.csv?key=secret"] = f"address,usage\n{A},dex\n"
    command(home, "feeds", "add", f"{web.url}/team.csv?key=secret")
    command(home, "feeds", "add", f"{web.url}/other/team.csv")
    with pytest.raises(EthgraphError, match="404"):
        command(home, "sync")
    assert resolved(Home(home.root)) == {A: "exchanges"}
    listed = json.loads(command(home, "feeds", "--json"))
    assert [(feed["name"], feed["rows"], bool(feed["fault"])) for feed in listed] == [
        ("team", 1, False),
        ("team-2", None, True),
    ]
    assert "secret" not in command(home, "feeds")
    command(home, "feeds", "remove", "team")
    assert (resolved(Home(home.root)), names(home)) == ({}, ["team-2"])


@pytest.mark.parametrize(
    ("arguments", "variables", "message"),
    [
        (["add", "labels.csv"], {}, "labels import"),
        (["add", URL, "--name", "oli"], {}, "is taken"),
        (["add", URL], {"ETHGRAPH_LABELS__FEEDS": "[]"}, "ETHGRAPH_LABELS__FEEDS overrides"),
        (["remove", "team"], {}, "'team' is no feed"),
    ],
)
def test_a_refused_change_leaves_the_settings(home, monkeypatch, arguments, variables, message):
    before = home.settings_file.read_bytes()
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    with pytest.raises(EthgraphError, match=message):
        command(home, "feeds", *arguments)
    assert home.settings_file.read_bytes() == before
