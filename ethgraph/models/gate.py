"""What decides whether a candidate is promoted."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

MODEL = "ethgraph"
"""The candidate's name among the baselines in `model_metrics`."""
RESAMPLES = 1000
NOISE = 0.025
"""A difference is real when fewer than this share of the resamples reverse it."""


class SkippedError(Exception):
    """There is too little data to train or judge a model. The message says what is missing."""


@dataclass(frozen=True)
class Metric:
    split: str
    model: str
    metric: str
    value: float


@dataclass(frozen=True)
class Verdict:
    passed: bool
    reason: str
    metrics: tuple[Metric, ...]


def judge(
    figure: str,
    candidate: np.ndarray,
    trivial: Mapping[str, np.ndarray],
    rivals: Mapping[str, np.ndarray],
    groups: np.ndarray,
    margin: float = 0,
) -> tuple[bool, str]:
    """Whether the candidate passes, and why.

    Each array holds one model's score, higher being better, on the same held-out rows. The candidate must
    beat the trivial baselines, and be no worse than a rival (the yardstick, the promoted model) by more
    than `margin` and the noise of a paired bootstrap. Rows with one value in `groups` are resampled together.
    """
    ours = f"{figure} {candidate.mean():.3f}"
    for name, scores in trivial.items():
        if not candidate.mean() > scores.mean():
            return False, f"{ours} does not beat {name} ({scores.mean():.3f})"
    for name, scores in rivals.items():
        if _worse_beyond_noise(candidate - scores + margin, groups):
            return False, f"{ours} is worse than {name} ({scores.mean():.3f}) by more than noise"
    others = ", ".join(f"{name} {scores.mean():.3f}" for name, scores in {**trivial, **rivals}.items())
    return True, f"{ours} against {others}"


def _worse_beyond_noise(differences: np.ndarray, groups: np.ndarray) -> bool:
    sums = np.bincount(np.unique(groups, return_inverse=True)[1], differences)
    if sums.sum() >= 0:
        return False
    rng = np.random.default_rng(0)
    resampled = np.array([rng.choice(sums, len(sums)).sum() for _ in range(RESAMPLES)])
    return bool((resampled >= 0).mean() < NOISE)
