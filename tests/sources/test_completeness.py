from datetime import timedelta

import pyarrow as pa
import pytest

from ethgraph.chain import ETHEREUM
from ethgraph.periods import Period, parse_time
from ethgraph.sources.completeness import Block, BlockLogs, judge_calls, judge_logs
from tests.standins.clock import day


def lack(period, *seconds, copies=1):
    rows = [
        Block(number, period.start + timedelta(seconds=second), "0x", 0, copies, 0, 0, 0, 0)._asdict()
        for number, second in enumerate(seconds, 500)
    ]
    return judge_calls(ETHEREUM, period, pa.Table.from_pylist(rows)).lack


def test_since_the_merge_a_day_that_fills_its_first_and_last_slot_need_not_wait_for_the_next():
    assert lack(day(1), 11, 86_399) is None
    before = Period(parse_time("2022-09-01"), timedelta(days=1))
    for period, seconds in [(day(1), (11, 86_387)), (day(1), (23, 86_399)), (before, (11, 86_399))]:
        assert "is missing" in lack(period, *seconds)


def test_a_block_that_is_there_twice_is_not_counted_twice():
    assert lack(day(1), 11, 86_399, copies=2) == "block 500 is there 2 times"


@pytest.mark.parametrize(
    ("emitted", "logs", "numbered", "expected"),
    [
        (True, 3, 3, None),
        (False, 0, 0, None),
        (True, 0, 0, "block 7 has none of its logs"),
        (True, 2, 3, "block 7 has 2 of its first 3 logs"),
        (None, 0, 0, "it has no logs"),
    ],
)
def test_a_blocks_bloom_and_its_numbering_show_missing_logs(emitted, logs, numbered, expected):
    rows = pa.Table.from_pylist([BlockLogs(7, 1, emitted, logs, numbered)._asdict()])
    assert judge_logs(rows).lack == expected
