"""Says in words why a contract got its answer, or what is missing. Sentences are built a column at a time."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from ethgraph.models.classifier.abstention import MIN_DAPPS
from ethgraph.models.classifier.answers import Answerer, Answers, Outcome
from ethgraph.models.classifier.evidence import GROUPS
from ethgraph.models.classifier.examples import CLASSES
from ethgraph.taxonomy import CATEGORIES

MOST_FUNCTIONS = 3
LONGEST_NAME = 60
EVIDENCE = {
    "functions": "the functions called",
    "bytecode": "the functions in its code",
    "traits": "its gas, value and activity",
    "callers": "the kind of wallets that call it",
    "co_use": "what else its callers do",
    "neighbours": "the labelled contracts that its callers also use",
    "siblings": "the labelled contracts from the same maker",
}
CLASS_NAMES = pa.array(CATEGORIES)
PERCENTS = pa.array(["under 1%", *(f"{percent}%" for percent in range(1, 101))])


class Reasons:
    """A part of a sentence is null where it does not apply, and so is a sentence with a null part."""

    def __init__(self, answerer: Answerer) -> None:
        self._answerer, self._profiles = answerer, answerer.evidence.profiles
        taught, labelled = answerer.model.examples, answerer.labelled
        names = _short(self._profiles.functions.names).dictionary_encode()
        self._functions = names.dictionary
        # Overloads of a function are listed as one.
        self._named = sparse.eye_array(len(names.dictionary), format="csr")[names.indices.to_numpy()]
        self._names = _short(taught.names)
        # An example whose label has changed or ended since training is no longer cited.
        today = np.full(len(self._profiles.calls) + 1, -1)
        today[labelled.nodes] = labelled.truth
        self._citable = (taught.nodes < 0) | (today[taught.nodes] == taught.truth)
        self._siblings = np.full((self._profiles.makers.shape[1], CLASSES), -1, np.int32)
        cited = np.flatnonzero(self._citable & (taught.nodes >= 0))
        made = self._profiles.makers[taught.nodes[cited]].tocoo()
        np.maximum.at(self._siblings, (made.col, taught.truth[cited[made.row]]), cited[made.row])

    def __call__(self, answers: Answers) -> pa.Array:
        nodes, guess = answers.nodes, answers.probabilities.argmax(axis=1)
        answered = answers.outcomes == Outcome.ANSWERED
        sentences = [
            self._verdict(answers, guess),
            self._calls(nodes),
            _only(answered, self._resemblance(answers)),
            self._sibling(nodes, guess),
            _only(answered, _strongest(answers.pulls)),
        ]
        return _only(~np.isin(nodes, self._answerer.labelled.nodes), _listed(sentences, " "))

    def _verdict(self, answers: Answers, guess: np.ndarray) -> pa.Array:
        category, chance = CLASS_NAMES.take(guess), _percent(answers.probabilities.max(axis=1))
        precision = f"{100 * self._answerer.precision:g}%"
        best = _join("No answer: the best guess is ", category, " (", chance, "), but ")
        needed = _percent(np.minimum(answers.thresholds, 1))
        gloss = pc.if_else(
            guess == CATEGORIES.index("other"), ": a token, bot, bridge, wallet or the like", ""
        )
        verdicts = {
            Outcome.ANSWERED: _join("Looks like ", category, " (", chance, ")", gloss, "."),
            Outcome.DAPP_SEEN: "No answer: every fold's model saw a label of its dapp.",
            Outcome.NO_OTHER: f"No answer: the model saw fewer than {MIN_DAPPS} dapps labelled other, so it "
            "cannot tell a dapp from a token or a bot.",
            Outcome.NO_CALL: "No answer: the window holds no successful call to it.",
            Outcome.NO_KNOWN_FUNCTION: "No answer: too few of its calls go to functions that the model "
            "knows; its signatures or bytecode would help.",
            Outcome.WEAK_CLASS: _join(
                best,
                f"such guesses have not been right {precision} of the time on {MIN_DAPPS} held-out dapps.",
            ),
            Outcome.UNSURE: _join(best, "an answer needs over ", needed, "."),
            Outcome.UNLIKE: _join(best, "it is used unlike any contract with that label."),
        }
        return pc.choose(answers.outcomes, *(verdicts[outcome] for outcome in Outcome))

    def _calls(self, nodes: np.ndarray) -> pa.Array:
        called = self._profiles.called[nodes] @ self._named
        counts = np.diff(called.indptr)
        order = np.lexsort((-called.data, np.repeat(np.arange(len(nodes)), counts)))
        parts = []
        for rank in range(MOST_FUNCTIONS):
            entry = pa.array(order).take(pa.array(called.indptr[:-1] + rank, mask=counts <= rank))
            name = self._functions.take(pa.array(called.indices).take(entry))
            parts.append(_join(name, " (", _percent(called.data).take(entry), ")"))
        return _only(counts > 0, _join("Calls: ", _listed(parts, ", "), "."))

    def _resemblance(self, answers: Answers) -> pa.Array:
        """The nearest exemplars of two folds, and so of two dapps."""
        distances = np.where(self._citable[answers.nearest], answers.distances, np.inf)
        order = np.argsort(distances, axis=1)[:, :2]
        found, nearest = (
            np.take_along_axis(x, order, axis=1).T for x in (np.isfinite(distances), answers.nearest)
        )
        names = [_only(found[i], self._names.take(nearest[i])) for i in range(2)]
        return _only(found[0], _join("Nearest with that label: ", _listed(names, " and "), "."))

    def _sibling(self, nodes: np.ndarray, guess: np.ndarray) -> pa.Array:
        made = self._profiles.makers[nodes].tocoo()
        sibling = np.full(len(nodes), -1)
        sibling[made.row] = self._siblings[made.col, guess[made.row]]
        maker = pc.if_else(self._profiles.from_factory[nodes], "factory", "deployer")
        name = self._names.take(pa.array(sibling, mask=sibling < 0))
        return _join("Same ", maker, " as ", name, " (", CLASS_NAMES.take(guess), ").")


def _strongest(pulls: np.ndarray) -> pa.Array:
    evidence = pa.array([EVIDENCE[group] for group in GROUPS]).take(pulls.argmax(axis=1))
    return _only(pulls.max(axis=1) > 0, _join("Strongest evidence besides the graph: ", evidence, "."))


def _join(*parts: pa.Array | str) -> pa.Array:
    return pc.binary_join_element_wise(*parts, "")


def _listed(parts: list[pa.Array], separator: str) -> pa.Array:
    """The first part, and those of the others that are not null."""
    return _join(parts[0], *(_join(separator, part).fill_null("") for part in parts[1:]))


def _only(where: np.ndarray, text: pa.Array) -> pa.Array:
    return pc.if_else(where, text, None)


def _percent(shares: np.ndarray) -> pa.Array:
    """Rounded down, so that no doubt reads as 100%."""
    return PERCENTS.take((shares * 100 + 1e-4).astype(int))


def _short(names: Sequence[str] | np.ndarray) -> pa.Array:
    return pc.utf8_slice_codeunits(pa.array(names, pa.string()), 0, LONGEST_NAME)
