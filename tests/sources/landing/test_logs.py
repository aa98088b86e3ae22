import json
import re

import pyarrow as pa
import pytest

from ethgraph.errors import EthgraphError
from ethgraph.evm import signature_hash
from ethgraph.pipeline import chain_files
from ethgraph.sources.landing import catalog
from tests.chain import TRANSFER, address, word
from tests.sources.landing.exports import (
    block,
    hash_of,
    imported,
    in_slot,
    loaded,
    query,
    saved,
    transaction,
    without,
    write_csv,
    write_lines,
    write_parquet,
)

PAYMENT = [TRANSFER, word("alice"), word("bob")]


def log(name, index, topics=PAYMENT, data="0x", slot=0, **columns):
    """As ethereum-etl's CSV has it."""
    place = {"log_index": index, "transaction_hash": hash_of(name), **in_slot(slot)}
    return {**place, "address": address("coin"), "data": data, "topics": ",".join(topics), **columns}


LOGS = [log(1, 0, data=word(7) + "00" * 32), log(1, 1, [*PAYMENT, word(99)]), log(2, 2, [])]


def _topics(row):
    return row["topics"].split(",") if row["topics"] else []


def _four(row, names, convert=str):
    return dict.fromkeys(names) | dict(zip(names, map(convert, _topics(row)), strict=False))


def _rpc(row):
    return {
        "address": row["address"],
        "topics": _topics(row),
        "data": row["data"],
        "blockNumber": hex(row["block_number"]),
        "blockHash": hash_of(0),
        "transactionHash": row["transaction_hash"],
        "logIndex": hex(row["log_index"]),
    }


def write_every_form(folder):
    listed = [row | {"topics": _topics(row)} for row in LOGS]
    write_csv(folder / "etl.csv", without(LOGS, "block_timestamp"))
    write_csv(folder / "pandas.csv", listed)
    write_parquet(folder / "bigquery.parquet", listed)
    write_lines(folder / "stream.json", [row | {"type": "log", "item_id": "log_1"} for row in listed])
    names = ("topic0", "topic1", "topic2", "topic3")
    rows = [
        {name: row[name] for name in ("block_number", "log_index")}
        | {name: bytes.fromhex(row[name][2:]) for name in ("transaction_hash", "address", "data")}
        | _four(row, names, lambda topic: bytes.fromhex(topic[2:]))
        for row in LOGS
    ]
    write_parquet(folder / "cryo.parquet", rows, log_index=pa.uint32())
    rows = [
        {"block_number": row["block_number"], "tx_hash": row["transaction_hash"], "index": row["log_index"]}
        | {"contract_address": row["address"], "data": row["data"]}
        for row in LOGS
    ]
    write_csv(folder / "dune.csv", [own | _four(row, names) for own, row in zip(rows, LOGS, strict=True)])
    names = ("FirstTopic", "SecondTopic", "ThirdTopic", "FourthTopic")
    write_csv(
        folder / "blockscout.csv", [own | _four(row, names) for own, row in zip(rows, LOGS, strict=True)]
    )
    rpc = [_rpc(row) | {"removed": False} for row in LOGS]
    write_lines(folder / "get-logs.json", [{"jsonrpc": "2.0", "id": 1, "result": rpc}])
    receipts = [{"transactionHash": row["transactionHash"], "status": "0x1", "logs": [row]} for row in rpc]
    write_lines(folder / "receipts.json", receipts)
    stamp = {"timeStamp": hex(int(in_slot(0)["block_timestamp"].timestamp())), "gasPrice": "0x1"}
    result = [_rpc(row) | stamp | {"logIndex": hex(row["log_index"]).rstrip("0")} for row in LOGS]
    result[0]["logIndex"] = "0x"
    (folder / "etherscan.json").write_text(json.dumps({"status": "1", "message": "OK", "result": result}))


def events(home):
    rows = query(
        home, "SELECT address, sum(emitted), sum(caused) FROM events JOIN addresses USING (id) GROUP BY 1"
    )
    return {raw.rstrip(b"\0").decode(): (emitted, caused) for raw, emitted, caused in rows}


def transfers(home):
    return query(home, "SELECT standard, transfers, amount FROM token_transfers ORDER BY 1")


def test_every_tools_logs_are_the_same_rows_and_count_once(home, tmp_path):
    (folder := tmp_path / "logs").mkdir()
    write_every_form(folder)
    intake = chain_files.import_files(home, [folder])
    assert [item.reading.rows for item in intake.added if item.kind == "logs"] == [3] * 10
    copies = [
        str(file) for item in intake.added if item.kind == "logs" for file in catalog.copies(home)[item.id]
    ]
    cells = "transaction_key, log_index, address, topic0, topic1, topic2, topic3, data"
    distinct = f"SELECT count(*) FROM read_parquet({copies}) GROUP BY {cells}"
    assert query(home, distinct) == [(10,)] * 3
    assert events(home) == {"coin": (3, 0)}
    assert transfers(home) == [("erc20", 1, 7), ("erc721", 1, None)]


