"""The re-ranker: a small network that scores each of a wallet's candidates, and its calibration."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn.functional import dropout

from ethgraph.models.forecaster.candidates import EVIDENCE
from ethgraph.models.forecaster.inputs import CONTRACT_INPUTS, FANOUTS, WALLET_INPUTS, Accounts, Batch
from ethgraph.models.forecaster.profiles import FRESHNESS, LINK_FEATURES
from ethgraph.nn.encoder import Encoder, EncoderShape
from ethgraph.taxonomy import CATEGORIES

EMBEDDING = 16
WIDTH = 64
NARROW = 32
MATCH = 16
SUMMARY = WALLET_INPUTS + NARROW + 2
DROPOUT = 0.1
ABSENT = -1e4
"""The score of padding."""


@dataclass(frozen=True)
class Vectors:
    """What a tower says of some accounts."""

    added: Tensor  # [n, WIDTH]
    matched: Tensor  # [n, MATCH]
    gates: Tensor  # positive; [n, 1] for contracts, [n, 1 + EVIDENCE] for wallets

    def __getitem__(self, rows: slice) -> "Vectors":
        return Vectors(self.added[rows], self.matched[rows], self.gates[rows])

    @staticmethod
    def join(parts: list["Vectors"]) -> "Vectors":
        return Vectors(*map(torch.cat, zip(*(vars(part).values() for part in parts), strict=True)))


@dataclass(frozen=True)
class Ranking:
    score: Tensor  # [wallets, width]
    log_share: Tensor  # its log-softmax over each wallet's candidates
    summary: Tensor  # [wallets, SUMMARY]: what calibration knows of each wallet


class Standardise(nn.Module):
    """Keeps the mean and deviation of the training rows among the model's weights."""

    mean: Tensor
    weight: Tensor

    def __init__(self, features: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(features))
        self.register_buffer("weight", torch.ones(features))

    def fit(self, rows: Tensor) -> None:
        deviation, self.mean = torch.std_mean(rows.float(), dim=0, correction=0)
        # A feature that never varied in training has learnt no weight, so it must stay silent.
        self.weight = (deviation > 1e-6) / (deviation + 0.1)

    def forward(self, rows: Tensor) -> Tensor:
        return ((rows - self.mean) * self.weight).clamp(-8, 8)


class Tower(nn.Module):
    """Turns the features and the graph embeddings of accounts of one type into vectors."""

    def __init__(self, inputs: int, gates: int, categories: bool) -> None:
        super().__init__()
        self.categories, self.sizes = categories, (WIDTH, MATCH, gates)
        self.standardise = Standardise(inputs)
        self.features = nn.Linear(inputs, WIDTH)
        self.embedding = nn.Linear(EMBEDDING, WIDTH, bias=False)
        self.out = nn.Linear(WIDTH, sum(self.sizes))
        nn.init.zeros_(self.embedding.weight)
        nn.init.zeros_(self.out.weight[-gates:])
        nn.init.zeros_(self.out.bias[-gates:])

    def fit(self, features: Tensor) -> None:
        self.standardise.fit(features)
        # Standardised, a rare category would outweigh every other feature.
        last = slice(-len(CATEGORIES), None)
        self.standardise.mean[last] = 0
        self.standardise.weight[last] = self.standardise.weight[last].sign() * self.categories

    def forward(self, features: Tensor, embedding: Tensor | None) -> Vectors:
        hidden = self.features(self.standardise(features))
        if embedding is not None:
            hidden = hidden + self.embedding(embedding)
        added, matched, gates = self.out(dropout(hidden.relu(), DROPOUT, self.training)).split(self.sizes, 1)
        return Vectors(added.contiguous(), matched.contiguous(), _positive(gates))


