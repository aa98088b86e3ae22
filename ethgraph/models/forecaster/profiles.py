"""The features of each wallet, each contract, and each link between the two.

All are float16. The tables of wallets and contracts end with a blank row, which -1 finds, and their last
columns are the categories. Changing a feature changes what saved weights mean: raise `stored.FORMAT`.
"""

from collections.abc import Iterable, Iterator

import numpy as np

from ethgraph.graph.tables import NO_DATA, UNKNOWN
from ethgraph.models.forecaster.history import LONG_AGO, History, Links, decay
from ethgraph.taxonomy import CATEGORIES

APPROVE, TRANSFER = 0x095EA7B3, 0xA9059CBB
CONTRACT_FEATURES, LINK_FEATURES, WALLET_FEATURES = 34, 16, 49
FRESHNESS = 1
"""The column of a link's profile that says how lately it was used."""
MOMENT = 0.005
"""In horizons. Added to an age before its logarithm is taken."""
TOLD_TO_WALLETS = 8
"""A wallet's profile has this many of the first features of the contract that it called last."""


def contract_profiles(history: History, category: np.ndarray) -> np.ndarray:
    """`category` has each contract's index in CATEGORIES, or -1."""
    calls = history.calls

    def total(weights: np.ndarray | None) -> np.ndarray:
        return np.bincount(calls.target, weights, len(history.contracts))

    recent = 1 / (1 + calls.age) ** 2
    recent_users = total(recent)

    def mean(values: np.ndarray) -> np.ndarray:
        return total(values * recent) / recent_users

    breadth = np.diff(history.call_offsets)[calls.wallet]
    # A forecast is about wallets that were seen before, so their uptake matters more than newcomers'.
    seen_before = _first_ages(history)[calls.wallet] > calls.first_age + 0.1
    oldest = np.zeros(len(history.contracts), np.float32)
    np.maximum.at(oldest, calls.target, calls.first_age)
    columns = [
        np.log(total(None)),
        np.log(_return_rates(calls, calls.target, len(history.contracts))),
        mean(np.log(breadth)),
        *(np.log(total(decay(calls.age, half_life)) + 0.01) for half_life in (1 / 32, 1 / 8, 1 / 2, 2)),
        *(np.log(total(decay(calls.first_age, half_life)) + 0.1) for half_life in (1 / 8, 1 / 2)),
        *(np.log(total(decay(calls.first_age, h) * seen_before) + 0.1) for h in (1 / 8, 1 / 2, 2)),
        *(np.log(total(decay(calls.age, h) * (calls.periods > 1)) + 0.1) for h in (1 / 8, 1)),
        decay(oldest, 1 / 8),
        decay(oldest, 1 / 2),
        mean(np.log(calls.calls)),
        mean(calls.eth > 0),
        mean(np.log1p(calls.eth * 100)),
        mean(calls.failed / calls.calls),
        mean(breadth == 1),
        mean(np.arange(len(calls)) == history.call_offsets[calls.wallet]),
        *(mean(calls.selector == selector) for selector in (APPROVE, TRANSFER, NO_DATA)),
        *(category == index for index in range(len(CATEGORIES))),
    ]
    return _table(columns, len(history.contracts), CONTRACT_FEATURES)


class LinkProfiles:
    """Worked out for the rows of `History.calls` that are asked for, since there are many."""

    def __init__(self, history: History) -> None:
        self._calls, self._starts = history.calls, history.call_offsets
        self._selectors, selector = np.unique(history.calls.selector, return_inverse=True)
        self._return_rates = _return_rates(history.calls, selector, len(self._selectors))

    def __getitem__(self, rows: np.ndarray) -> np.ndarray:
        calls = self._calls[rows]
        latest = self._starts[calls.wallet]
        columns = [
            np.ones(len(calls), np.float32),
            _freshness(calls.age),
            _freshness(calls.previous_age),
            _freshness(calls.first_age),
            _freshness(calls.age - self._calls.age[latest]),
            1 / (1 + rows - latest),
            np.log(calls.periods),
            np.log(calls.calls),
            calls.recent_periods,
            np.log1p(calls.recent_calls),
            calls.failed / calls.calls,
            np.log1p(calls.eth * 100),
            np.log(self._return_rates[self._selectors.searchsorted(calls.selector)]),
            *(calls.selector == selector for selector in (APPROVE, TRANSFER, UNKNOWN)),
        ]
        return _table(columns, len(calls), LINK_FEATURES)[:-1]


