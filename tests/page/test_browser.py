"""The page's own app and the report, in Chromium."""

import socket
import threading

import pytest
import uvicorn
from playwright.sync_api import expect

from ethgraph.page.report import write_report
from ethgraph.state import overrides
from tests.page.browser import browser, open_page  # noqa: F401
from tests.page.sample import (
    CLONE,
    GAME,
    MARKUP,
    MYSTERY,
    ROUTER,
    TOKEN,
    UNSEEN,
    VIEWS,
    set_override,
    standing,
)

pytestmark = pytest.mark.services

# What overflows the window or is squeezed, and each text whose contrast is under 4.5, by WCAG's formula.
FAULTS = """() => {
  const canvas = new OffscreenCanvas(1, 1).getContext("2d", {willReadFrequently: true});
  const luminance = (layers) => {
    for (const colour of layers) { canvas.fillStyle = colour; canvas.fillRect(0, 0, 1, 1); }
    const [r, g, b] = [...canvas.getImageData(0, 0, 1, 1).data].map(value => value / 255)
      .map(value => value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4);
    return 0.2126 * r + 0.7152 * g + 0.0722 * b;
  };
  const behind = (node) =>
    node ? [...behind(node.parentElement), getComputedStyle(node).backgroundColor] : [];
  const faults = [];
  document.querySelectorAll("details").forEach(each => each.open = true);
  if (document.documentElement.scrollWidth > innerWidth) faults.push("the page scrolls sideways");
  for (const node of document.body.querySelectorAll("*")) {
    const style = getComputedStyle(node), contents = new Range();
    contents.selectNodeContents(node);
    const box = contents.getBoundingClientRect();
    const text = [...node.childNodes].filter(child => child.nodeType == 3)
      .map(child => child.data).join("").trim();
    if (!text || !box.width) continue;
    if (box.right > innerWidth && !node.closest(".subject")) faults.push(`out of the window: ${text}`);
    if (box.width < 60 && box.height > 80 && style.writingMode == "horizontal-tb")
      faults.push(`squeezed: ${text}`);
    const layers = behind(node), ink = node instanceof SVGElement ? style.fill : style.color;
    const [dark, light] = [luminance(layers), luminance([...layers, ink])].sort((a, b) => a - b);
    if ((light + 0.05) / (dark + 0.05) < 4.5) faults.push(`faint: ${text}`);
  }
  return faults;
}"""


