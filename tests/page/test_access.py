"""Who may read and write, and what every view keeps to."""

from pathlib import Path

import pytest

from ethgraph.home import Home
from ethgraph.page.routes import router
from ethgraph.pipeline.backup import restore
from ethgraph.publish.reader import open_published
from tests.page.reading import parsed, section, shown, words
from tests.page.sample import GAME, MARKUP, ROUTER, VIEWS, publish_tables, set_override, standing

SAME_SITE = {"Sec-Fetch-Site": "same-origin"}


def form(answer, seen=0):
    return {f"answer:{GAME}": answer, f"seen:{GAME}": seen}


def test_every_route_needs_a_login(sample, visit):
    stranger = visit(sample, who="")
    asked = [(method, route.path) for route in router.routes for method in route.methods]
    assert len(asked) >= 11
    for method, path in asked:
        assert stranger.request(method, path, headers=SAME_SITE).status_code == 401


def test_a_browser_is_sent_to_log_in_and_back(sample, visit):
    stranger = visit(sample, who="")
    response = stranger.get("/lookup?q=a", headers={"accept": "text/html"}, follow_redirects=False)
    assert response.headers["location"] == "/team/api/v2/auth/login?next=%2Flookup%3Fq%3Da"


def test_no_view_runs_a_strangers_markup(sample, visit):
    set_override(sample, ROUTER, "defi", MARKUP)
    echoes = [
        f"{view}?{name}={MARKUP}"
        for view, name in (("contracts", "dapp"), ("lookup", "q"), ("chain", "view"))
    ]
    for path in (*VIEWS, *echoes):
        response = visit(sample).get(path)
        assert response.status_code == 200, path
        assert "default-src 'none'" in response.headers["content-security-policy"]
        assert not parsed(response.text).xpath("//script | //img | //*[@onerror] | //*[@style]"), path


@pytest.mark.parametrize("published", [False, True])
def test_every_view_opens_in_an_empty_home(home, visit, published):
    if published:
        publish_tables(home)
    set_override(home, GAME, "dex", "earlier")
    for path in VIEWS:
        assert words(shown(visit(home), path).find(".//main")), path


def test_every_view_opens_on_the_tables_of_the_first_release(tmp_path, visit):
    home = Home(tmp_path / "released")
    restore(home, Path(__file__).parents[1] / "homes" / "0.1.0.tar.xz")
    with open_published(home) as db:
        (addresses,) = db.sql("SELECT min(wallet), min(contract) FROM wallet_forecasts").fetchall()
    for path in ("chain", "contracts", "models", "review", *(f"lookup?q={each}" for each in addresses)):
        assert "An older release published these tables" in words(shown(visit(home), path)), path


def test_a_viewer_is_offered_no_change(sample, visit):
    set_override(sample, GAME, "dex", "earlier")
    for path in VIEWS:
        assert not shown(visit(sample, "viewer"), path).xpath("//main//*[self::form or @name]"), path


@pytest.mark.parametrize("answer", ["usage:dex", "remove"])
@pytest.mark.parametrize(
    ("who", "headers"),
    [
        ("viewer", SAME_SITE),
        ("editor", {"Sec-Fetch-Site": "cross-site"}),
        ("editor", {"Sec-Fetch-Site": "same-site", "Origin": "http://testserver"}),
        ("editor", {"Origin": "http://testserver:81"}),
        ("editor", {"Origin": "null"}),
        ("editor", {}),
    ],
)
def test_a_write_needs_an_editor_on_this_site(sample, visit, answer, who, headers):
    set_override(sample, GAME, "games", "earlier")
    response = visit(sample, who).post("/decide", data=form(answer, seen=1), headers=headers)
    assert (response.status_code, standing(sample)) == (403, {GAME: ("games", "earlier")})


@pytest.mark.parametrize("origin", ["http://testserver", "https://airflow.example"])
def test_plain_http_and_a_proxy_are_known_by_their_origin(sample, visit, origin):
    visit(sample).post("/decide", data=form("category:defi"), headers={"Origin": origin})
    assert standing(sample) == {GAME: ("defi", "editor")}


def test_a_decision_returns_only_to_the_pages_own_views(sample, visit):
    data = form("usage:dex") | {"back": "//elsewhere.example/review"}
    response = visit(sample).post("/decide", data=data, headers=SAME_SITE, follow_redirects=False)
    assert response.headers["location"] == "review?saved=1"


def test_a_damaged_published_file_is_named_and_health_still_opens(sample, visit):
    file = sample.published_file.resolve()
    file.unlink()
    file.write_bytes(b"half a file" * 1000)
    assert "ethgraph publish" in words(parsed(visit(sample).get("/chain").text))
    assert section(shown(visit(sample), "/"), "Periods") is not None


def test_health_names_a_lost_state_file(sample, visit):
    sample.state_file.unlink()
    text = words(shown(visit(sample), "/").find(".//main"))
    assert "state.sqlite" in text and "Healthy" not in text and "No chain data" not in text
