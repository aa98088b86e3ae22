"""Which guesses are published.

A contract gets its likeliest usage, or else its likeliest category, if the probability reaches that answer's
threshold. The threshold is the lowest probability above a half from which such guesses were precise enough on
at least MIN_DAPPS held-out dapps.
"""

from dataclasses import dataclass

import numpy as np

from ethgraph.models.classifier.classes import Classes
from ethgraph.taxonomy import CATEGORIES

MIN_DAPPS = 10
STEPS = np.arange(51, 100, dtype=np.float32) / 100
"""The thresholds that are tried."""
MOST_OF_A_DAPP = 25
"""A dapp counts as at most this many guesses, so that no large one carries a class."""
NEVER = 2.0
"""A threshold that no probability reaches."""
ACCUSATION, ACCUSATION_PRECISION = "high-risk", 0.9


@dataclass(frozen=True)
class Thresholds:
    """A row for each value. The dapps and precision are at the threshold, or else at the first step."""

    needed: np.ndarray
    """The precision that it has to reach."""
    threshold: np.ndarray
    dapps: np.ndarray
    precision: np.ndarray


def record_of(chances: np.ndarray, right: np.ndarray, dapps: np.ndarray) -> np.ndarray:
    """[values, STEPS, 3]: the dapps with a guess of each value from each step up, the guesses, and the right ones.

    `chances` and `right` are [examples, values]. The records of different dapps add up.
    """
    dapp = np.unique(dapps, return_inverse=True)[1]
    record = np.zeros((chances.shape[1], len(STEPS), 3), np.float32)
    for value in range(len(record)):
        rows = np.flatnonzero((chances[:, value] >= STEPS[0]) & ~np.isnan(right[:, value]))
        guessed, group = np.unique(dapp[rows], return_inverse=True)
        reached = chances[rows, value, None] >= STEPS
        guesses, hits = np.zeros((2, len(guessed), len(STEPS)))
        np.add.at(guesses, group, reached)
        np.add.at(hits, group, reached * right[rows, value, None])
        weights = MOST_OF_A_DAPP / np.maximum(guesses, MOST_OF_A_DAPP)
        record[value] = np.stack([guesses > 0, guesses * weights, hits * weights], axis=2).sum(axis=0)
    return record


def thresholds_of(record: np.ndarray, classes: Classes, precision: float, part: float = 1) -> Thresholds:
    """A record of only a `part` of the dapps needs that part of MIN_DAPPS."""
    accuses = classes.categories == CATEGORIES.index(ACCUSATION)
    needed = np.where(accuses, max(precision, ACCUSATION_PRECISION), precision)
    dapps, guesses, hits = np.moveaxis(record, 2, 0)
    reached = np.divide(hits, guesses, out=np.full(dapps.shape, np.nan), where=dapps > 0, dtype=float)
    passes = (dapps >= part * MIN_DAPPS) & (reached >= needed[:, None])
    at = np.arange(len(classes)), passes.argmax(axis=1)
    return Thresholds(needed, np.where(passes[at], STEPS[at[1]], NEVER), dapps[at].astype(int), reached[at])
