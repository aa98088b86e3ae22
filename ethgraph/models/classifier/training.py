"""Trains a home's model, and judges it on the dapps that each fold never saw."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from ethgraph.errors import EthgraphError
from ethgraph.graph.snapshot import Snapshot
from ethgraph.models import gate, starter
from ethgraph.models.classifier import baselines
from ethgraph.models.classifier.abstention import NEVER, record_of
from ethgraph.models.classifier.answers import Answerer, Answers, Reader
from ethgraph.models.classifier.classes import Classes
from ethgraph.models.classifier.ensemble import DRAWS, Effort
from ethgraph.models.classifier.evaluation import LEAST_LIKELY, metrics_of
from ethgraph.models.classifier.evidence import Evidence, Scheme, profiles_around
from ethgraph.models.classifier.examples import EVERY_FOLD, FOLDS, NO_FOLD, Examples, examples_of, hashes
from ethgraph.models.classifier.fitting import answerable, fit_folds, held_out
from ethgraph.models.classifier.model import Classifier, load
from ethgraph.models.classifier.sharing import Sharing
from ethgraph.models.threads import unshared_products
from ethgraph.settings import Settings

FEWEST_DAPPS = 20
"""To train on, and to compare a model with the starter on."""
NEW_TO_STARTER = "new to the starter"
LIKELIHOOD_MARGIN = 0.01
"""The model never rules a class out. Where every guess is right, a rival that does would always beat it."""


@unshared_products()
def train(snapshot: Snapshot, settings: Settings, folder: Path, promoted: Path | None) -> gate.Verdict:
    """Writes a model to `folder`, and judges it against the baselines, the starter and `promoted`."""
    labelled, classes = examples_of(snapshot), Classes.of(snapshot)
    examples = labelled.thinned()
    _require_enough(examples, classes)
    profiles = profiles_around(snapshot, examples.nodes, DRAWS)
    evidence = Evidence(snapshot, profiles, Scheme.fit([(profiles, examples)]), keep=True)
    # What is judged is read from the saved files, as what is published will be.
    fit_folds([(evidence, examples)], classes, Effort.of(settings)).save(folder)
    model, first = load(folder), Reader(load(starter.FOLDER), snapshot, profiles)
    ours = held_out(model, evidence, examples.nodes, examples.folds)
    starters = _guesses(first, examples, np.full(len(examples), EVERY_FOLD))
    known = first.aligned(first.model.taught)
    chances, folds = (
        answerable(ours, profiles, examples, classes),
        [examples.folds == i for i in range(FOLDS)],
    )
    right = examples.right_answers(classes)
    facts = {
        "addresses": snapshot.nodes.address[examples.nodes].view(np.uint8),
        "folds": examples.folds,
        "records": np.array([record_of(chances[rows], right[rows], examples.dapps[rows]) for rows in folds]),
        **vars(Sharing.fit(ours, starters, known, examples, classes)),
    }
    model = replace(model, facts=facts, dapps=examples.dapps.tolist())
    model.save(folder)

    others, remarks = _rivals(model, evidence, ours, examples, snapshot, promoted)
    answers = Answerer(snapshot, profiles, model, settings.classifier.precision).held_out(
        examples.nodes, ours
    )
    calls = profiles.calls[profiles.rows(examples.nodes)]
    metrics = list(metrics_of(gate.MODEL, answers, examples, classes, calls, abstains=True))
    for name, probabilities in others.items():
        metrics += metrics_of(
            name, _unjudged(probabilities, classes), examples, classes, calls, abstains=False
        )
    passed, reason = _judge(ours, others, examples, classes)

    new = ~np.isin(examples.dapps, _learnt_by(first.model, snapshot, labelled))
    if passed and (dapps := len(set(examples.dapps[new]))) >= FEWEST_DAPPS:
        # Such dapps would be scored by the two together, so that is what must be better than the starter.
        together = np.zeros_like(ours)
        for rows in folds:
            sharing = Sharing.fit(ours[~rows], starters[~rows], known, examples[~rows], classes)
            together[rows] = sharing(ours[rows], starters[rows])
        passed, versus = _judge(together[new], {"starter": starters[new]}, examples[new], classes)
        versus = f"on {dapps} dapps that are {NEW_TO_STARTER}, {versus}"
        reason = f"{reason}; {versus}" if passed else versus
        for name, probabilities in ((gate.MODEL, together[new]), ("starter", starters[new])):
            found = metrics_of(
                name, _unjudged(probabilities, classes), examples[new], classes, calls[new], False
            )
            metrics += [
                replace(metric, split=NEW_TO_STARTER) for metric in found if metric.split == "held-out"
            ]
    return gate.Verdict(passed, "; ".join([reason, *remarks]), tuple(metrics))


def _require_enough(examples: Examples, classes: Classes) -> None:
    dapps, kinds, folds = (len(set(x)) for x in (examples.dapps, examples.truth(classes), examples.folds))
    if dapps < FEWEST_DAPPS or kinds < 2 or folds < 2:
        raise gate.SkippedError(
            f"too few labels: training needs contracts of {FEWEST_DAPPS} dapps, with 2 usages or "
            f"categories, and the window has {dapps}, with {kinds}. The starter answers; add labels with "
            "`ethgraph labels feeds add public` or `ethgraph labels import`"
        )


def _guesses(reader: Reader, examples: Examples, scorers: np.ndarray) -> np.ndarray:
    probabilities = held_out(reader.model, reader.evidence, examples.nodes, scorers)
    return reader.classes.translated(probabilities, reader.model.classes)


def _rivals(
    model: Classifier,
    evidence: Evidence,
    ours: np.ndarray,
    examples: Examples,
    snapshot: Snapshot,
    promoted: Path | None,
) -> tuple[dict[str, np.ndarray], list[str]]:
    """Their probabilities, and remarks for the verdict."""
    others = {
        "majority": baselines.majority(examples, model.classes),
        "extra_trees": baselines.trees_and_linear(model, evidence.rows(examples.nodes), examples),
    }
    if promoted is not None:
        try:
            rival = load(promoted)
        except EthgraphError as error:
            return others, [f"the promoted model was left out ({error})"]
        scorers = rival.scorers(snapshot, examples_of(snapshot))[examples.nodes]
        theirs = _guesses(Reader(rival, snapshot, evidence.profiles), examples, scorers)
        # Where it knows the dapp in every fold it has no guess, and the row counts as a tie.
        others["promoted"] = np.where((scorers == NO_FOLD)[:, None], ours, theirs)
    return others, []


def _learnt_by(first: Classifier, snapshot: Snapshot, labelled: Examples) -> np.ndarray:
    """The dapps of which the starter saw the name, or any contract."""
    addresses = [snapshot.address(node) for node in labelled.nodes]
    seen = [np.isin(hashes(names), first.facts["hashes"]) for names in (addresses, labelled.dapps)]
    return labelled.dapps[seen[0] | seen[1]]


def _unjudged(probabilities: np.ndarray, classes: Classes) -> Answers:
    return Answers.of(classes.refined(probabilities), np.full(probabilities.shape, NEVER), classes)


def _judge(
    ours: np.ndarray, others: dict[str, np.ndarray], examples: Examples, classes: Classes
) -> tuple[bool, str]:
    """At the finest level that each label gives. Both guesses and probabilities are published."""
    rows, right = np.arange(len(examples)), examples.right_answers(classes)

    def accuracy(probabilities: np.ndarray) -> np.ndarray:
        answers = _unjudged(probabilities, classes)
        return right[rows, np.where(examples.usages != "", answers.usage.value, answers.category.value)]

    def likelihood(probabilities: np.ndarray) -> np.ndarray:
        chances = classes.chances(classes.refined(probabilities))
        return np.log(chances[rows, examples.truth(classes)] + LEAST_LIKELY, dtype=float)

    reasons = []
    for figure, of, margin in (("accuracy", accuracy, 0), ("log-likelihood", likelihood, LIKELIHOOD_MARGIN)):
        rivals = {name: of(probabilities) for name, probabilities in others.items()}
        trivial = {name: rivals.pop(name) for name in ["majority"] if name in rivals}
        passed, reason = gate.judge(figure, of(ours), trivial, rivals, examples.dapps, margin)
        if not passed:
            return False, reason
        reasons.append(reason)
    return True, "; ".join(reasons)
