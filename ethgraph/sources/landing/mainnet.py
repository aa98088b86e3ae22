"""What is known of Ethereum mainnet without any data: its clock, and how it names contracts."""

import re
from datetime import datetime
from functools import lru_cache
from itertools import pairwise

from eth_hash.auto import keccak

from ethgraph.periods import utc

# Block numbers and their Unix times. Between two, a straight line is right to within a few days.
_MILESTONES = (
    (0, 1438269973),
    (1_000_000, 1455404053),
    (2_000_000, 1470173578),
    (3_000_000, 1484475035),
    (3_450_000, 1490935000),
    (4_000_000, 1499633567),
    (4_370_000, 1508131331),
    (6_000_000, 1532118564),
    (7_000_000, 1546466952),
    (7_280_000, 1551383524),
    (9_000_000, 1574706444),
    (10_000_000, 1588598533),
    (15_000_000, 1655778535),
    (15_537_394, 1663224179),
    (25_215_353, 1780230527),
)
ELSEWHERE = "so these rows are from another chain; import Ethereum mainnet's only"
_BASE_GENESIS = 1686789347
_PUSH = re.compile(
    b"|".join(re.escape(bytes([0x5F + size])) + b".{%d}" % size for size in range(1, 33)), re.S
)


def days_off(block: int, time: datetime) -> float:
    """How many days after mainnet made `block` the time is, roughly."""
    spans = list(pairwise(_MILESTONES))
    (first, start), (last, end) = next((span for span in spans if block <= span[1][0]), spans[-1])
    return (utc(time).timestamp() - start - (block - first) * (end - start) / (last - first)) / 86400


def is_elsewhere(first: tuple[int, datetime], last: tuple[int, datetime]) -> bool:
    """Whether two blocks and their times are surely another chain's.

    Most chains make blocks several times as fast as mainnet, and are years ahead of its numbers, even if its
    slots were to become a third as long. Base passed it only in 2024, but keeps exact time.
    """
    block, seconds = last[0], utc(last[1]).timestamp()
    quick = seconds - utc(first[1]).timestamp() < 8 * (block - first[0])
    days_unknown = max(0.0, seconds - _MILESTONES[-1][1]) / 86400
    ahead, on_base_time = -days_off(*last), seconds == _BASE_GENESIS + 2 * block
    return (quick and ahead > 2 * 365 + 2 * days_unknown) or (on_base_time and abs(ahead) > 3)


def created_address(sender: str, nonce: int) -> str:
    """The last 20 bytes of the hash of the RLP list [sender, nonce]."""
    digits = nonce.to_bytes((nonce.bit_length() + 7) // 8)
    items = (
        b"\x94"
        + bytes.fromhex(sender[2:])
        + (digits if 0 < nonce < 128 else bytes([0x80 + len(digits)]) + digits)
    )
    return "0x" + keccak(bytes([0xC0 + len(items)]) + items)[12:].hex()


@lru_cache(maxsize=1024)  # most contracts are clones
def pushed_selectors(bytecode: str) -> list[str]:
    """The operand of every PUSH4, which is how a dispatcher names its functions."""
    code = bytes.fromhex(bytecode[2 : len(bytecode) // 2 * 2])
    return ["0x" + push[1:].hex() for push in _PUSH.findall(code) if len(push) == 5]
