"""The label files that ethgraph knows, as mappings of their columns."""

from dataclasses import dataclass

from ethgraph.labels.tags import ETHERSCAN, GRAPHSENSE, OLI, OWN

Names = tuple[str, ...]
"""What a column may be called, as `column_key`s. The first that a file has is read."""

ADDRESS = ("address", "contractaddress", "contract", "addr", "ethaddress", "ethereumaddress", "caip10")
CHAIN = ("chainid", "chain", "network", "blockchain")
DAPP = ("dapp", "dappname", "project", "projectname", "protocol")
NAME = ("name", "contractname", "nametag")


@dataclass(frozen=True)
class Layout:
    title: str
    vocabulary: str
    known_by: tuple[Names, ...]
    """A file has this layout if it has an address and one column of each of these."""
    tag: Names = ()
    """Where there is none, the file's name or folder is the tag."""
    dapp: Names = ()
    name: Names = ()
    chain: Names = CHAIN
    tokens: bool = False
    tag_id: Names = ()
    """The Open Labels Initiative's tables have a row for each tag: this names it, and `tag` is its value."""
    attester: Names = ()
    is_wallet: Names = ()

    def matches(self, keys: frozenset[str]) -> bool:
        return all(keys.intersection(names) for names in (ADDRESS, *self.known_by))


_CATEGORY = ("category", "dappcategory", "contractcategory", "categories")
_LOOSE_CATEGORY = ("class", "type", "label", "tag")
_TOKEN_NAME = ("tokenname", "name")
_SYMBOL = ("symbol", "tokensymbol")
_OLI_NAME = ("contractname", "name")

TAGPACK = Layout(
    "a GraphSense TagPack",
    GRAPHSENSE,
    (("concepts",), ("currency",)),
    ("concepts",),
    ("actor",),
    ("label",),
    ("currency",),
)

# The first that matches is taken.
KNOWN = (
    TAGPACK,
    Layout(
        "Open Labels Initiative",
        OLI,
        (("tagid",), ("tagvalue",)),
        ("tagvalue",),
        tag_id=("tagid",),
        attester=("attester",),
    ),
    Layout("your own", OWN, (_CATEGORY,), _CATEGORY, DAPP, (*NAME, "label")),
    Layout(
        "Open Labels Initiative",
        OLI,
        (("usagecategory", "ownerproject"),),
        ("usagecategory",),
        ("ownerproject",),
        _OLI_NAME,
        is_wallet=("iseoa",),
    ),
    Layout("eth-labels", ETHERSCAN, (("label",), _SYMBOL), ("label",), name=_TOKEN_NAME, tokens=True),
    Layout("eth-labels", ETHERSCAN, (("label",), ("nametag",)), ("label",), name=("nametag",)),
    Layout("etherscan-labels", ETHERSCAN, (("labels",),), ("labels",), name=NAME),
    Layout("your own", OWN, (_LOOSE_CATEGORY,), _LOOSE_CATEGORY, DAPP, NAME),
    Layout("an Etherscan token list", ETHERSCAN, (("tokenname", *_SYMBOL),), name=_TOKEN_NAME, tokens=True),
    Layout("an Etherscan list", ETHERSCAN, (("nametag",),), name=("nametag",)),
)

OTHER_EXPLORERS = frozenset(
    {
        *(
            "arbiscan",
            "arbitrum",
            "avalanche",
            "basescan",
            "blastscan",
            "bscscan",
            "celo",
            "celoscan",
            "ftmscan",
        ),
        *("gnosis", "gnosisscan", "lineascan", "optimism", "polygonscan", "snowtrace", "worldscan"),
    }
)
"""Folders in which etherscan-labels and the older eth-labels keep other chains' lists."""


def layout_of(keys: frozenset[str]) -> Layout | None:
    return next((layout for layout in KNOWN if layout.matches(keys)), None)
