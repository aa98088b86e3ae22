import pytest

from ethgraph.models.forecaster.dapps import unlabelled_siblings
from tests.models.forecaster.world import Call, names_of, snapshot_from

DAPPS = {"c pool": "lender", "c maker": "lender", "c game": "arcade"}
STRANGERS = [(f"c other{n}", f"w stranger{n}", "c factory") for n in range(3)]
CASES = {
    "one deployer": ([("c pool", "w team", None), ("c it", "w team", None)], [], True),
    "one factory": ([("c pool", None, "c factory"), ("c it", "w any", "c factory")], [], True),
    "the dapp's own factory": ([("c it", "w any", "c maker")], [], True),
    "one implementation": ([], [("c pool", "c code"), ("c it", "c code")], True),
    "a labelled implementation": ([], [("c it", "c pool")], True),
    "the team, through a public factory": (
        [*STRANGERS, ("c pool", "w team", None), ("c it", "w team", "c factory")],
        [],
        True,
    ),
    "deployers that are not known": ([("c pool", None, None), ("c it", None, None)], [], False),
    "a public factory": (
        [*STRANGERS, ("c pool", "w a", "c factory"), ("c it", "w b", "c factory")],
        [],
        False,
    ),
    "a user who made the dapp's pool": (
        [*STRANGERS, ("c pool", "w user", "c factory"), ("c it", "w user", None)],
        [],
        False,
    ),
    "a user of the dapp's own factory": (
        [("c pool", "w user", "c maker"), ("c it", "w user", None)],
        [],
        False,
    ),
    "a deployer of two dapps": (
        [(name, "w agency", None) for name in ("c pool", "c game", "c it")],
        [],
        False,
    ),
    "an implementation that strangers deploy": (
        [(name, by, None) for name, by, _ in STRANGERS],
        [(name, "c code") for name in ("c pool", "c it", "c other0", "c other1", "c other2")],
        False,
    ),
    "an implementation of very many": (
        [],
        [(name, "c code") for name in ("c pool", "c it", *(f"c safe{n}" for n in range(100)))],
        False,
    ),
    "two dapps' claims": (
        [("c pool", "w team", None), ("c it", "w team", None)],
        [("c it", "c game")],
        False,
    ),
}


@pytest.mark.parametrize(("made", "proxies", "counts"), CASES.values(), ids=CASES)
def test_a_contract_is_a_dapps_by_an_origin_that_is_not_public(made, proxies, counts, tmp_path):
    names = {*DAPPS, *(row[0] for row in made), *(name for row in proxies for name in row)}
    calls = [Call(0, "w", name) for name in names]
    snapshot = snapshot_from(calls, tmp_path, range(1), made=[(*row, 0) for row in made], proxies=proxies)
    node_of = {name: node for node, name in enumerate(names_of(snapshot, slice(snapshot.contracts)))}
    found = unlabelled_siblings(snapshot, {node_of[name]: dapp for name, dapp in DAPPS.items()})
    assert found == ({node_of["c it"]: "lender"} if counts else {})
