"""Co-use: the contracts that go with each trait.

A trait is something that wallets can have in common, such as a contract called or a payer. A wallet has a
bounded number of traits and lends a bounded number of contracts to each, so the work is linear in wallets,
whatever the hubs and bots.
"""

from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from ethgraph.graph.compiled import inlined, kernel, unsigned
from ethgraph.models.forecaster.history import PAYERS, History, Links, decay, offsets


class Kind(IntEnum):
    CONTRACT = 0
    PAYEE = 1
    PAYER = 2
    AMOUNT = 3
    """A contract, and the ether that a call to it carried, to a factor of two."""
    METHOD = 4
    """A contract and a selector."""
    SELECTOR = 5
    """A selector on any contract, with ether or without."""


LATEST = {
    Kind.CONTRACT: 24,
    Kind.PAYEE: 4,
    Kind.PAYER: PAYERS,
    Kind.AMOUNT: 3,
    Kind.METHOD: 4,
    Kind.SELECTOR: 2,
}
"""How many traits of each kind a wallet has at most."""
LENT = 48
"""How many of its latest contracts a wallet lends to each of its traits."""
KEPT = 128
"""How many contracts a trait keeps."""
SHRINKAGE = 5
"""Users added to each trait, so that a rare one says little."""
VISIT = 0.1
"""In horizons. A call after a longer wait belongs to another visit."""
RATES = 4
RECENTLY, EVER, AFTERWARDS, ON_RETURN = range(RATES)
"""The share of a trait's users that called a contract recently, that ever did, that took it up after the
trait, and that did so on a later visit."""


class Traits(NamedTuple):
    """The traits of wallet w are the rows from `starts[w]` to `starts[w + 1]`, by kind, the latest first."""

    starts: np.ndarray
    wallet: np.ndarray
    trait: np.ndarray
    """A contract's trait has the contract's number."""
    kind: np.ndarray
    age: np.ndarray
    first_age: np.ndarray
    user_starts: np.ndarray
    users: np.ndarray
    """The rows above by trait, the latest first; those of trait q start at `user_starts[q]`."""
    place: np.ndarray
    """Where each row is in `users`."""


class CoUse(NamedTuple):
    """The contracts of trait q are the rows from `starts[q]` to `starts[q + 1]`."""

    starts: np.ndarray
    contract: np.ndarray
    rates: np.ndarray
    """[rows, RATES]."""


def find_traits(history: History) -> Traits:
    wallet, trait, kind, age, first_age, count = _by_wallet(history)
    # The bits of positive floats sort as the floats do.
    users = np.argsort((trait.astype(np.int64) << 32) | age.view(np.int32), kind="stable").astype(np.int32)
    place = np.empty_like(users)
    place[users] = np.arange(len(users), dtype=np.int32)
    starts = offsets(wallet, len(history.wallets))
    return Traits(starts, wallet, trait, kind, age, first_age, offsets(trait, count), users, place)


def _by_wallet(history: History) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray, int]:
    """Each row's wallet, trait, kind, age and first age; and how many distinct traits there are."""
    parts, count = [], 0
    for kind, (wallet, keys, age, first_age) in enumerate(_by_kind(history)):
        distinct, trait = (
            (history.contracts, keys) if kind == Kind.CONTRACT else np.unique(keys, return_inverse=True)
        )
        kinds = np.full(len(trait), kind, np.int8)
        parts.append((wallet.astype(np.int32), trait.astype(np.int32) + count, kinds, age, first_age))
        count += len(distinct)
    columns = list(zip(*parts, strict=True))
    order = np.argsort(np.concatenate(columns[0]), kind="stable")
    parts.clear()  # So that each column is freed once it is sorted.
    wallet, trait, kinds, age, first_age = (np.concatenate(columns.pop(0))[order] for _ in range(5))
    return wallet, trait, kinds, age, first_age, count


def _by_kind(history: History) -> Iterator[tuple[np.ndarray, ...]]:
    calls, transfers, receipts = history.calls, history.transfers, history.receipts
    paid, contract = receipts.payers >= 0, calls.target.astype(np.int64) << 33
    amount = np.log2(calls.eth / calls.calls + 1e-6).clip(max=64) + 30
    yield _latest(calls, calls.target, Kind.CONTRACT)
    yield _latest(transfers, transfers.target, Kind.PAYEE)
    yield np.nonzero(paid)[0], receipts.payers[paid], receipts.ages[paid], receipts.ages[paid]
    yield _latest(calls, contract + amount.astype(int), Kind.AMOUNT)
    yield _latest(calls, contract + calls.selector, Kind.METHOD)
    yield _latest(calls, 2 * calls.selector + (calls.eth > 0), Kind.SELECTOR)


