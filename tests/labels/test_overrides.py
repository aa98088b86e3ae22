import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from ethgraph.errors import EthgraphError
from ethgraph.pipeline import labels
from ethgraph.state import overrides
from ethgraph.state.overrides import Answer, Conflict, Decision, decide
from tests.labels.support import A, B, C, D, command, load, resolved

DEX, GAMES = Answer("exchanges", "dex"), Answer("games")


def standing(home):
    return {address: (str(one.answer), one.who) for address, one in overrides.current(home).items()}


def test_an_override_wins_keeps_the_dapp_and_can_be_undone(home, tmp_path):
    load(home, tmp_path / "mine.csv", "address,category,dapp", f"{A},defi,bank")
    with home.locks.writer():
        labels.set_override(home, A.upper(), "Games", "ana")
        labels.set_override(home, A, "bridge", "ben")
        labels.set_override(home, B, "other", "ben")
    assert resolved(home, "usage, category, dapp, origin, usage_origin, feed") == {
        A: ("bridge", "other", "bank", "override", "override", "ben"),
        B: (None, "other", None, "override", None, "ben"),
    }
    labels.unset_override(home, A, "cy")
    assert resolved(home) == {A: "defi", B: "other"}
    history = [(entry.category, entry.who, entry.ended_by) for entry in overrides.history(home, A)]
    assert history == [("games", "ana", "ben"), ("other", "ben", "cy")]


def test_a_category_keeps_the_labels_usage_unless_it_overrules_it(home, tmp_path):
    load(
        home,
        tmp_path / "mine.csv",
        "address,usage",
        f"{A},fungible_tokens",
        f"{B},cybercrime",
        f"{C},lending",
        f"{D},non_fungible_tokens",
    )
    decide(home, [Decision(one, Answer("defi")) for one in (A, B, C, D)], "ana")
    assert resolved(home, "usage, usage_origin, category") == {
        A: ("fungible_tokens", "label", "defi"),
        B: (None, None, "defi"),
        C: ("lending", "label", "defi"),
        D: ("non_fungible_tokens", "label", "defi"),
    }


def test_set_takes_a_usage_a_dapp_and_a_name_and_the_list_shows_them(home):
    command(home, "set", A, "gambling", "--dapp", "dice", "--name", "Table")
    assert resolved(home, "usage, dapp, name") == {A: (None, "dice", "Table")}
    command(home, "set", A, "gambling", "--usage", "--name", "", "--by", "ana")
    (listed,) = json.loads(command(home, "overrides", "--json"))
    assert [listed[key] for key in ("usage", "dapp", "name", "who")] == ["gambling", "dice", None, "ana"]
    assert A in command(home, "overrides")


def test_a_bad_override_changes_nothing(home):
    with pytest.raises(EthgraphError, match="not an address"):
        labels.set_override(home, "0x12", "defi", "ana")
    with pytest.raises(EthgraphError, match=r"not a category or usage \(bridge\?\)"):
        labels.set_override(home, A, "brige", "ana")
    with pytest.raises(EthgraphError, match="not a usage"):
        labels.set_override(home, A, "defi", "ana", usage=True)
    with pytest.raises(EthgraphError, match="has no override"):
        labels.unset_override(home, A, "ana")
    assert overrides.current(home) == {}


@pytest.mark.parametrize("stale", [GAMES, None])
def test_a_stale_decision_neither_replaces_nor_removes_and_takes_its_batch_with_it(home, stale):
    decide(home, [Decision(A, DEX, 0)], "ana")
    with pytest.raises(Conflict, match=f"ana set {A} to dex") as raised:
        decide(home, [Decision(B, GAMES, 0), Decision(A, stale, 0)], "ben")
    assert (raised.value.addresses, standing(home)) == ([A], {A: ("dex", "ana")})
    assert decide(home, [Decision(B, GAMES, 0), Decision(A, stale, overrides.versions(home)[A])], "ben") == 2


def test_a_removal_counts_as_a_newer_decision(home):
    decide(home, [Decision(A, DEX)], "ana")
    seen = overrides.versions(home)[A]
    decide(home, [Decision(A, None)], "cy")
    with pytest.raises(Conflict, match="cy removed"):
        decide(home, [Decision(A, GAMES, seen)], "ben")


def test_clicks_at_once_do_one_thing(home):
    for answer, seen in ((DEX, 0), (None, 1)):
        with ThreadPoolExecutor(4) as pool:
            clicks = [pool.submit(decide, home, [Decision(A, answer, seen)], "ana") for _ in range(4)]
        assert sorted(click.result() for click in clicks) == [0, 0, 0, 1]
    assert len(overrides.history(home, A)) == 1