@pytest.fixture(scope="module")
def site(app):
    server = uvicorn.Server(uvicorn.Config(app, log_level="error", ws="none"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        yield f"http://127.0.0.1:{listener.getsockname()[1]}/"
        server.should_exit = True
        thread.join()


@pytest.fixture
def at(site, sample, open_page):  # noqa: F811
    def opened(path, who="ada", **options):
        page = open_page(**options)
        page.context.add_cookies([{"name": "who", "value": who, "url": site}])
        page.goto(site + path)
        return page

    return opened


def row(page, address):
    return page.locator(f"[id='{address}']")


def save(page):
    page.get_by_role("button", name="Save decisions").click()


@pytest.mark.parametrize("width", [390, 1280])
def test_every_view_fits_the_window_and_has_contrast_light_and_dark(at, site, sample, width):
    set_override(sample, MYSTERY, "non_fungible_tokens", MARKUP)
    set_override(sample, UNSEEN, "defi", "ada")
    write_report(sample, sample.published_file.resolve(), sample.root / "report.html")
    page, faults = at("", viewport={"width": width, "height": 800}), {}
    for url in (
        *(site + path for path in (*VIEWS, "review?saved=1")),
        (sample.root / "report.html").as_uri(),
    ):
        page.goto(url)
        for scheme in ("light", "dark"):
            page.emulate_media(color_scheme=scheme)
            if found := page.evaluate(FAULTS):
                faults[url, scheme] = found
    assert faults == {}


def test_the_check_of_a_view_finds_each_kind_of_fault(open_page):  # noqa: F811
    page = open_page(viewport={"width": 390, "height": 800})
    page.set_content(
        '<body style="background: #fff"><p style="color: #777">grey</p><p style="color: #767676">enough</p>'
        '<p style="width: 20px">a b c d e f g h i j k l</p><p style="margin-left: 400px">far</p>'
    )
    kinds = [fault.partition(":")[0] for fault in page.evaluate(FAULTS)]
    assert kinds == ["the page scrolls sideways", "faint", "squeezed", "out of the window"]


def test_an_analyst_goes_from_the_chart_to_a_contract_and_its_neighbour(at):
    page = at("chain", viewport={"width": 390, "height": 800})
    page.get_by_role("link", name="Category", exact=True).click()
    page.get_by_role("link", name="Users", exact=True).click()
    expect(page.get_by_role("img", name="Share of users by category")).to_be_visible()
    page.get_by_role("link", name="exchanges").first.click()
    for fact in ("Swap router", "dex", "3,000"):
        expect(page.locator("table").get_by_text(fact, exact=True)).to_be_in_viewport(ratio=1)
    page.get_by_role("link", name="Swap router").click()
    page.locator(f".neighbourhood [href$='{TOKEN}'] circle").click()
    page.get_by_role("link", name="Maker").click()
    expect(page.get_by_role("heading", name="Audience")).to_be_visible()
    page.get_by_role("searchbox").fill("router swap")
    page.keyboard.press("Enter")
    expect(page.get_by_role("link", name="Swap router")).to_be_visible()


def test_several_rows_are_decided_at_once(at, sample):
    page = at("review")
    row(page, MYSTERY).get_by_label("Accept gaming").check()
    row(page, ROUTER).get_by_role("combobox").select_option("usage:bridge")
    save(page)
    expect(page.get_by_text("Saved 2 decisions")).to_be_visible()
    assert standing(sample) == {MYSTERY: ("gaming", "ada"), ROUTER: ("bridge", "ada")}


def test_a_decision_extends_to_siblings_and_can_be_removed(at, sample):
    page = at("review")
    row(page, MYSTERY).get_by_role("link", name="2 others with the same deployer").click()
    page.get_by_role("link", name="Tick all").click()
    page.get_by_role("combobox").select_option("usage:gaming")
    save(page)
    expect(page.get_by_text("Saved 2 decisions")).to_be_visible()
    assert standing(sample) == {MYSTERY: ("gaming", "ada"), CLONE: ("gaming", "ada")}
    page.get_by_role("link", name="Overrides").click()
    page.get_by_label(f"Remove the override of {CLONE}").check()
    page.get_by_role("button", name="Remove the ticked").click()
    expect(page.get_by_text("Saved 1 decision")).to_be_visible()
    assert set(standing(sample)) == {MYSTERY}


def test_of_two_reviewers_the_later_is_told_and_may_then_decide(at, sample):
    first, second = at("review", "ada"), at("review", "ben")
    row(first, MYSTERY).get_by_label("Accept gaming").check()
    save(first)
    expect(row(first, MYSTERY)).to_contain_text("Set to gaming by ada")
    row(second, MYSTERY).get_by_role("combobox").select_option("usage:dex")
    row(second, CLONE).get_by_label("Accept gaming").check()
    save(second)
    expect(second.get_by_role("alert")).to_contain_text(f"ada set {MYSTERY} to gaming")
    assert standing(sample) == {MYSTERY: ("gaming", "ada"), CLONE: ("gaming", "ben")}

    second.get_by_role("link", name="Go back").click()
    row(second, MYSTERY).get_by_role("combobox").select_option("usage:dex")
    save(second)
    expect(row(second, MYSTERY)).to_contain_text("Set to dex by ben")
    row(first, MYSTERY).get_by_role("combobox").select_option("remove")
    save(first)
    expect(first.get_by_role("alert")).to_contain_text(f"ben set {MYSTERY} to dex")
    assert standing(sample)[MYSTERY] == ("dex", "ben")


def test_a_double_click_does_one_thing(at, sample, monkeypatch):
    """The server holds each first click until the second arrives, so the browser surely sends both."""
    both, decide = threading.Barrier(2, timeout=60), overrides.decide
    monkeypatch.setattr(overrides, "decide", lambda *arguments: (both.wait(), decide(*arguments))[1])
    page = at(f"lookup?q={GAME}")
    for button in ("Accept gaming", "Remove override"):
        page.get_by_role("button", name=button).evaluate(
            "button => { button.click(); setTimeout(() => button.click(), 300) }"
        )
        expect(page.get_by_role("button", name=button)).to_have_count(0)
        expect(page.get_by_text("Saved 1 decision")).to_be_visible()
    (only,) = overrides.history(sample, GAME)
    assert only.ended_by == "ada"


def test_the_report_is_one_file(sample, open_page):  # noqa: F811
    report, asked, page = sample.root / "report.html", [], open_page()
    write_report(sample, sample.published_file.resolve(), report)
    page.on("request", lambda request: asked.append(request.url))
    page.goto(report.as_uri())
    assert asked == [report.as_uri()]
    expect(page.get_by_role("img", name="Share of calls by usage")).to_be_visible()
    expect(page.get_by_role("cell", name=MARKUP, exact=True)).to_be_visible()
