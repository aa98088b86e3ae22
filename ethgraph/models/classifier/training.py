"""Trains a model for each fold of dapps, and judges them on the folds that they never saw."""

from pathlib import Path

import numpy as np

from ethgraph.errors import EthgraphError
from ethgraph.graph.snapshot import Snapshot
from ethgraph.models import gate
from ethgraph.models.classifier import baselines
from ethgraph.models.classifier.abstention import MIN_DAPPS, knows_other
from ethgraph.models.classifier.answers import Outcome
from ethgraph.models.classifier.ensemble import Effort
from ethgraph.models.classifier.evaluation import log_likelihood, metrics_of
from ethgraph.models.classifier.evidence import Evidence, Scheme
from ethgraph.models.classifier.examples import Examples, examples_of
from ethgraph.models.classifier.fitting import fit
from ethgraph.models.classifier.profiles import chunks, profiles_of
from ethgraph.models.classifier.scoring import open_answerer
from ethgraph.models.device import training_device
from ethgraph.models.threads import unshared_products
from ethgraph.settings import Settings

FEWEST_DAPPS = 20


@unshared_products()
def train(snapshot: Snapshot, settings: Settings, folder: Path, promoted: Path | None) -> gate.Verdict:
    """Writes a model to `folder`, and judges it against the baselines and the model in `promoted`."""
    examples = examples_of(snapshot).thinned()
    _require_enough(examples)
    profiles = profiles_of(snapshot)
    evidence = Evidence(profiles, Scheme.fit(profiles, examples), examples)
    fit(evidence, examples, effort_of(settings)).save(folder, snapshot)

    def held_out(model: Path) -> tuple[np.ndarray, np.ndarray]:
        """Through the saved files, so that what is judged is what will be published."""
        answerer = open_answerer(snapshot, profiles, model, settings)
        parts = [(part.probabilities, part.outcomes) for part in map(answerer, chunks(examples.nodes))]
        return np.concatenate([part[0] for part in parts]), np.concatenate([part[1] for part in parts])

    ours, outcomes = held_out(folder)
    trees = baselines.extra_trees(
        snapshot, profiles, examples, settings.classifier.trees, settings.train.seed
    )
    others = {"majority": baselines.majority(examples), "extra_trees": trees}
    remarks = []
    if promoted is not None:
        try:
            theirs, their_outcomes = held_out(promoted)
        except EthgraphError as error:
            remarks.append(f"the promoted model was left out ({error})")
        else:
            # Where it knows the dapp in every fold it has no guess, and the row counts as a tie.
            others["promoted"] = np.where((their_outcomes == Outcome.DAPP_SEEN)[:, None], ours, theirs)
    if not knows_other(examples):
        remarks.append(f"it abstains on everything until {MIN_DAPPS} dapps are labelled `other`")

    calls = profiles.calls[examples.nodes]
    metrics = list(metrics_of(gate.MODEL, ours, examples, calls, outcomes == Outcome.ANSWERED))
    for name, probabilities in others.items():
        metrics += metrics_of(name, probabilities, examples, calls)
    passed, reason = _judge(ours, others, examples)
    return gate.Verdict(passed, "; ".join([reason, *remarks]), tuple(metrics))


def effort_of(settings: Settings) -> Effort:
    options = settings.classifier
    return Effort(-(-options.trees // 3), options.steps, settings.train.seed, training_device(settings.train))


def _require_enough(examples: Examples) -> None:
    dapps, categories, folds = (len(set(x)) for x in (examples.dapps, examples.truth, examples.folds))
    # With fewer than three folds, a model that leaves out two would have no example.
    if dapps < FEWEST_DAPPS or categories < 2 or folds < 3:
        raise gate.SkippedError(
            f"too few labels: training needs contracts of {FEWEST_DAPPS} dapps, in 2 categories and 3 folds, "
            f"and the window has {dapps}, in {categories} and {folds}; add more with `ethgraph labels import`"
        )


def _judge(ours: np.ndarray, others: dict[str, np.ndarray], examples: Examples) -> tuple[bool, str]:
    """Both the guesses and the probabilities are published, so both must pass."""
    figures = {
        "accuracy": lambda probabilities: (probabilities.argmax(axis=1) == examples.truth).astype(float),
        "log-likelihood": lambda probabilities: log_likelihood(probabilities, examples.truth),
    }
    reasons = []
    for figure, of in figures.items():
        rivals = {name: of(probabilities) for name, probabilities in others.items()}
        trivial = {"majority": rivals.pop("majority")}
        passed, reason = gate.judge(figure, of(ours), trivial, rivals, examples.dapps)
        if not passed:
            return False, reason
        reasons.append(reason)
    return True, "; ".join(reasons)
