"""Scores with 95% intervals, and tests of the difference between models.

A text in dispute counts for each coder's frame in equal part.
"""

import numpy as np
import pandas as pd
from scipy import stats
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import proportion_confint

from framestudy.codebook import parts
from framestudy.regimes import TARGET

RESAMPLES = 2000
SCORES = "n accuracy accuracy_low accuracy_high macro_f1 macro_f1_low macro_f1_high commonest"
COMPARISONS = "model reference difference low high test p p_adjusted"
# The tests that conclusions are drawn from. The paper's plain t-test is only reported.
CONCLUSIVE = ["corrected t", "mcnemar"]


def marks(predictions: pd.DataFrame) -> pd.DataFrame:
    """A row for each frame that a text was given, with its `weight` and whether it was `right`."""
    shares = [list(parts(frame).items()) for frame in predictions.frame]
    rows = predictions.iloc[np.repeat(np.arange(len(shares)), [len(s) for s in shares])]
    frames = [frame for share in shares for frame, _ in share]
    rows = rows.assign(
        frame=pd.array(frames, dtype=str), weight=np.array([w for s in shares for _, w in s], float)
    )
    return (
        rows.assign(right=rows.weight * rows.frame.eq(rows.predicted))
        if "predicted" in rows
        else rows
    )


def confusion(predictions: pd.DataFrame) -> pd.DataFrame:
    """Texts by coded frame (rows) and predicted frame (columns), both over the same frames."""
    rows = marks(predictions)
    frames = sorted({*rows.frame, *rows.predicted})
    counts = rows.groupby(["frame", "predicted"]).weight.sum().unstack()
    return counts.reindex(index=frames, columns=frames).fillna(0)


def f1(counts: np.ndarray) -> np.ndarray:
    """F1 by frame from confusion matrices; not a number for a frame that was never coded."""
    coded, predicted = counts.sum(axis=-1), counts.sum(axis=-2)
    return 2 * counts.diagonal(0, -2, -1) / np.where(coded > 0, coded + predicted, np.nan)


def wilson(right: float, n: float) -> tuple[float, float]:
    low, high = proportion_confint(right, n, method="wilson")
    return float(np.clip(low, 0, right / n)), float(np.clip(high, right / n, 1))


def score(predictions: pd.DataFrame) -> pd.DataFrame:
    """Accuracy and macro-F1 for each regime, target and model."""
    rows = []
    for keys, part in predictions.groupby([*TARGET, "model"], sort=False):
        counts = confusion(part).to_numpy()
        total, macro = counts.sum(), np.nanmean(f1(counts))
        drawn = np.random.default_rng(0).multinomial(len(part), counts.ravel() / total, RESAMPLES)
        low, high = np.quantile(np.nanmean(f1(drawn.reshape(-1, *counts.shape)), 1), [0.025, 0.975])
        accuracy = counts.trace() / total, *wilson(counts.trace(), total)
        macro_f1 = macro, min(low, macro), max(high, macro)
        rows.append((*keys, len(part), *accuracy, *macro_f1, counts.sum(axis=1).max() / total))
    return pd.DataFrame(rows, columns=[*TARGET, "model", *SCORES.split()])


def score_by_frame(predictions: pd.DataFrame) -> pd.DataFrame:
    """F1 for each frame, regime and model, over all the targets given."""
    rows = []
    for (regime, model), part in predictions.groupby(["regime", "model"], sort=False):
        counts = confusion(part)
        each = zip(counts.index, counts.sum(axis=1), f1(counts.to_numpy()), strict=True)
        rows += [(regime, model, *frame) for frame in each]
    return pd.DataFrame(rows, columns=["regime", "model", "frame", "n", "f1"]).dropna()


def compare(predictions: pd.DataFrame, reference: str | None = None) -> pd.DataFrame:
    """Each model's accuracy less the reference's, on the same texts.

    Where the reference did not run, the first model that did takes its place.
    """
    rows = []
    for target, part in marks(predictions).groupby(TARGET, sort=False):
        models = list(part.model.unique())
        against = reference if reference in models else models[0]
        texts = part.groupby(["model", "fold", "id"])[["right", "weight"]].sum()
        for model in models:
            if model != against:
                gains = (texts.right[model] - texts.right[against]).dropna()
                tests = _across_folds if part.fold.nunique() > 1 else _on_one_set
                rows += [
                    (*target, model, against, *t, 1.0) for t in tests(gains, texts.weight[model])
                ]
    table = pd.DataFrame(rows, columns=[*TARGET, *COMPARISONS.split()])
    holm = table.groupby([*TARGET, "test"]).p.transform(
        lambda p: multipletests(p, method="holm")[1]
    )
    return table.assign(p_adjusted=holm)


def _across_folds(gains: pd.Series, weights: pd.Series) -> list[tuple]:
    by_fold = gains.groupby("fold").sum() / weights.groupby("fold").sum()
    k, mean, found = len(by_fold), by_fold.mean(), []
    # Nadeau and Bengio: folds share training data, which adds test size / training size.
    for test, factor in {"paired t": 1 / k, "corrected t": 1 / k + 1 / (k - 1)}.items():
        error = np.sqrt(factor * by_fold.var())
        if error > 1e-12:
            p = 2 * stats.t.sf(abs(mean) / error, k - 1)
        else:  # every fold gave the same difference: only the signs are evidence
            p = stats.binomtest(0, k).pvalue if mean else 1.0
        reach = stats.t.ppf(0.975, k - 1) * error
        found.append((mean, max(mean - reach, -1), min(mean + reach, 1), test, p))
    return found


def _on_one_set(gains: pd.Series, weights: pd.Series) -> list[tuple]:
    wins, losses = int((gains > 0).sum()), int((gains < 0).sum())
    p = stats.binomtest(wins, wins + losses).pvalue if wins + losses else 1.0
    # Bonett and Price: one more win and one more loss keep the interval honest when both are few.
    padded = np.r_[gains / weights.mean(), 1, -1]
    low, high = stats.norm.interval(0.95, padded.mean(), stats.sem(padded, ddof=0))
    difference = gains.sum() / weights.sum()
    return [(difference, np.clip(low, -1, difference), np.clip(high, difference, 1), "mcnemar", p)]