def test_a_log_is_caused_once_its_transaction_comes_and_leaves_with_its_file(home):
    undated = without([*LOGS, LOGS[0], log(3, 3), log(1, 4, removed="true")], "block_timestamp")
    intake = imported(home, undated)
    assert intake.skipped[0].startswith("1 row of") and intake.skipped[0].endswith("marked as removed")
    assert catalog.waiting(home)[0].startswith("logs wait for blocks")
    imported(home, [block(0)])
    assert events(home) == {"coin": (4, 0)}
    imported(home, [transaction(1), transaction(3, receipt_status=0), transaction(4, slot=7200)])
    assert events(home) == {"coin": (3, 0), "shop": (0, 2)}
    assert loaded(home, "logs") == {"2024-10-19": 3, "2024-10-20": None}
    chain_files.remove(home, [intake.added[0].id])
    assert (events(home), loaded(home, "logs")) == ({}, {"2024-10-19": None, "2024-10-20": None})


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ({"topics": TRANSFER[:-1]}, "column topics: '0xddf252ad"),
        ({"topics": ",".join([TRANSFER] * 5)}, "is not a list of up to four topics"),
        ({"topics": f"null,{TRANSFER}"}, "is not a list of up to four topics"),
        ({"data": "0xnothing"}, "column data: '0xnothing' is not hexadecimal"),
        ({"address": None}, "column address: the cell is empty"),
        ({"log_index": None}, "column log_index: the cell is empty"),
    ],
    ids=range(6),
)
def test_a_bad_log_is_refused_by_its_row_and_cause(home, cells, message):
    with pytest.raises(EthgraphError, match=f"row 3, .*{re.escape(message)}"):
        imported(home, [log(1, 0), log(1, 1) | cells])


@pytest.mark.parametrize(("columns", "missing"), [({}, "topics"), ({"topic0": TRANSFER}, "topic1")])
def test_logs_without_all_their_topics_are_refused(home, columns, missing):
    with pytest.raises(EthgraphError, match=f"looks like logs, but has no column {missing}"):
        imported(home, without([log(1, 0) | columns], "topics"))


def test_token_transfers_are_refused_with_a_pointer_to_logs(home):
    with pytest.raises(EthgraphError, match="an amount from an NFT's id; import their logs instead"):
        imported(home, [transaction(1, log_index=0)])
    page = {
        "Transaction Hash": hash_of(1),
        "Blockno": 1,
        "From": address("a"),
        "From_Nametag": "",
        "Amount": 5,
    }
    with pytest.raises(EthgraphError, match=r"token transfers \(column Amount"):
        imported(home, [page | {"To": address("b")}])


def test_an_events_signature_is_kept_only_if_it_hashes_to_its_topic(home):
    path = saved(home, [])
    true, false = "Transfer(address,address,uint256)", signature_hash("Sync()")
    path.write_text(f'topic0,signature\n{TRANSFER}, "{true}"\n{false},Steal()\n0xd0e30db0, deposit()\n')
    (line,) = chain_files.import_files(home, [path]).skipped
    assert line.endswith("does not hash to its topic")
    assert query(home, "SELECT signature FROM event_signatures WHERE origin = 'files'") == [(true,)]
    assert query(home, "SELECT signature FROM signatures WHERE origin = 'files'") == [("deposit()",)]


def test_real_blocks_give_the_totals_of_their_logs(home, shared):
    chain_files.import_files(home, [shared / "data/full-blocks"])
    assert query(home, "SELECT sum(transactions), sum(traces), sum(logs) FROM loads") == [
        (43_775, 105_932, 70_664)
    ]
    assert query(home, "SELECT sum(failed_count), sum(value_wei) FROM pairs WHERE NOT internal") == [
        (1230, 85355077765446270482389)
    ]
    assert query(home, "SELECT sum(value_wei) FROM pairs WHERE internal") == [(24894224730755147165806,)]
    assert query(
        home, "SELECT count(DISTINCT id), sum(emitted) FILTER (topics = 0) FROM events WHERE emitted > 0"
    ) == [(9209, 30)]
    shapes = (
        "SELECT standard, sum(transfers), count(DISTINCT id), sum(mints), sum(burns) FROM token_transfers"
    )
    assert query(home, f"{shapes} WHERE standard <> 'erc1155' GROUP BY 1 ORDER BY 1") == [
        ("erc20", 23_622, 3247, 1012, 300),
        ("erc721", 16_669, 1057, 14_420, 44),
    ]
    of = "JOIN addresses USING (id) WHERE address = unhex('{}')"
    usdt, router = "dac17f958d2ee523a2206206994597c13d831ec7", "7a250d5630b4cf539739df2c5dacb4c659f2488d"
    assert query(home, f"SELECT sum(transfers), sum(amount) FROM token_transfers {of.format(usdt)}") == [
        (3613, 116894153662969)
    ]
    assert query(home, f"SELECT sum(caused) FROM events {of.format(router)}") == [(5756,)]
