import pytest

from ethgraph.graph.tables import NO_DATA
from ethgraph.models.wallet_kinds import wallet_kinds
from tests.models.forecaster.world import Call, names_of, snapshot_from

TRANSFER, SWAP = 0xA9059CBB, 0x3593564C
PEOPLE = [Call(0, f"w person {n}", "c router", selector=SWAP) for n in range(9)]


def pay(payee, hour=0, eth=1.0, sender="w it", count=1):
    return Call(hour, sender, payee, selector=NO_DATA, eth=eth, count=count)


def kinds(calls, folder, **more):
    calls = PEOPLE + calls
    snapshot = snapshot_from(calls, folder, sorted({int(call.hour) for call in calls}), **more)
    table = wallet_kinds(snapshot)
    rows = zip(table["wallet_kind"].to_pylist(), table["wallet_kind_evidence"].to_pylist(), strict=True)
    return dict(zip(names_of(snapshot, table["node"].to_numpy()).tolist(), rows, strict=True))


@pytest.mark.parametrize(
    ("calls", "nonce", "kind", "evidence"),
    [
        ([pay("w a")], 1999, "exchange", "has sent 2,000 transactions, and does little but move funds"),
        ([Call(0, "w it", "c router", selector=SWAP)], 5000, "automated", "has sent 5,001 transactions"),
        ([pay("w a", eth=1e-12)], 5000, "automated", "has sent 5,001 transactions"),
        (
            [Call(hour, "w it", "c token", selector=TRANSFER) for hour in (0, 5)],
            300,
            "exchange",
            "has sent 301 transactions, and the last 2 do little but move funds",
        ),
        ([pay("w a", eth=1500)], 3, "exchange", "sent 1,500 ether, and does little but move funds"),
        (
            [pay("w a"), *(pay("w it", sender=f"w{n}") for n in range(12))],
            3,
            "exchange",
            "was paid by 12 wallets, and does little but move funds",
        ),
        ([pay(f"w{n}", n) for n in range(12)], None, "automated", "paid 12 wallets in a day"),
        (
            [Call(hour, "w it", "c router", count=150) for hour in (0, 30)],
            None,
            "automated",
            "sent 300 transactions in 2 days",
        ),
    ],
)
def test_behaviour_gives_a_kind_and_says_why(calls, nonce, kind, evidence, tmp_path):
    assert kinds(calls, tmp_path, nonces={"w it": {0: nonce}} if nonce else {}) == {"w it": (kind, evidence)}


@pytest.mark.parametrize(
    "calls",
    [
        [Call(0, "w it", "c router", count=40, selector=SWAP), pay("w a", eth=500)],
        [pay("w a")],
        [Call(0, "w it", "c router"), *(pay("w it", sender=f"w{n}") for n in range(30))],
        [x for day in range(60) for x in (pay(f"w{day}", 24 * day), Call(24 * day, "w it", "c a", count=5))],
    ],
    ids=["a busy trader", "one payment", "a friend of many", "two months of steady use"],
)
def test_a_person_is_ordinary(calls, tmp_path):
    assert kinds(calls, tmp_path, nonces={"w it": {0: 900}}) == {}


def test_a_high_nonce_is_higher_on_a_chain_where_everyones_is(tmp_path):
    nonces = {call.sender: {0: 80} for call in PEOPLE} | {"w person 0": {0: 5000}, "w person 1": {0: 9000}}
    assert list(kinds([], tmp_path, nonces=nonces)) == ["w person 1"]


def test_a_label_outranks_behaviour_and_gives_a_contract_no_kind(tmp_path):
    labels = {"w it": "automated", "w a": "exchange", "c router": "exchange"}
    found = kinds([pay("w a")], tmp_path, nonces={"w it": {0: 9000}}, kinds=labels)
    assert found == {"w it": ("automated", "a label says so"), "w a": ("exchange", "a label says so")}


def test_a_window_with_no_senders_has_no_kinds(tmp_path):
    assert not len(wallet_kinds(snapshot_from([], tmp_path, range(1))))
