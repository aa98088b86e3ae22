"""How a home's model and the starter share the say on a contract that has no label.

A few labels cannot teach what a bridge is. So the starter keeps the say where the home has few labels of the
kind that it sees, and loses it where the home's model did better on them.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ethgraph.models.classifier.classes import Classes
from ethgraph.models.classifier.examples import Examples

HEAD_START = 10
"""The starter begins as if it had done better on this many dapps of each class."""
ROUNDS = 3


@dataclass(frozen=True)
class Sharing:
    shares: np.ndarray
    """[values]: the starter's say where it guesses each."""
    likeness: np.ndarray
    """[classes, classes]: for a usage that the starter does not know, in the column, how far its examples
    looked like each class to the starter. 0 for the other columns."""

    @classmethod
    def fit(
        cls, home: np.ndarray, starter: np.ndarray, known: np.ndarray, examples: Examples, classes: Classes
    ) -> Self:
        """From the probabilities that both gave the examples, and the classes that the starter knows."""
        truth, weights = examples.truth(classes), 1 / examples.copies(classes)
        new = ~known[truth] & (examples.usages != "")
        likeness = starter.T @ (np.eye(len(classes))[truth] * (weights * new)[:, None])
        likeness /= np.maximum(likeness.max(axis=0), 1e-9)

        guessed = classes.chances(starter) * (weights * ~new)[:, None]
        ours, theirs = (classes.chances(x)[np.arange(len(truth)), truth] + 1e-3 for x in (home, starter))
        # Where it does worse on the whole, as on another chain, its head start shrinks.
        standing = (HEAD_START + (theirs / (theirs + ours)) @ (weights * ~new)) / (
            HEAD_START + weights @ ~new
        )
        shares, start = np.full(len(classes), 0.5), HEAD_START * min(2 * standing, 1) ** 4
        for _ in range(ROUNDS):
            say = starter @ shares
            credit = say * theirs / (say * theirs + (1 - say) * ours)
            shares = (start + credit @ guessed) / (start + guessed.sum(axis=0))
        return cls(shares.astype(np.float32), likeness.astype(np.float32))

    def __call__(self, home: np.ndarray, starter: np.ndarray) -> np.ndarray:
        say = (starter @ self.shares)[:, None]
        # The starter gives way to a new usage on the contracts that it would mistake for one.
        conceded = home * (starter @ self.likeness)
        return (1 - say) * home + say * (conceded + (1 - conceded.sum(axis=1, keepdims=True)) * starter)
