"""Fitting the ranker and its calibration."""

import copy
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from ethgraph.models.forecaster.examples import Example, Sample
from ethgraph.models.forecaster.inputs import Accounts
from ethgraph.models.forecaster.ranker import ABSENT, Calibration, Ranker, Ranking
from ethgraph.models.threads import map_chunks
from ethgraph.settings.forecast import ForecastSettings

RATE = 5e-3
WEIGHT_DECAY = 0.05
EPOCHS = 6
FEWEST_STEPS = 30
CALIBRATION_CUTS = 3
CALIBRATION_BATCH = 512


@torch.no_grad()
def rank(ranker: Ranker, example: Example) -> Ranking:
    return ranker.rank(example.batch, *ranker.embed(example.accounts()))


def learn(samples: list[Sample], options: ForecastSettings, seed: int, device: torch.device) -> Ranker:
    with _seeded(seed, device):
        ranker = Ranker(options.embeddings, options.categories)
        _standardise(ranker, samples)
        _fit(ranker.to(device), samples, options.steps)
        _calibrate(ranker, samples, options.steps)
    return ranker


def refresh(ranker: Ranker, samples: list[Sample], options: ForecastSettings, seed: int) -> Ranker:
    """A copy that has gone on learning, from samples that include newer cuts."""
    ranker = copy.deepcopy(ranker)
    with _seeded(seed, ranker.device):
        _fit(ranker, samples, options.steps)
        _calibrate(ranker, samples, options.steps)
    return ranker


@contextmanager
def _seeded(seed: int, device: torch.device) -> Iterator[None]:
    with torch.random.fork_rng([device] if device.type == "cuda" else []):
        torch.manual_seed(seed)
        yield


def _standardise(ranker: Ranker, samples: list[Sample]) -> None:
    examples = [example for sample in samples for example in sample.returned[:4]]
    ranker.wallets.fit(torch.cat([e.batch.profile for e in examples]))
    ranker.contracts.fit(torch.cat([a.contracts[a.seed_contracts] for a in map(Example.accounts, examples)]))
    ranker.standardise_links.fit(torch.cat([e.batch.link for sample in samples for e in sample.returned]))
    ranker.standardise_evidence.fit(torch.cat([e.batch.evidence[e.batch.valid] for e in examples]))


def _fit(ranker: Ranker, samples: list[Sample], most_steps: int) -> None:
    """Learns to rank, on the wallets that returned."""
    examples = [example for sample in samples for example in sample.returned]
    steps = min(most_steps, max(EPOCHS * len(examples), FEWEST_STEPS))
    order = torch.cat([torch.randperm(len(examples)) for _ in range(steps // len(examples) + 1)]).tolist()

    def prepare(number: int) -> tuple[Example, Accounts]:
        example = examples[number].to(ranker.device)
        return example, example.accounts()

    prepared = map_chunks(prepare, order[:steps])

    def loss() -> Tensor:
        example, accounts = next(prepared)
        score, _ = ranker(example.batch, *ranker.embed(accounts))
        new = example.batch.new
        among_new = _list_loss(score.masked_fill(~new, ABSENT), example.called & new, example.new_calls)
        return _list_loss(score, example.called, example.calls) + among_new

    ranker.train()
    _descend(ranker.parameters(), loss, steps, RATE)
    ranker.eval()


def _calibrate(ranker: Ranker, samples: list[Sample], most_steps: int) -> None:
    """Fits the probabilities on the latest cuts, with each sampled wallet standing for those left out."""
    latest, columns = samples[-CALIBRATION_CUTS:], []
    for example in (e.to(ranker.device) for sample in latest for e in sample.returned + sample.idle):
        ranking = rank(ranker, example)
        columns.append(
            (ranking.summary, ranking.log_share, example.called, example.calls > 0, example.weight)
        )
    summary, log_share, called, returned, weight = map(torch.cat, zip(*columns, strict=True))
    calibration = ranker.calibration = Calibration().to(ranker.device)
    weight = weight / weight.mean()
    calibration.standardise.fit(summary)
    with torch.no_grad():
        calibration.out.bias[0] = (weight * returned).mean().logit(1e-3)

    def loss() -> Tensor:
        rows = torch.randint(len(summary), (CALIBRATION_BATCH,)).to(ranker.device)
        returns, calls = calibration(summary[rows], log_share[rows])
        if_returned = binary_cross_entropy_with_logits(calls, called[rows].float(), reduction="none")
        return (
            binary_cross_entropy_with_logits(returns[:, 0], returned[rows].float(), weight[rows])
            + (if_returned.sum(dim=1) * returned[rows] * weight[rows]).mean()
        )

    steps = min(most_steps, max(8 * len(summary) // CALIBRATION_BATCH, 2 * FEWEST_STEPS))
    _descend(calibration.parameters(), loss, steps, 2 * RATE)


def _list_loss(score: Tensor, called: Tensor, calls: Tensor) -> Tensor:
    """Each wallet's calls share one unit of weight, as they do in its recall."""
    return -((score.log_softmax(dim=1) * called).sum(dim=1) / calls.clamp(min=1)).mean()


def _descend(parameters: Iterable[Tensor], loss: Callable[[], Tensor], steps: int, rate: float) -> None:
    optimiser = torch.optim.AdamW(parameters, rate, weight_decay=WEIGHT_DECAY, fused=True)
    for step in range(steps):
        optimiser.param_groups[0]["lr"] = rate * min((step + 1) / (0.05 * steps + 1), 1 - step / steps)
        optimiser.zero_grad()
        loss().backward()
        optimiser.step()
