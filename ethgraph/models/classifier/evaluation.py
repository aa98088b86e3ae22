"""The figures of `model_metrics`, from held-out probabilities."""

from collections.abc import Iterator

import numpy as np

from ethgraph.models.classifier.examples import CLASSES, Examples
from ethgraph.models.gate import Metric
from ethgraph.taxonomy import CATEGORIES

MIN_SUPPORT = 10
"""Macro-F1 covers the classes with this many contracts."""
BINS = 10
BANDS = {"0 calls": 0, "1 call": 1, "2-9 calls": 2, "10-99 calls": 10, "100+ calls": 100}
"""Each band's fewest successful calls in the window."""

Figures = dict[str, float]


def metrics_of(
    model: str,
    probabilities: np.ndarray,
    examples: Examples,
    calls: np.ndarray,
    answered: np.ndarray | None = None,
) -> Iterator[Metric]:
    """A figure that would divide by zero is left out. Only a model that abstains has `answered`."""
    truth, guess = examples.truth, probabilities.argmax(axis=1)
    right = guess == truth
    confusion = np.bincount(truth * CLASSES + guess, minlength=CLASSES**2).reshape(CLASSES, CLASSES)
    support, guessed, hits = confusion.sum(axis=1), confusion.sum(axis=0), confusion.diagonal()
    f1 = 2 * hits / np.maximum(support + guessed, 1)
    calibration, error = _calibration(probabilities.max(axis=1), right)

    splits: dict[str, Figures] = {
        "held-out": {
            "contracts": len(examples),
            "accuracy": right.mean(),
            "macro_f1": _mean(f1[support >= MIN_SUPPORT]),
            "log_loss": -log_likelihood(probabilities, truth).mean(),
            "ece": error,
        }
    }
    for i in np.flatnonzero(support + guessed):
        splits[f"class:{CATEGORIES[i]}"] = {
            "support": support[i],
            "dapps": len(set(examples.dapps[truth == i])),
            "precision": _mean(right[guess == i]),
            "recall": _mean(right[truth == i]),
            "f1": f1[i],
        }
    band = np.digitize(calls, list(BANDS.values())) - 1
    bands = {f"band:{list(BANDS)[i]}": band == i for i in np.unique(band)}
    splits |= {name: {"support": rows.sum(), "accuracy": right[rows].mean()} for name, rows in bands.items()}

    if answered is not None:
        for name, rows in (bands | {"held-out": np.ones(len(examples), bool)}).items():
            splits[name]["answered_share"] = answered[rows].mean()
            splits[name]["answered_precision"] = _mean(right[rows & answered])
        splits["held-out"]["classes_answered"] = len(np.unique(guess[answered]))
        for i in np.flatnonzero(support + guessed):
            rows = answered & (guess == i)
            splits[f"class:{CATEGORIES[i]}"] |= {
                "answered": rows.sum(),
                "answered_precision": _mean(right[rows]),
            }
        splits["confusion"] = {
            f"{CATEGORIES[i]}>{CATEGORIES[j]}": confusion[i, j] for i, j in np.argwhere(confusion)
        }
        splits["calibration"] = calibration

    for split, figures in splits.items():
        yield from (Metric(split, model, name, float(x)) for name, x in figures.items() if not np.isnan(x))


def log_likelihood(probabilities: np.ndarray, truth: np.ndarray) -> np.ndarray:
    return np.log(np.maximum(probabilities[np.arange(len(truth)), truth], 1e-15), dtype=float)


def _calibration(confidence: np.ndarray, right: np.ndarray) -> tuple[Figures, float]:
    """The bins of the top class's probability, from 0, and the expected calibration error."""
    bins = np.minimum((confidence * BINS).astype(int), BINS - 1)
    figures: Figures = {}
    for i in np.unique(bins):
        rows = bins == i
        figures |= {
            f"{i}:confidence": confidence[rows].mean(),
            f"{i}:accuracy": right[rows].mean(),
            f"{i}:count": rows.sum(),
        }
    return figures, np.abs(np.bincount(bins, confidence - right)).sum() / len(right)


def _mean(values: np.ndarray) -> float:
    return values.mean() if len(values) else np.nan
