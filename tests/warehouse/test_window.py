from datetime import timedelta

from ethgraph.home import Home
from ethgraph.pipeline.setup import init
from ethgraph.warehouse.window import window
from tests.chain import day, load_days, transaction


def sized(**days):
    return {int(name[1:]): [transaction("a", "b")] * count for name, count in days.items()}


def test_a_thin_period_is_in_the_window_but_does_not_move_it(tmp_path):
    home = init(Home(tmp_path), graph={"window_days": 2})
    load_days(home, sized(d0=100, d1=100, d2=90, d365=4))

    found = window(home)
    assert (found.periods, found.thin) == ([day(1), day(2), day(365)], {day(365)})
    assert (found.through, found.until) == (day(2).end, day(365).end)
    assert window(home, day(2).end - timedelta(hours=1)).periods == [day(0), day(1)]


def test_periods_are_thin_even_when_they_are_most_of_the_home(home):
    load_days(home, sized(d0=100, d1=5, d2=1, d3=2, d4=1))
    assert window(home).thin == {day(2), day(3), day(4)}