def wallet_profiles(history: History, contracts: np.ndarray) -> np.ndarray:
    """`contracts` has their profiles."""
    count, calls, receipts = len(history.wallets), history.calls, history.receipts
    has_called = np.diff(history.call_offsets) > 0
    last_calls = calls[history.call_offsets[:-1][has_called]]

    def total(links: Links, weights: np.ndarray | None) -> np.ndarray:
        return np.bincount(links.wallet, weights, count)

    def columns() -> Iterator[np.ndarray]:
        last_age = np.full(count, LONG_AGO, np.float32)
        for links in (calls, history.transfers):
            age = np.full(count, LONG_AGO, np.float32)
            np.minimum.at(age, links.wallet, links.age)
            last_age = np.minimum(last_age, age)
            yield _freshness(age)
            for weights in (None, links.calls, links.periods - 1, links.eth * 100):
                yield _log_rate(total(links, weights), history)
            for weights in (links.recent_periods, links.recent_calls):
                yield np.log1p(total(links, weights) / (1 - 0.5**history.span))
            for weights in (decay(links.age, 1 / 8), decay(links.first_age, 1 / 2)):
                yield np.log1p(total(links, weights))
        for marks in (calls.selector == APPROVE, calls.selector == TRANSFER, calls.eth > 0):
            yield _log_rate(total(calls, marks), history)
        first_age = _first_ages(history)
        yield _freshness(first_age)
        yield _freshness(first_age - last_age)
        yield _freshness(receipts.ages[:, 0])
        yield receipts.ages[:, 0] < last_age
        yield _log_rate(receipts.count, history)
        yield np.log1p(receipts.last_eth * 100)

        for values in (
            *contracts[last_calls.target, :TOLD_TO_WALLETS].T,
            *(last_calls.selector == selector for selector in (APPROVE, TRANSFER, UNKNOWN)),
            np.log1p(last_calls.eth * 100),
            _log_rate(last_calls.calls, history),
        ):
            yield total(last_calls, values)
        recent = decay(calls.age, 2)
        share = recent / (total(calls, recent) + 0.1)[calls.wallet]
        for marks in contracts.T[-len(CATEGORIES) :]:
            yield total(calls, share * np.ascontiguousarray(marks)[calls.target])

    return _table(columns(), count, WALLET_FEATURES)


def _table(columns: Iterable[np.ndarray], rows: int, width: int) -> np.ndarray:
    table = np.zeros((width, rows + 1), np.float16)
    for place, column in zip(table, columns, strict=True):
        place[:-1] = column
    return table.T.copy()


def _log_rate(total: np.ndarray, history: History) -> np.ndarray:
    """A plain total grows with the window, which is longer when a model is used than when it learnt."""
    return np.log1p(total * (4 / history.span))


def _freshness(age: np.ndarray) -> np.ndarray:
    """From about 10 for the present down to 0 for long ago."""
    return np.log((LONG_AGO + MOMENT) / (np.minimum(age, LONG_AGO) + MOMENT))


def _first_ages(history: History) -> np.ndarray:
    first = np.zeros(len(history.wallets), np.float32)
    for links in (history.calls, history.transfers):
        np.maximum.at(first, links.wallet, links.first_age)
    return first


def _return_rates(calls: Links, group: np.ndarray, groups: int) -> np.ndarray:
    """The share of each group's links that were used again, of those that had the time to be."""
    chance = 1 - decay(calls.first_age, 1)
    return (np.bincount(group, calls.periods > 1, groups) + 0.2) / (np.bincount(group, chance, groups) + 2)
