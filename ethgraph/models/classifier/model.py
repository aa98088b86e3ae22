"""A trained classifier, and its folder."""

import json
import zlib
from dataclasses import dataclass, fields, is_dataclass
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import load_file, save_file

from ethgraph.formats import MODEL_FORMAT, DamagedError, open_manifest, write_manifest
from ethgraph.graph.features import YeoJohnson
from ethgraph.graph.snapshot import Snapshot
from ethgraph.models.classifier.blend import Blend
from ethgraph.models.classifier.ensemble import Ensemble
from ethgraph.models.classifier.evidence import Scheme
from ethgraph.models.classifier.examples import FOLDS, Examples
from ethgraph.models.classifier.network import Network
from ethgraph.models.classifier.resemblance import Exemplars

FORMAT = MODEL_FORMAT
ARRAYS, TEXTS = "classifier.safetensors", "classifier.json"


@dataclass(frozen=True)
class Classifier:
    scheme: Scheme
    examples: Examples
    exemplars: Exemplars
    members: list[Ensemble]
    blends: list[Blend]
    held_out: np.ndarray
    """[FOLDS + 1, examples, CLASSES]: for each scorer, guesses at the examples that it may see, by models
    that saw neither their dapps nor anything that the scorer may not. Thresholds are fitted on these."""
    bars: np.ndarray
    """[examples]: the probability that each needed on account of thin evidence."""

    def save(self, folder: Path, snapshot: Snapshot) -> None:
        arrays = {
            "addresses": snapshot.nodes.address[self.examples.nodes].view(np.uint8),
            "truth": self.examples.truth,
            "folds": self.examples.folds,
            "held_out": self.held_out,
            "bars": self.bars,
        }
        parts = {"traits": self.scheme.traits, "exemplars": self.exemplars}
        for fold in range(FOLDS):
            parts |= {f"members.{fold}": self.members[fold], f"blend.{fold}": self.blends[fold]}
        for name, part in parts.items():
            arrays |= _flatten(part, name)
        texts = {
            "called_terms": self.scheme.called_terms,
            "code_terms": self.scheme.code_terms,
            "dapps": self.examples.dapps.tolist(),
            "names": self.examples.names.tolist(),
        }
        folder.mkdir(parents=True, exist_ok=True)
        save_file({name: np.ascontiguousarray(array) for name, array in arrays.items()}, folder / ARRAYS)
        (folder / TEXTS).write_text(json.dumps(texts), encoding="utf-8")
        write_manifest(folder, FORMAT, checksums=_checksums(folder))


def load(folder: Path, snapshot: Snapshot) -> Classifier:
    """With its examples as nodes of `snapshot`."""
    # A changed byte in a tree would send its kernel to read outside the arrays.
    saved = open_manifest(folder, FORMAT)["checksums"]
    for name, checksum in _checksums(folder).items():
        if saved[name] != checksum:
            raise DamagedError(folder, name)
    arrays, texts = load_file(folder / ARRAYS), json.loads((folder / TEXTS).read_bytes())
    return Classifier(
        scheme=Scheme(_rebuild(YeoJohnson, "traits", arrays), texts["called_terms"], texts["code_terms"]),
        examples=Examples(
            nodes=_contracts_at(arrays["addresses"].view("V20"), snapshot),
            truth=arrays["truth"],
            dapps=np.array(texts["dapps"], object),
            folds=arrays["folds"],
            names=np.array(texts["names"], object),
        ),
        exemplars=_rebuild(Exemplars, "exemplars", arrays),
        members=[_rebuild(Ensemble, f"members.{fold}", arrays) for fold in range(FOLDS)],
        blends=[_rebuild(Blend, f"blend.{fold}", arrays) for fold in range(FOLDS)],
        held_out=arrays["held_out"],
        bars=arrays["bars"],
    )


def _checksums(folder: Path) -> dict[str, int]:
    return {name: zlib.crc32((folder / name).read_bytes()) for name in (ARRAYS, TEXTS)}


def _contracts_at(addresses: np.ndarray, snapshot: Snapshot) -> np.ndarray:
    contracts = snapshot.nodes.address[: snapshot.contracts]
    first, last = (np.searchsorted(contracts, addresses, side) for side in ("left", "right"))
    return np.where(last > first, first, -1).astype(np.int32)


def _flatten(part: Any, name: str) -> dict[str, np.ndarray]:
    """The arrays of nested dataclasses, under dotted names."""
    if isinstance(part, Network):
        return {f"{name}.{key}": array for key, array in part.arrays().items()}
    if not is_dataclass(part):
        return {name: part}
    inner = (_flatten(getattr(part, field.name), f"{name}.{field.name}") for field in fields(part))
    return {key: array for arrays in inner for key, array in arrays.items()}


def _rebuild(kind: Any, name: str, arrays: dict[str, np.ndarray]) -> Any:
    if kind is Network:
        prefix = f"{name}."
        return Network.from_arrays(
            {key.removeprefix(prefix): arrays[key] for key in arrays if key.startswith(prefix)}
        )
    if not is_dataclass(kind):
        return arrays[name]
    return kind(*(_rebuild(field.type, f"{name}.{field.name}", arrays) for field in fields(kind)))  # type: ignore[operator]
