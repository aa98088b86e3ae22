"""Settings of the forecaster."""

from pydantic import Field, NonNegativeInt, PositiveInt

from ethgraph.settings.section import Section


class ForecastSettings(Section):
    horizon: PositiveInt = 7
    """How many periods ahead a forecast looks."""
    active_days: PositiveInt = 14
    """Wallets that sent a transaction in this many days get forecasts."""
    busy_contracts: NonNegativeInt = 1000
    """Of the contracts with no dapp and 10 active users or more, the busiest so many get an audience."""
    candidates: int = Field(default=64, ge=20, le=1024)
    """How many contracts are scored for each wallet."""
    cuts: PositiveInt = 8
    """How many cuts in time are trained on, at most."""
    wallets_per_cut: int = Field(default=12_000, ge=100)
    """How many of the wallets that called a contract after a cut are sampled from it, at most."""
    steps: PositiveInt = 4000
    """How many batches of wallets the ranker learns from, at most. Small data takes fewer."""
    embeddings: bool = True
    """Whether the ranker uses the contracts' graph embeddings."""
    categories: bool = True
    """Whether the ranker uses the contracts' categories and usages."""
