"""A synthetic chain of any size, written a day at a time as a user's Parquet export. It has no traces.

Wallets and contracts are heavy-tailed, each day brings new wallets, and a contract's category shows
in its selectors, so that a classifier is promoted. It serves for time and memory, never for accuracy.
"""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

import duckdb

from ethgraph.home import Home
from ethgraph.pipeline import labels
from ethgraph.pipeline.setup import init
from ethgraph.taxonomy import CATEGORIES

FIRST_DAY = datetime(2025, 1, 1, tzinfo=UTC)

DEFINITIONS = """
CREATE MACRO draw(n, salt) AS (hash(n, salt) >> 11) / 9007199254740992;
CREATE MACRO account(n, salt) AS '0x' || sha1(salt || n);
"""
DAY = """
WITH senders AS (
    SELECT
        n,
        -- The day's newcomers act once each. Everyone else is drawn from all wallets so far.
        if(n % $transactions < $newcomers, $day * $newcomers + n % $transactions,
            floor(($day + 1) * $newcomers * draw(n, 'wallet') ** 3))::BIGINT AS wallet
    FROM range($day * $transactions, ($day + 1) * $transactions) AS numbers (n)
),
calls AS (
    SELECT
        *,
        draw(n, 'plain') < 0.3 AS plain,
        -- One call in four goes to the wallet's own favourite.
        if(draw(n, 'habit') < 0.25, draw(wallet, 'favourite'), draw(n, 'contract')) AS taste
    FROM senders
),
targets AS (SELECT *, floor($contracts ** (taste ** 0.8))::BIGINT AS contract FROM calls)
SELECT
    account(wallet, 'w') AS from_address,
    if(plain, account(floor(($day + 1) * $newcomers * draw(n, 'payee') ** 2)::BIGINT, 'w'),
        account(contract, 'c')) AS to_address,
    if(plain OR draw(n, 'paid') < 0.2, 1e18 * draw(n, 'value'), 0)::DECIMAL(38, 0) AS value,
    if(plain, '0x', printf('0x%08x', 4096 + hash(n, 'function') % 3
        + 16 * (contract % 9))) AS input,
    if(plain, 21000, 50000 + 20000 * (contract % 9) + hash(n) % 90000)::BIGINT AS gas,
    (1e9 + hash(n, 'price') % 20000000000)::BIGINT AS gas_price,
    (hash(wallet) % 500)::BIGINT AS nonce,
    (draw(n, 'status') > 0.02)::BIGINT AS receipt_status,
    21525891 + $day * 7200 + n % $transactions * 7200 // $transactions AS block_number,
    n % ($transactions // 7200 + 1) AS transaction_index,
    $start::TIMESTAMP + to_seconds(n % $transactions * 86400 // $transactions) AS block_timestamp
FROM targets
"""
LABELS = """
SELECT
    account(n, 'c') AS address, $categories[n % 9 + 1] AS category,
    'dapp ' || n % 9 || '-' || n // 27 AS dapp
FROM range(1, $labelled + 1) AS numbers (n)
"""


@dataclass(frozen=True)
class Chain:
    transactions: int
    """A day."""
    newcomers: int
    """New wallets a day."""
    contracts: int
    labelled: int = 3170

    def home(self, folder: Path, **settings: object) -> Home:
        """A home that reads `folder/export` in place, with the labels imported."""
        (folder / "export").mkdir(parents=True)
        home = init(Home(folder / "home"), source={"location": str(folder / "export")}, **settings)
        labels.import_files(home, [self.write_labels(folder)])
        return home

    def write_labels(self, folder: Path) -> Path:
        self._write(LABELS, {"categories": CATEGORIES, "labelled": self.labelled}, folder / "labels.parquet")
        return folder / "labels.parquet"

    def write_day(self, export: Path, day: int) -> None:
        sizes = {name: value for name, value in vars(self).items() if name != "labelled"}
        start = (FIRST_DAY + timedelta(days=day)).replace(tzinfo=None)
        self._write(DAY, {**sizes, "day": day, "start": start}, export / f"day-{day}.parquet")

    def _write(self, query: str, parameters: dict[str, object], target: Path) -> None:
        with duckdb.connect() as db:
            db.execute(DEFINITIONS)
            db.sql(query, params=parameters).write_parquet(str(target))
