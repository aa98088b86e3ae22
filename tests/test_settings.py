import re

import pytest

from ethgraph.errors import EthgraphError
from ethgraph.home import Home
from ethgraph.pipeline.setup import init
from ethgraph.settings import load


def test_a_variable_overrides_one_setting_and_keeps_its_neighbours(tmp_path, monkeypatch):
    home = init(Home(tmp_path), forecast={"horizon": 3, "active_days": 5})
    monkeypatch.setenv("ETHGRAPH_FORECAST__HORIZON", "9")
    forecast = home.settings.forecast
    assert (forecast.horizon, forecast.active_days) == (9, 5)


@pytest.mark.parametrize("source", ["files", "bigquery", "aws", "simulator"])
def test_each_commented_default_is_the_real_default(tmp_path, source):
    home = init(Home(tmp_path), source)
    text, uncommented = re.subn(r"^# (\w+ = .*[^\[\n])$", r"\1", home.settings_file.read_text(), flags=re.M)
    (tmp_path / "all.toml").write_text(text)
    assert uncommented > 20
    assert load(tmp_path / "all.toml").model_dump() == home.settings.model_dump()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[forecast]\nhorizn = 3", "unknown setting forecast.horizn .* did you mean forecast.horizon"),
        ("[forecast]\nhorizon = 0", "forecast.horizon = 0 .* greater than 0"),
        ("horizon = 3", "did you mean forecast.horizon"),
        ('period = "week"', "period = 'week' .* 'day' or 'hour'"),
        ("period = day", "line 1"),
        ('[source]\nstart = "01/02/2024"', "source.start = .* ambiguous; write it as 2024-10-19"),
        ('period = "hour"\n[source]\nkind = "aws"', "whole days"),
        ('chain = "base"\n[source]\nkind = "bigquery"', "Ethereum only: .* `ethgraph import`"),
        ('chain = "polygon"', "chain = 'polygon' .* 'base'"),
    ],
)
def test_a_mistyped_setting_is_named(tmp_path, text, message):
    (tmp_path / "ethgraph.toml").write_text(text)
    with pytest.raises(EthgraphError, match=message):
        load(tmp_path / "ethgraph.toml")


@pytest.mark.parametrize("name", ["ETHGRAPH_FORECAST__HORIZN", "ETHGRAPH_FORCAST__HORIZON"])
def test_a_mistyped_variable_is_named(home, monkeypatch, name):
    monkeypatch.setenv(name, "3")
    with pytest.raises(EthgraphError, match=r"did you mean forecast"):
        load(home.settings_file)


def test_a_file_saved_by_notepad_reads_the_same(home):
    clean = home.settings
    home.settings_file.write_text(home.settings_file.read_text(), encoding="utf-8-sig", newline="\r\n")
    assert load(home.settings_file) == clean


@pytest.mark.parametrize(
    "start", ["2024-10-19", '"2024-10-19"', '"19/10/2024"', '"10/19/2024"', '"19 Oct 2024"']
)
def test_a_choice_may_be_in_any_case_and_a_date_in_any_clear_spelling(tmp_path, start):
    (tmp_path / "ethgraph.toml").write_text(f'[source]\nkind = "AWS"\nstart = {start}')
    source = load(tmp_path / "ethgraph.toml").source
    assert (source.kind, f"{source.start:%Y-%m-%d}") == ("aws", "2024-10-19")
