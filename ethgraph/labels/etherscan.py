"""What Etherscan's lists say only in their paths and in their names for addresses."""

import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePath

from ethgraph.chain import ETHEREUM

# The folders in which etherscan-labels and the older eth-labels keep other chains' lists, and their chains.
EXPLORERS = {"arbiscan": "arbitrum", "basescan": "base"} | {
    folder: folder
    for folder in (
        *("arbitrum", "optimism", "avalanche", "blastscan", "bscscan", "celo", "celoscan", "ftmscan"),
        *("gnosis", "gnosisscan", "lineascan", "polygonscan", "snowtrace", "worldscan"),
    )
}

_TOKEN_NAME = re.compile(r" Token$|^[^:]*\([^\s()]{2,12}\)$")
_NAME_SUFFIX = re.compile(r"(:.*|\(.*|\sv?\d[\d.]*\s*(:.*)?$)")


@dataclass(frozen=True)
class ListPath:
    """Lists lie at CHAIN/accounts/TAG.csv or CHAIN/TAG/accounts.json, and a tag may be a chain's name."""

    path: PurePath

    @cached_property
    def tag(self) -> str:
        return self.path.parent.name if self._in_tags_folder else self._stem

    @cached_property
    def chain(self) -> str:
        folders = self.path.parts[-3:-2] if self._in_tags_folder else self.path.parts[-3:-1]
        return next((EXPLORERS[folder] for folder in folders if folder in EXPLORERS), ETHEREUM.key)

    @cached_property
    def of_tokens(self) -> bool:
        return self._stem in ("tokens", "combinedtokenlabels") or self.path.parent.name == "tokens"

    @property
    def _stem(self) -> str:
        return PurePath(self.path.name.lower().removesuffix(".gz")).stem

    @property
    def _in_tags_folder(self) -> bool:
        return self._stem in ("accounts", "tokens")


def names_a_token(name: str) -> bool:
    return bool(_TOKEN_NAME.search(name))


def project(name: str) -> str:
    """Names read "Project v2: Part"."""
    return re.sub(r"[\W_]", "", _NAME_SUFFIX.sub("", name.casefold()))
