"""The network's first layer, over sparse evidence: gathering, dropout and the product in one pass.

It runs on the CPU wherever the weights are, since the evidence is there and is far larger than they are.
"""

from typing import Any, NamedTuple, Self

import numpy as np
import torch
from torch import Tensor

from ethgraph.graph.compiled import inlined, kernel
from ethgraph.models.classifier.draws import below
from ethgraph.models.classifier.evidence import Rows, Scheme
from ethgraph.models.classifier.profiles import BAGS
from ethgraph.nn.vector import accumulate, load, store, zero
from ethgraph.signatures.features import THEME

WIDTH = 96
TRAIT_SCALE = 0.25
"""Puts traits on the scale of terms, since the network takes steps of one size in all."""
BAG_SCALES = {"before": 0.4, "after": 0.4, "code": 0.5, "siblings": 0.5}
THEME_SCALE = 2
"""A theme carries over to another dapp better than a selector does."""
TERM_DROPOUT, BAG_DROPOUT, TRAIT_DROPOUT = 0.4, 0.1, 0.4
BAG_COUNT = len(BAGS)


class Terms(NamedTuple):
    """A row for each term of a scheme."""

    bags: np.ndarray
    scales: np.ndarray

    @classmethod
    def of(cls, scheme: Scheme) -> Self:
        terms = [(bag, term) for bag in BAGS for term in scheme.vocabulary[bag]]
        scales = [BAG_SCALES.get(bag, 1) * (THEME_SCALE if term[0] == THEME else 1) for bag, term in terms]
        return cls(np.array([BAGS.index(bag) for bag, _ in terms], int), np.array(scales, np.float32))


def embed(weights: Tensor, known: Terms, table: Rows, rows: np.ndarray, seed: int | None) -> Tensor:
    """[rows, WIDTH]. `weights` has a row for each term, then for each trait. A `seed` draws dropout."""
    terms = table.terms
    given = terms.indptr, terms.indices, terms.data, table.traits, *known
    return _Embedding.apply(weights, (*given, rows.astype(np.int64), seed is not None, seed or 0))


class _Embedding(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, weights: Tensor, given: tuple) -> Tensor:
        ctx.given, ctx.shape = given, weights.shape
        sums = np.zeros((len(given[-3]), WIDTH), np.float32)
        _exchange(*given, weights.detach().cpu().numpy(), sums, False, zero(WIDTH))
        return torch.from_numpy(sums).to(weights.device)

    @staticmethod
    def backward(ctx: Any, sums: Tensor) -> tuple[Tensor, None]:
        gradient = np.zeros(ctx.shape, np.float32)
        _exchange(*ctx.given, gradient, sums.cpu().numpy().copy(), True, zero(WIDTH))
        return torch.from_numpy(gradient).to(sums.device), None


@inlined
def _kept(state: np.ndarray, drops: bool, rate: float) -> float:
    return (below(state, 1000) >= 1000 * rate) / (1 - rate) if drops else 1.0


@kernel
def _exchange(
    offsets: np.ndarray,
    terms: np.ndarray,
    values: np.ndarray,
    traits: np.ndarray,
    bags: np.ndarray,
    scales: np.ndarray,
    rows: np.ndarray,
    drops: bool,
    seed: int,
    weights: np.ndarray,
    sums: np.ndarray,
    backward: bool,
    like: Any,
) -> None:
    """Adds each input's weights to its row's sum, or, `backward`, that sum to its weights."""
    state, present = np.full(1, seed, np.uint64), np.empty(BAG_COUNT, np.bool_)
    inputs, amounts = np.empty(len(weights) + 1, np.uint32), np.empty(len(weights) + 1, np.float32)
    for place, row in enumerate(rows):
        for bag in range(BAG_COUNT):
            present[bag] = _kept(state, drops, BAG_DROPOUT) > 0
        count = 0
        for entry in range(offsets[row], offsets[row + 1]):
            inputs[count] = term = terms[entry]
            amounts[count] = (
                values[entry] * scales[term] * present[bags[term]] * _kept(state, drops, TERM_DROPOUT)
            )
            count += amounts[count] != 0
        for trait in range(traits.shape[1]):
            inputs[count] = len(bags) + trait
            amounts[count] = traits[row, trait] * TRAIT_SCALE * _kept(state, drops, TRAIT_DROPOUT)
            count += abs(amounts[count]) > 0  # An unknown trait is NaN.
        total = load(sums, (place, 0), like)
        for i in range(count):
            if backward:
                accumulate(weights, (inputs[i], 0), total * amounts[i])
            else:
                total = total + load(weights, (inputs[i], 0), like) * amounts[i]
        store(sums, (place, 0), total)
