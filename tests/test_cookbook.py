"""Each query of docs/cookbook.md, taken from that page, on a chain small enough to count by hand."""

import re
import shutil
from datetime import date, datetime
from pathlib import Path

import duckdb
import pytest

from ethgraph.home import Home
from ethgraph.pipeline import chain_files, labels
from ethgraph.pipeline.publishing import publish
from ethgraph.pipeline.setup import init
from tests.publish.support import Script, name_of

COOKBOOK = (Path(__file__).parents[1] / "docs" / "cookbook.md").read_text(encoding="utf-8")
QUERIES = dict(re.findall(r"^## ([^\n]+)\n.*?```sql\n(.+?)```", COOKBOOK, re.M | re.S))

A, B, C, D, POOL, MARKET, PONZI, GAME = (f"0x{digit * 40}" for digit in "abcd8345")
ROUTER = "0x7a250d5630b4cf539739df2c5dacb4c659f2488d"
LABELS = [
    (ROUTER, "exchanges", "uniswap"),
    (POOL, "exchanges", "uniswap"),
    (MARKET, "marketplace", "bazaar"),
    (PONZI, "high-risk", "doubler"),
]
# The day of April 2024, whose first is a Monday; sender; recipient; ether; status.
TRANSACTIONS = [
    *[(1, A, ROUTER, 0, 1), (1, A, POOL, 0, 1), (1, B, ROUTER, 0, 1), (1, C, MARKET, 0, 1)],
    *[(2, A, MARKET, 0, 1), (2, B, PONZI, 2, 1), (2, C, PONZI, 9, 0), (2, D, ROUTER, 0, 0)],
    *[(9, A, ROUTER, 0, 1), (9, C, ROUTER, 0, 1), (9, B, GAME, 0, 1)],
    *[(10, A, MARKET, 0, 1), (10, C, GAME, 0, 1), (10, B, PONZI, 1, 1)],
    *[(14, D, GAME, 5, 1), (14, D, PONZI, 1, 1)],
]
# What only trained models, or a larger chain, would have put in the tables.
ADDITIONS = f"""
UPDATE contract_categories SET category = 'high-risk', origin = 'model', reason = 'Why.'
WHERE address = '{GAME}';
UPDATE loads SET complete = false WHERE period_start = '2024-04-10';
INSERT INTO token_activity (address, standard, transfers, amount, symbol, decimals) VALUES
    ('{POOL}', 'erc20', 2, 1500, 'LP', 3), ('{POOL}', 'erc20', 1, 500, 'LP', 3),
    ('{GAME}', 'erc721', 9, NULL, NULL, NULL), ('{PONZI}', 'erc20', 1, 7, NULL, NULL);
DELETE FROM answer_quality WHERE value NOT IN ('dex', 'bridge', 'games');
INSERT INTO dapp_audiences (dapp, rank, wallet, probability)
VALUES ('uniswap', 101, '{A}', 0.125), ('uniswap', 1, '{D}', 0.25), ('bazaar', 1, '{B}', 0.125);
INSERT INTO packed.forecast DEFAULT VALUES;
INSERT INTO packed.offers (offer, contract) VALUES (0, '{MARKET}'), (1, '{POOL}');
INSERT INTO packed.lists VALUES
    ('{A}', 'all', [0], [0.9]), ('{B}', 'new', [0], [0.5]), ('{D}', 'new', [1, 0], [0.4, 0.2]);
"""
WEEK_1, WEEK_2 = date(2024, 4, 1), date(2024, 4, 8)
ANSWERS = {
    # Of 14 calls the game has 3, which go to dex and gaming as 1 to 2.
    "What is the chain used for?": [("dex", 0.357, 0.429), (None, 0.643, 0.429), ("gaming", 0, 0.143)],
    "Which contracts are behind a usage?": [
        (ROUTER, "uniswap", "model", 4, 2),
        (POOL, "uniswap", "model", 1, 0),
    ],
    "What does this address do?": [("dex", "exchanges", "Labelled exchanges in labels.csv. As scripted.")],
    "Which tokens move most?": [(POOL, "LP", 3, 2.0), (PONZI, None, 1, None)],
    "How many transactions come from exchanges and bots?": [("ordinary", 3, 11), ("automated", 1, 5)],
    "What share of calls does each category take, week by week?": [
        *[(WEEK_1, "exchanges", 3, 0.5), (WEEK_1, "marketplace", 2, 0.333), (WEEK_1, "high-risk", 1, 0.167)],
        *[(WEEK_2, "abstained", 3, 0.375), (WEEK_2, "exchanges", 2, 0.25), (WEEK_2, "high-risk", 2, 0.25)],
        (WEEK_2, "marketplace", 1, 0.125),
    ],
    # A came back and B did not; C is too recent, and D's only call failed.
    "How many of a dapp's users come back?": [(WEEK_1, 2, 0.5)],
    "Whom should a dapp invite?": [(D, 0.25)],
    "Which other dapps do its users use?": [("bazaar", 2, 0.667), ("doubler", 1, 0.333)],
    "Which contracts are growing fastest?": [
        (GAME, None, "high-risk", 0, 3),
        (PONZI, "doubler", "high-risk", 1, 2),
    ],
    "Which busy contracts has the model found that no label covers?": [(GAME, None, "high-risk", 3, "Why.")],
    "Which of the model's answers can I trust?": [("dex", 2, 12, 0.88, ""), ("bridge", 0, 12, 0.88, "")],
    "Which wallets sent the most ether to high-risk contracts?": [(B, 1, 3.0), (D, 1, 1.0)],
    "Which contracts can expect the most first-time callers?": [
        (MARKET, "bazaar", 0.7),
        (POOL, "uniswap", 0.4),
    ],
    "Is any day missing or only partly loaded?": [
        (datetime(2024, 4, day), "partly loaded" if day == 10 else "missing")
        for day in (3, 4, 5, 6, 7, 8, 10, 11, 12, 13)
    ],
}


@pytest.fixture(scope="module")
def published(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cookbook")
    home = init(Home(folder / "home"))
    chain = ["hash,block_timestamp,from_address,to_address,value,input,receipt_status"] + [
        f"0x{number:064x},2024-04-{day:02} 12:00:00,{sender},{recipient},{ether * 10**18},0x12345678,{status}"
        for number, (day, sender, recipient, ether, status) in enumerate(TRANSACTIONS, 1)
    ]
    (folder / "transactions.csv").write_text("\n".join(chain))
    (folder / "labels.csv").write_text("\n".join(map(",".join, [("address", "category", "dapp"), *LABELS])))
    chain_files.import_files(home, [folder / "transactions.csv"])
    labels.import_files(home, [folder / "labels.csv"])
    usages = {ROUTER: {"dex": 0.9}, POOL: {"dex": 0.9}, GAME: {"dex": 0.25, "gaming": 0.5}}
    with pytest.MonkeyPatch.context() as patch:
        Script({name_of(key): value for key, value in usages.items()}, {name_of(A)}).play(patch)
        publish(home)
    with duckdb.connect(shutil.copyfile(home.published_file, folder / "copy.duckdb")) as db:
        yield db.execute(ADDITIONS)


def test_every_question_has_a_checked_answer():
    assert list(QUERIES) == list(ANSWERS) and COOKBOOK.count("```sql") == len(ANSWERS)


@pytest.mark.parametrize("question", ANSWERS)
def test_the_query_answers_its_question(published, question):
    assert published.execute(QUERIES[question]).fetchall() == ANSWERS[question]
