"""Sentences on what was run, for a paper's methods section."""

from pathlib import Path

import pandas as pd

from framestudy.corpus.rules import ONLY
from framestudy.report.findings import texts
from framestudy.study.study import Study


def of_corpus(study: Study) -> list[str]:
    return [
        f"The corpus has {texts(len(study.corpus))}, of which {len(study.coded):,} are coded and "
        f"relevant, with a codebook of {len(study.codebook.frames)} frames."
    ]


def of_models(study: Study, scores: pd.DataFrame, comparisons: pd.DataFrame) -> list[str]:
    if scores.empty:
        return []
    names = ", ".join(_with_checkpoint(name, study) for name in scores.model.unique())
    trained_on = "" if study.source == ONLY else f" on {study.source}"
    told = [
        f"Following Khanehzar, Turpin and Mikolajczak (2019), we trained {names}{trained_on} and "
        f"tested in the regimes {', '.join(scores.regime.unique())}, with seed "
        f"{study.settings.seed}. Copies and near-copies of a test text were kept out of training. "
        "In scores and tests, each text was weighted by one over its number of copies. Accuracy "
        "has a Wilson interval, and macro-F1, over the target's frames, a Bayesian bootstrap one."
    ]
    if "SISC" in set(scores.regime):
        told.append(
            f"SISC used up to {study.settings.folds} stratified folds; its intervals pool them "
            "and are approximate."
        )
    if len(comparisons):
        told.append(
            f"Models were compared with {' or '.join(comparisons.reference.unique())}: across "
            "folds by the Nadeau–Bengio corrected t-test, on one test set by McNemar's exact test, "
            "with Holm's adjustment of tests and intervals within each target and regime."
        )
    return told


def _with_checkpoint(name: str, study: Study) -> str:
    checkpoint = getattr(study.models.get(name), "checkpoint", None)
    return f"{name} ({Path(checkpoint).name})" if checkpoint else name


def of_shares(shares: pd.DataFrame, cluster: str | None = None) -> list[str]:
    if shares.share.isna().all():
        return []
    clustered = f", clustered by {cluster}" if cluster else ""
    return [
        "Frame shares are prediction-powered estimates, corrected within each group and period "
        "with a random coded sample whose predictions came from fits that had not seen it. "
        f"Their intervals extend Clopper and Pearson's to weighted samples{clustered}."
    ]
