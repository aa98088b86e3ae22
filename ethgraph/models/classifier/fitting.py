"""Fits a model for each fold. Nothing that scores a fold has seen a label of it, not even at second hand.

So a fold's blend and thresholds come from models that left out two folds: that one, and the one guessed.
"""

from dataclasses import replace
from itertools import combinations

import numpy as np

from ethgraph.models.classifier.abstention import bars_of
from ethgraph.models.classifier.blend import Blend, fit_blend
from ethgraph.models.classifier.ensemble import MEMBERS, Effort, Ensemble, fit_ensemble
from ethgraph.models.classifier.evidence import Evidence, Rows
from ethgraph.models.classifier.examples import CLASSES, EVERY_FOLD, FOLDS, VISIBLE, Examples
from ethgraph.models.classifier.model import Classifier
from ethgraph.models.classifier.profiles import chunks
from ethgraph.models.classifier.resemblance import fit_exemplars


def fit(evidence: Evidence, examples: Examples, effort: Effort) -> Classifier:
    rows = evidence.rows(examples.nodes)
    members, opinions = cross_fit(evidence, rows, examples, effort)
    blends, held_out = calibrate(opinions, examples)
    return Classifier(
        scheme=evidence.scheme,
        examples=examples,
        exemplars=fit_exemplars(rows.own, examples),
        members=members,
        blends=blends,
        held_out=held_out,
        bars=bars_of(evidence, examples.nodes),
    )


def cross_fit(
    evidence: Evidence, rows: Rows, examples: Examples, effort: Effort
) -> tuple[list[Ensemble], np.ndarray]:
    """Each fold's members, and opinions, [FOLDS, examples, MEMBERS, CLASSES].

    Opinion [k, i] is that of members that saw neither fold k nor the fold of example i.
    """
    opinions = np.zeros((FOLDS, len(examples), len(MEMBERS), CLASSES), np.float32)

    def leave_out(one: int, other: int, effort: Effort) -> Ensemble:
        members = fit_ensemble(evidence, rows, examples, VISIBLE[one] & VISIBLE[other], effort)
        for unseen, guessed in {(one, other), (other, one)}:
            for part in chunks(np.flatnonzero(examples.folds == guessed)):
                around = evidence.around(examples.nodes[part])
                opinions[unseen, part] = members(rows[part], around, evidence.widths)[0]
        return members

    for one, other in combinations(range(FOLDS), 2):
        leave_out(one, other, replace(effort, trees=-(-effort.trees // 2)))
    return [leave_out(fold, fold, effort) for fold in range(FOLDS)], opinions


def calibrate(opinions: np.ndarray, examples: Examples) -> tuple[list[Blend], np.ndarray]:
    """Each fold's blend, and `Classifier.held_out`."""
    others = [examples.folds != fold for fold in range(FOLDS)]
    blends = [fit_blend(opinions[fold, rows], examples.truth[rows]) for fold, rows in enumerate(others)]
    held_out = np.zeros((FOLDS + 1, len(examples), CLASSES), np.float32)
    held_out[:FOLDS] = [blend(guesses) for blend, guesses in zip(blends, opinions, strict=True)]
    held_out[EVERY_FOLD] = held_out[examples.folds, np.arange(len(examples))]
    return blends, held_out
