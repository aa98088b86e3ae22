"""Looking at a snapshot from an earlier cut.

Everything that a model reads at a cut comes from a snapshot that ends there, so the future cannot reach it.
"""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import scipy.sparse as sp

from ethgraph.graph.snapshot import Snapshot
from ethgraph.models.classifier import score
from ethgraph.models.forecaster.baselines import baselines
from ethgraph.models.forecaster.cuts import calls_after
from ethgraph.models.forecaster.evaluation import Judged, Recalls
from ethgraph.models.forecaster.examples import Sample, draw_sample, require_wallets
from ethgraph.models.forecaster.fitting import CALIBRATION_CUTS
from ethgraph.models.forecaster.inputs import Inputs
from ethgraph.settings import Settings
from ethgraph.taxonomy import CATEGORIES

# At a cut, only this many of the busiest contracts are classified. The rest are seldom candidates.
CLASSIFIED = 50_000


class Backtest:
    def __init__(
        self, snapshot: Snapshot, settings: Settings, classifier: Path | None, scratch: Path | None = None
    ) -> None:
        self.snapshot, self.settings, self.classifier = snapshot, settings, classifier
        self.scratch = scratch
        self.horizon = settings.forecast.horizon * snapshot.period_length

    @contextmanager
    def at(self, cut: datetime) -> Iterator[tuple[Inputs, sp.csr_array]]:
        """The inputs at a cut, and the truth."""
        with tempfile.TemporaryDirectory(prefix="ethgraph-cut-", dir=self.scratch) as scratch:
            before, node_before = self.snapshot.before(cut, Path(scratch))
            category = categories_of(before, self.settings, self.classifier)
            inputs = Inputs(before, category, self.horizon, self.settings.forecast)
            yield inputs, calls_after(self.snapshot, before, node_before, inputs.history, self.horizon)

    def samples(self, cuts: list[datetime]) -> list[Sample]:
        def sample(cut: datetime) -> Sample:
            with self.at(cut) as seen:
                return self._draw(*seen, idle=cut in cuts[-CALIBRATION_CUTS:])

        return [sample(cut) for cut in cuts]

    def judged(self, cut: datetime) -> tuple[Judged, dict[str, Recalls]]:
        """The wallets to judge on, and the baselines' recalls on them."""
        with self.at(cut) as seen:
            sample = self._draw(*seen, idle=True)
            require_wallets([sample], "to be judged on")
            judged = Judged.of(sample)
            return judged, baselines(*seen, judged)

    def _draw(self, inputs: Inputs, truth: sp.csr_array, idle: bool) -> Sample:
        rng = np.random.default_rng([self.settings.train.seed, int(inputs.snapshot.as_of.timestamp())])
        return draw_sample(inputs, truth, self.settings.forecast.wallets_per_cut, idle, rng)


def categories_of(snapshot: Snapshot, settings: Settings, classifier: Path | None) -> np.ndarray:
    """What would be published for each contract: its label, else the classifier's answer, else -1."""
    category = np.full(snapshot.contracts, -1, np.int8)
    sources = [(snapshot.labels, "category")]
    if classifier and snapshot.contracts:
        scores = score(snapshot, classifier, settings, reasons=False, most=CLASSIFIED)
        sources.insert(0, (scores.filter(scores["answered"]), "predicted_category"))
    for table, column in sources:
        category[table["node"].to_numpy()] = pc.index_in(table[column], pa.array(CATEGORIES)).to_numpy()
    return category
