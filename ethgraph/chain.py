"""The chains that a home can hold. Another chain is one more entry."""

from dataclasses import dataclass

_STANDARD_PRECOMPILES = (*range(0x01, 0x12), 0x100)
_OP_SYSTEM_SENDERS = ("0xdeaddeaddeaddeaddeaddeaddeaddeaddead0001",)


@dataclass(frozen=True)
class Chain:
    key: str
    """What `init --chain` and the settings call it."""
    id: int
    title: str
    aliases: tuple[str, ...] = ()
    """What files call it besides its key and id, in lower case with hyphens between words."""
    precompiles: tuple[int, ...] = _STANDARD_PRECOMPILES
    system_senders: tuple[str, ...] = ()
    system_types: tuple[int, ...] = ()
    """A transaction from a system sender or of a system type is the chain's own bookkeeping."""
    deposit_types: tuple[int, ...] = ()
    """Transactions that come from layer 1, whose sender may be a contract's alias."""

    @property
    def caip2(self) -> str:
        return f"eip155:{self.id}"

    @property
    def names(self) -> frozenset[str]:
        """Every spelling in a chain column, in lower case with hyphens between words."""
        numbers = (str(self.id), f"{self.id}-0", hex(self.id), f"eip155-{self.id}")
        return frozenset((self.key, *self.aliases, *numbers))


ETHEREUM = Chain("ethereum", 1, "Ethereum", ("eth", "mainnet", "ethereum-mainnet", "eth-mainnet"))
CHAINS = {
    chain.key: chain
    for chain in (
        ETHEREUM,
        Chain(
            "base", 8453, "Base", ("base-mainnet",), system_senders=_OP_SYSTEM_SENDERS, deposit_types=(0x7E,)
        ),
        Chain(
            "optimism",
            10,
            "OP Mainnet",
            ("op", "op-mainnet", "optimism-mainnet", "opt-mainnet"),
            system_senders=_OP_SYSTEM_SENDERS,
            deposit_types=(0x7E,),
        ),
        Chain(
            "arbitrum",
            42161,
            "Arbitrum One",
            ("arb", "arb1", "arbitrum-one", "arbitrum-mainnet", "arb-mainnet"),
            precompiles=(*_STANDARD_PRECOMPILES, *range(0x64, 0x74)),
            system_senders=("0x00000000000000000000000000000000000a4b05",),
            system_types=(0x6A,),
            deposit_types=tuple(range(0x64, 0x6A)),
        ),
    )
}