class Ranker(nn.Module):
    """For a wallet w and a candidate c, whose vectors come from their features and hetero-GATv2 embeddings:

        hidden = added(w) + added(c) + A log evidence(w, c) + B link(w, c)
        prior  = log ⟨gates(w), (gate(c), evidence(w, c))⟩, or the link's freshness if w has called c
        score  = prior + MLP(hidden) + ⟨matched(w), matched(c)⟩

    The prior starts as own history, then co-use, so a ranker with little to learn from still ranks well.
    """

    def __init__(self, embeddings: bool, categories: bool) -> None:
        super().__init__()
        self.inputs = {"embeddings": embeddings, "categories": categories}
        self.contracts = Tower(CONTRACT_INPUTS, 1, categories)
        self.wallets = Tower(WALLET_INPUTS, 1 + EVIDENCE, categories)
        self.standardise_links = Standardise(LINK_FEATURES)
        self.standardise_evidence = Standardise(EVIDENCE)
        self.link = nn.Linear(LINK_FEATURES, WIDTH)
        self.evidence = nn.Linear(EVIDENCE, WIDTH, bias=False)
        self.hidden = nn.Linear(WIDTH, NARROW)
        self.out = nn.Linear(NARROW, 1, bias=False)
        self.calibration = Calibration()
        nn.init.zeros_(self.out.weight)
        nn.init.constant_(self.wallets.out.bias[-EVIDENCE:], -4)
        nn.init.constant_(self.wallets.out.bias[-EVIDENCE], -2)
        shape = EncoderShape(
            CONTRACT_INPUTS,
            WALLET_INPUTS,
            EMBEDDING,
            layers=len(FANOUTS),
            batch_norm=False,
            dropout=0,
            residual=True,
            project_inputs=True,
        )
        self.encoder = Encoder(shape) if embeddings else None

    @property
    def device(self) -> torch.device:
        return self.out.weight.device

    def embed(self, accounts: Accounts) -> tuple[Vectors, Vectors]:
        """The vectors of the seed contracts, and of the seed wallets."""
        contracts, wallets = (
            accounts.contracts[accounts.seed_contracts],
            accounts.wallets[accounts.seed_wallets],
        )
        if self.encoder is None:
            return self.contracts(contracts, None), self.wallets(wallets, None)
        inputs = self.contracts.standardise(accounts.contracts), self.wallets.standardise(accounts.wallets)
        embeddings = self.encoder(accounts.sampled, *inputs).split([len(contracts), len(wallets)])
        return self.contracts(contracts, embeddings[0]), self.wallets(wallets, embeddings[1])

    def forward(self, batch: Batch, contracts: Vectors, wallets: Vectors) -> tuple[Tensor, Tensor]:
        """The scores, [wallets, width], and the last hidden layer, [wallets, width, NARROW]."""
        shape, evidence = batch.contract.shape, batch.evidence.float()
        known = batch.known.flatten().nonzero()[:, 0]

        def of_candidates(vectors: Tensor) -> Tensor:
            return vectors.index_select(0, batch.contract.flatten())

        # Standardising the weights is far cheaper than standardising every pair's evidence.
        weight = self.evidence.weight * self.standardise_evidence.weight
        hidden = of_candidates(contracts.added).addmm_(evidence.flatten(0, 1), weight.T)
        hidden.index_add_(0, known, self.link(self.standardise_links(batch.link)))
        hidden = (
            hidden.view(*shape, WIDTH) + (wallets.added - weight @ self.standardise_evidence.mean)[:, None]
        )
        hidden = self.hidden(hidden.relu_().flatten(0, 1)).relu_().view(*shape, NARROW)

        mixture = _dot(evidence.exp().sub_(1), wallets.gates[:, 1:])
        mixture = mixture + wallets.gates[:, :1] * of_candidates(contracts.gates).view(shape)
        prior = mixture.log().flatten().index_put((known,), 6 + 0.5 * batch.link[:, FRESHNESS].float())
        match = _dot(of_candidates(contracts.matched).view(*shape, MATCH), wallets.matched) / MATCH
        return (prior.view(shape) + self.out(hidden)[..., 0] + match).masked_fill(
            ~batch.valid, ABSENT
        ), hidden

    @torch.no_grad()
    def rank(self, batch: Batch, contracts: Vectors, wallets: Vectors) -> Ranking:
        score, hidden = self(batch, contracts, wallets)
        log_share = score.log_softmax(dim=1)
        share = log_share.exp()
        summary = (
            self.wallets.standardise(batch.profile),
            (share[:, None] @ hidden)[:, 0],
            (share * log_share).sum(dim=1, keepdim=True),
            (share * batch.known).sum(dim=1, keepdim=True),
        )
        return Ranking(score, log_share, torch.cat(summary, dim=1))


class Calibration(nn.Module):
    """P(w calls c) = P(w calls any contract) × P(w calls c, given that it calls any).

    The second factor rises with the score, so the probabilities keep a wallet's ranking.
    """

    def __init__(self) -> None:
        super().__init__()
        self.standardise = Standardise(SUMMARY)
        self.hidden = nn.Linear(SUMMARY, NARROW)
        self.out = nn.Linear(NARROW, 4)
        nn.init.zeros_(self.out.weight)
        nn.init.zeros_(self.out.bias)

    def forward(self, summary: Tensor, log_share: Tensor) -> tuple[Tensor, Tensor]:
        """The logits of the two factors: [wallets, 1] and [wallets, width]."""
        returns, bias, slope, bend = self.out(self.hidden(self.standardise(summary)).relu()).split(1, dim=1)
        return returns, bias + _positive(slope) * log_share + 2 * _positive(bend) * log_share.exp()

    @torch.no_grad()
    def probabilities(self, ranking: Ranking) -> tuple[Tensor, Tensor]:
        returns, calls = self(ranking.summary, ranking.log_share)
        return returns.sigmoid(), calls.sigmoid()


def _positive(values: Tensor) -> Tensor:
    return values.clamp(-20, 20).exp()


def _dot(pairs: Tensor, wallets: Tensor) -> Tensor:
    """[wallets, width, n] and [wallets, n] to [wallets, width]."""
    return (wallets[:, None] @ pairs.transpose(1, 2))[:, 0]
