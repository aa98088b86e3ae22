"""What follows from the EVM's rules alone, on any chain."""

from functools import lru_cache

import evmole
from eth_hash.auto import keccak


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
def dispatched_selectors(bytecode: str) -> list[str]:
    """The functions that a contract's code answers to."""
    code = bytes.fromhex(bytecode[2 : len(bytecode) // 2 * 2])
    return [
        f"0x{function.selector}" for function in evmole.contract_info(code, selectors=True).functions or ()
    ]


def signature_hash(signature: str) -> str:
    """An event's first topic. A function's selector is its first four bytes."""
    return "0x" + keccak(signature.encode()).hex()