def count_co_use(history: History, traits: Traits) -> CoUse:
    calls = history.calls
    lent = np.minimum(np.diff(history.call_offsets), LENT)
    users = np.diff(traits.user_starts)
    rows = int(np.minimum(np.bincount(traits.trait, lent[traits.wallet], len(users)), KEPT)[users > 1].sum())
    table = CoUse(
        np.zeros_like(traits.user_starts), np.empty(rows, np.int32), np.empty((rows, RATES), np.float32)
    )
    weights = np.stack(
        [np.minimum(calls.recent_calls, 1), decay(calls.first_age, 1), decay(calls.first_age, 4)], axis=1
    )
    sums = np.zeros((len(history.contracts), RATES), np.float32)
    _count(traits, history.call_offsets, calls.target, calls.age, calls.first_age, weights, sums, table)
    return CoUse(table.starts, table.contract[: table.starts[-1]], table.rates[: table.starts[-1]])


def _latest(links: Links, keys: np.ndarray, kind: Kind) -> tuple[np.ndarray, ...]:
    kept, limit = np.ones(len(links), bool), LATEST[kind]
    kept[limit:] = links.wallet[limit:] != links.wallet[:-limit]
    return links.wallet[kept], keys[kept], links.age[kept], links.first_age[kept]


@kernel
def keep_best(items: np.ndarray, count: int, scores: np.ndarray, limit: int) -> int:
    """Moves the `limit` best of the first `count` items to the front, in any order. Returns how many."""
    # The front is a heap with the worst on top, so most items take one comparison.
    if count > limit > 0:
        for place in range(limit // 2, -1, -1):
            _sink(items, scores, place, limit)
        for place in range(limit, count):
            if scores[unsigned(items[place])] > scores[items[0]]:
                items[0], items[place] = items[place], items[0]
                _sink(items, scores, 0, limit)
    return min(count, limit)


@inlined
def _sink(heap: np.ndarray, scores: np.ndarray, place: int, length: int) -> None:
    item = heap[place]
    while 2 * place + 1 < length:
        child = 2 * place + 1
        child += scores[heap[min(child + 1, length - 1)]] < scores[heap[child]]
        if scores[heap[child]] >= scores[item]:
            break
        heap[place], place = heap[child], child
    heap[place] = item


@kernel
def _count(
    traits: Traits,
    call_starts: np.ndarray,
    target: np.ndarray,
    age: np.ndarray,
    first_age: np.ndarray,
    weights: np.ndarray,
    sums: np.ndarray,
    table: CoUse,
) -> None:
    found, strength = np.empty(len(sums), np.int32), np.zeros(len(sums), np.float32)
    for trait in range(len(table.starts) - 1):
        first, last = traits.user_starts[trait], traits.user_starts[trait + 1]
        count, recent_users = 0, 0.0
        # With one user, a trait would only tell that wallet its own history.
        for place in range(first, last if last - first > 1 else first):
            row = traits.users[place]
            recent_users += 2.0 ** -traits.age[row]
            start, end = call_starts[traits.wallet[row]], call_starts[traits.wallet[row] + 1]
            # A bot that calls everything says little about any one contract.
            share = min(1.0, 3 / (end - start + 1))
            for link in range(start, min(end, start + LENT)):
                contract = target[link]
                if strength[contract] == 0:
                    found[count] = contract
                    count += 1
                wait = traits.first_age[row] - first_age[link]
                sums[contract, RECENTLY] += weights[link, 0]
                sums[contract, EVER] += share
                sums[contract, AFTERWARDS] += share * weights[link, 1] * (wait > 0)
                sums[contract, ON_RETURN] += share * weights[link, 2] * (wait > VISIT)
                strength[contract] += share * (0.5 + weights[link, 0] + (wait > VISIT))
        start, kept = table.starts[trait], keep_best(found, count, strength, KEPT)
        table.starts[trait + 1] = start + kept
        for index in range(count):
            contract = found[index]
            for rate in range(RATES):
                if index < kept:
                    table.contract[start + index] = contract
                    users = recent_users if rate == AFTERWARDS else last - first
                    table.rates[start + index, rate] = sums[contract, rate] / (users + SHRINKAGE)
                sums[contract, rate] = 0
            strength[contract] = 0
