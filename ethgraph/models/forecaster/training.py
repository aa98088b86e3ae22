"""Training on earlier cuts, judging on the last, and then learning from that one too."""

import copy
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np

from ethgraph.errors import EthgraphError
from ethgraph.graph.snapshot import Snapshot
from ethgraph.models.device import training_device
from ethgraph.models.forecaster.backtest import Backtest
from ethgraph.models.forecaster.baselines import baselines
from ethgraph.models.forecaster.cuts import plan_cuts, with_affordable_cuts
from ethgraph.models.forecaster.evaluation import Judged, Recalls, assess, audience_figures
from ethgraph.models.forecaster.examples import require_wallets
from ethgraph.models.forecaster.fitting import CALIBRATION_CUTS, learn, refresh
from ethgraph.models.forecaster.ranker import Ranker
from ethgraph.models.forecaster.stored import Forecaster
from ethgraph.models.gate import MODEL, Metric, Verdict, judge
from ethgraph.models.threads import unshared_products
from ethgraph.settings import Settings


@unshared_products()
def train(snapshot: Snapshot, settings: Settings, folder: Path, promoted: Path | None) -> Verdict:
    """Trains a candidate, judges it, and writes it to `folder`.

    `promoted` is the folder of the forecaster in use. Each cut's snapshot is written beside `folder`, and
    removed.
    """
    settings = settings.model_copy(
        update={"forecast": with_affordable_cuts(settings.forecast, len(snapshot.pairs))}
    )
    options, seed, device = settings.forecast, settings.train.seed, training_device(settings.train)
    backtest = Backtest(snapshot, settings, folder.parent)
    cuts = plan_cuts(snapshot, options.horizon, options.cuts)
    samples = backtest.samples(cuts.training)
    require_wallets(samples[-CALIBRATION_CUTS:], "to learn from")

    ranker = final = learn(samples, options, seed, device)
    judged_through = final_through = cuts.training[-1] + backtest.horizon
    # The samples that the newer cuts will replace make room for them.
    del samples[: max(0, len(samples) + len(cuts.later) + 1 - options.cuts)]
    judged, recalls, audiences = _at_judged_cut(backtest, cuts.judged, ranker)
    recalls[MODEL], figures = assess(ranker, judged)
    rival, remark = _rival(promoted, backtest.horizon, cuts.judged)
    if rival:
        recalls["promoted"], _ = assess(rival.to(device), judged)
    verdict = _verdict(recalls, figures, audiences, remark)

    if verdict.passed:
        samples = [*samples, *backtest.samples(cuts.later), judged.sample]
        final = refresh(ranker, samples[-options.cuts :], options, seed)
        final_through = cuts.judged + backtest.horizon
    Forecaster(backtest.horizon, ranker.cpu(), judged_through, final.cpu(), final_through).save(folder)
    return verdict


def _at_judged_cut(
    backtest: Backtest, cut: datetime, ranker: Ranker
) -> tuple[Judged, dict[str, Recalls], list[Metric]]:
    """The wallets to judge on, the baselines' recalls on them, and the audiences' figures."""
    with backtest.at(cut) as seen:
        sample = backtest.draw(*seen, idle=True)
        require_wallets([sample], "to be judged on")
        judged, busy_contracts = Judged.of(sample), backtest.settings.forecast.busy_contracts
        audiences = audience_figures(copy.deepcopy(ranker).cpu(), *seen, busy_contracts)
        return judged, baselines(*seen, judged), audiences


def _rival(promoted: Path | None, horizon: timedelta, cut: datetime) -> tuple[Ranker | None, str]:
    """The promoted model's weights, if they can be compared fairly, and what the verdict should say of it."""
    if promoted is None:
        return None, ""
    try:
        forecaster = Forecaster.load(promoted)
    except EthgraphError:
        return None, "; the promoted model was left out, as it cannot be read"
    if forecaster.horizon != horizon:
        return None, "; the promoted model was left out, as it has another horizon"
    if ranker := forecaster.unaware_of(cut):
        return ranker, ""
    return None, "; the promoted model was left out, as it learnt from the judged horizon"


def _verdict(
    recalls: dict[str, Recalls], figures: dict[str, float], audiences: list[Metric], remark: str
) -> Verdict:
    metrics = [Metric("held-out", MODEL, name, value) for name, value in figures.items()] + audiences
    outcomes = []
    for name, ours in recalls[MODEL].items():
        metrics.append(Metric("held-out", MODEL, f"wallets_{name}", len(ours)))
        if not len(ours):
            continue
        metrics += [
            Metric("held-out", m, f"recall_{name}", float(r[name].mean())) for m, r in recalls.items()
        ]
        rivals = {model: recall[name] for model, recall in recalls.items() if model != MODEL}
        # New pairs can be few, and on those a tie with popularity is no fault.
        trivial = {"popularity": rivals.pop("popularity")} if name == "all" else {}
        outcomes.append(judge(f"recall@10 on {name} pairs", ours, trivial, rivals, np.arange(len(ours))))
    passed = all(ok for ok, _ in outcomes)
    return Verdict(passed, "; ".join(why for ok, why in outcomes if ok == passed) + remark, tuple(metrics))
