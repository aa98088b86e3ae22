"""Which guesses are good enough to publish: a threshold for each predicted class."""

import numpy as np

from ethgraph.graph.tables import NO_DATA
from ethgraph.models.classifier.evidence import Evidence
from ethgraph.models.classifier.examples import CLASSES, EVERY_FOLD, VISIBLE, Examples
from ethgraph.models.classifier.functions import STANDARDS
from ethgraph.taxonomy import CATEGORIES

MIN_DAPPS = 10
MANY_DAPPS = 100
LEAST_PROBABILITY = 0.6
"""However precise a class is on the whole, a near toss-up is no answer."""
TELLING_SHARE = 0.25
"""Of a contract's calls, the least that counts as evidence."""
LIKELY, SURE = 0.75, 0.9
NEVER = 2.0
"""A threshold that no probability reaches."""


def knows_other(examples: Examples) -> bool:
    """Without examples of `other`, every token and bot would be forced into a dapp's category."""
    return bool(examples.dapps_by_class()[CATEGORIES.index("other")] >= MIN_DAPPS)


def bars_of(evidence: Evidence, nodes: np.ndarray) -> np.ndarray:
    """The probability that each contract needs on account of thin evidence, whatever its class.

    None for the calls of a token standard. LIKELY for other calls or code that the model can read: tokens
    are so many and so easy that a class's precision says little about the rest. SURE for unknown functions,
    such as those of bots. NEVER with no successful call, or little but plain transfers, which a wallet, a
    lottery and a Ponzi scheme all take.
    """
    profiles = evidence.profiles
    functions = ~np.isin(profiles.functions.selectors, [NO_DATA, 0])
    called, in_code = evidence.readable(nodes, functions)
    cases = [
        profiles.calls[nodes] == 0,
        profiles.called[nodes] @ np.isin(profiles.functions.selectors, list(STANDARDS)) >= TELLING_SHARE,
        (called >= TELLING_SHARE) | (in_code > 0),
        profiles.called[nodes] @ functions >= TELLING_SHARE,
    ]
    return np.select(cases, [NEVER, 0, LIKELY, SURE], NEVER)


def thresholds_by_scorer(
    held_out: np.ndarray, bars: np.ndarray, examples: Examples, precision: float
) -> np.ndarray:
    """[scorers, CLASSES], from `Classifier.held_out`.

    A threshold flatters the guesses that it was chosen on, unless they are many. So a small class is
    published for unlabelled contracts only if the folds, each under the thresholds of the other four, had
    `precision`.
    """
    held_out = held_out * (held_out.max(axis=2) >= bars)[:, :, None]
    thresholds = np.full((len(VISIBLE), CLASSES), NEVER)
    for scorer, guesses in enumerate(held_out):
        seen = VISIBLE[scorer][examples.folds]
        thresholds[scorer] = fit_thresholds(guesses[seen], examples[seen], precision)
    guess = held_out[EVERY_FOLD].argmax(axis=1)
    answered = held_out[EVERY_FOLD].max(axis=1) >= thresholds[examples.folds, guess]
    for category in range(CLASSES):
        tried = examples[answered & (guess == category)]
        confirmed = len(tried) and (tried.truth == category).mean() >= precision
        if not confirmed and len(set(tried.dapps)) < MANY_DAPPS:
            thresholds[EVERY_FOLD, category] = NEVER
    return thresholds


def fit_thresholds(probabilities: np.ndarray, examples: Examples, precision: float) -> np.ndarray:
    """For each class, the lowest probability from which held-out guesses had `precision`, or NEVER."""
    thresholds = np.full(CLASSES, NEVER)
    guess, confidence = probabilities.argmax(axis=1), probabilities.max(axis=1)
    for category in range(CLASSES):
        rows = np.flatnonzero((guess == category) & (confidence >= LEAST_PROBABILITY))
        rows = rows[np.argsort(-confidence[rows], kind="stable")]
        right, answered = examples.truth[rows] == category, np.arange(1, len(rows) + 1)
        new_dapp = np.zeros(len(rows), bool)
        new_dapp[np.unique(examples.dapps[rows], return_index=True)[1]] = True
        # Each dapp also counts once, by its surest contract, so that one large dapp cannot carry a class.
        dapps = np.cumsum(new_dapp)
        precise = _surely(np.cumsum(right), answered, precision)
        precise &= np.cumsum(right & new_dapp) >= precision * dapps
        ends_a_tie = np.diff(confidence[rows], append=0) < 0
        cuts = np.flatnonzero(precise & (dapps >= MIN_DAPPS) & right & ends_a_tie)
        if len(cuts):
            thresholds[category] = confidence[rows[cuts[-1]]]
    return thresholds


def _surely(right: np.ndarray, answered: np.ndarray, precision: float) -> np.ndarray:
    """By half a standard error, since the best of many cuts owes something to luck."""
    return right >= precision * answered + np.sqrt(answered * precision * (1 - precision)) / 2
