"""The forecaster: which contracts each wallet calls next, and which wallets each dapp gains."""

from datetime import timedelta
from pathlib import Path

import numpy as np

from ethgraph.graph.snapshot import Snapshot
from ethgraph.models.forecaster.inputs import Inputs
from ethgraph.models.forecaster.lists import write_forecasts
from ethgraph.models.forecaster.stored import Forecaster
from ethgraph.models.forecaster.training import train
from ethgraph.models.threads import unshared_products
from ethgraph.settings import Settings

__all__ = ["forecast", "train"]


@unshared_products()
def forecast(
    snapshot: Snapshot, folder: Path, settings: Settings, category: np.ndarray, out: Path
) -> timedelta:
    """Writes wallet_forecasts.parquet and dapp_audiences.parquet in `out`, and returns the model's horizon.

    `category` has each contract node's published category, as its index in CATEGORIES, or -1.
    """
    model = Forecaster.load(folder)
    inputs = Inputs(snapshot, category, model.horizon, settings.forecast)
    write_forecasts(model.final, inputs, settings.forecast.busy_contracts, out)
    return model.horizon
