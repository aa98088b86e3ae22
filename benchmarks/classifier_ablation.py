"""What each part of the classifier adds. `python -m benchmarks.classifier --ablation` runs this."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ethgraph.graph.sampler import Sampler
from ethgraph.graph.snapshot import Snapshot
from ethgraph.models.classifier.ensemble import MEMBERS
from ethgraph.models.classifier.evaluation import metrics_of
from ethgraph.models.classifier.evidence import FANOUTS, GROUPS, Evidence, Rows, Scheme
from ethgraph.models.classifier.examples import EVERY_FOLD, examples_of
from ethgraph.models.classifier.fitting import calibrate, cross_fit
from ethgraph.models.classifier.profiles import profiles_of
from ethgraph.models.classifier.training import effort_of
from ethgraph.models.gate import Metric
from ethgraph.settings import Settings


@dataclass(frozen=True)
class Variant:
    name: str
    without: tuple[str, ...] = ()
    """Of GROUPS."""
    attention: bool = True
    signatures: bool = True


VARIANTS = (
    Variant("whole"),
    Variant("no attention", attention=False),
    Variant("no graph", ("callers", "co_use", "neighbours", "siblings"), attention=False),
    Variant("no signatures", signatures=False),
)


def ablation(whole: Snapshot, seeds: Sequence[Settings]) -> Iterator[Metric]:
    examples = examples_of(whole).thinned()
    for variant in VARIANTS:
        snapshot = Snapshot(whole.folder)
        if not variant.signatures:
            snapshot.signatures = whole.signatures.slice(0, 0)
        profiles = profiles_of(snapshot)
        evidence = Evidence(profiles, Scheme.fit(profiles, examples), examples)
        if not variant.attention:
            evidence.sampler = Sampler(snapshot.graph, [0] * len(FANOUTS))
        rows = evidence.rows(examples.nodes)
        kept = np.array([group not in variant.without for group in GROUPS])
        own = rows.own * np.repeat(kept[:-2], evidence.widths[:-2])
        rows = Rows(rows.nodes, own, rows.votes * kept[-2:, None, None])

        blends = {"blend": list(range(len(MEMBERS)))} | {
            f"{name} alone": [i] for i, name in enumerate(MEMBERS)
        }
        for settings in seeds:
            opinions = cross_fit(evidence, rows, examples, effort_of(settings))[1]
            for name, members in blends.items():
                held_out = calibrate(opinions[:, :, members], examples)[1][EVERY_FOLD]
                for metric in metrics_of(name, held_out, examples, profiles.calls[examples.nodes]):
                    if metric.split == "held-out":
                        yield Metric(variant.name, name, metric.metric, metric.value)
