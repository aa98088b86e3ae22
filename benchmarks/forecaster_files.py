"""The files of a forecast, as plain tables."""

from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import feather


def read_forecast(folder: Path, name: str) -> pd.DataFrame:
    """`wallet_forecasts` gets a row for each place in a list."""
    table = feather.read_table(folder / f"{name}.arrow").combine_chunks()
    if name != "wallet_forecasts":
        return table.to_pandas()
    offers = feather.read_table(folder / "base_rates.arrow")
    places = pc.index_in(pc.list_flatten(table["offers"]), offers["offer"])
    owners = pc.list_parent_indices(table["offers"]).to_numpy()
    columns = {
        "wallet": table["wallet"].take(owners),
        "list": table["list"].take(owners),
        "rank": pd.Series(owners).groupby(owners).cumcount() + 1,
        "contract": offers["contract"].take(places),
        "probability": pc.list_flatten(table["probabilities"]),
    }
    return pa.table(columns).to_pandas()
