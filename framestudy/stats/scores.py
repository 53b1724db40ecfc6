"""Scores with 95% intervals, and comparisons between models.

A text in dispute counts for each coder's frame in equal part, and the `copies` of a text count as
one text between them. A text with no label is wrong.
"""

import numpy as np
import pandas as pd
from statsmodels.stats.proportion import proportion_confint

from framestudy.codebook import parts, scorable
from framestudy.errors import InputError
from framestudy.spelling import cell, suggest, unify
from framestudy.stats.significance import across_folds, holm, on_one_set

TARGET = ["regime", "issue", "context"]

RESAMPLES = 2000
SCORES = "n accuracy accuracy_low accuracy_high macro_f1 macro_f1_low macro_f1_high commonest"
COMPARISONS = ["model", "reference", "difference", "low", "high", "test", "p", "p_adjusted"]


def marks(texts: pd.DataFrame) -> pd.DataFrame:
    """A row for each frame that a text was given, with its `weight`.

    Predictions also get `whole`, the weight of the whole text, and `right`, the weight won.
    """
    shares = [list(parts(cell(frame)).items()) for frame in texts.frame]
    rows = texts.iloc[np.repeat(np.arange(len(shares)), [len(s) for s in shares])]
    frames = pd.Series([frame for share in shares for frame, _ in share], dtype=object)
    weight = np.array([part for share in shares for _, part in share], float)
    if "predicted" not in rows:
        return rows.assign(frame=frames.astype(str).array, weight=weight)
    names = unify(pd.concat([frames, rows.predicted.astype(object)], ignore_index=True)).array
    rows = rows.assign(frame=names[: len(rows)], predicted=names[len(rows) :])
    rows["whole"] = 1 / rows.copies.fillna(1) if "copies" in rows else 1.0
    rows["weight"] = rows.whole * weight
    return rows.assign(right=rows.weight * rows.frame.eq(rows.predicted))


def count_copies(groups: pd.Series) -> pd.Series:
    """For each text of one test set, how many in that set are of its group of copies."""
    return groups.map(groups.value_counts())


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
    for keys, part in predictions.groupby([*TARGET, "model"], sort=False, dropna=False):
        counts = confusion(part).to_numpy()
        if total := counts.sum():
            accuracy = counts.trace() / total, *wilson(counts.trace(), total)
            commonest = counts.sum(axis=1).max() / total
            rows.append(
                (
                    *keys,
                    scorable(part.frame.map(cell)).sum(),
                    *accuracy,
                    *_macro_f1(counts),
                    commonest,
                )
            )
    return pd.DataFrame(rows, columns=[*TARGET, "model", *SCORES.split()])


def _macro_f1(counts: np.ndarray) -> tuple[float, float, float]:
    """With an interval by the Bayesian bootstrap (Rubin 1981), in which no frame goes missing.

    A few texts cannot show every way to be right or wrong. So the lower end allows for more
    misses, and the upper end for more hits in each frame that the model ever gives.
    """
    rng, counts = np.random.default_rng(0), np.pad(counts, (0, 1))
    coded = np.flatnonzero(counts.sum(axis=1))
    given = coded[counts.sum(axis=0)[coded] > 0]
    # The frames' errors are independent, so they add up as the root of their number.
    part, worse, better = len(coded) ** -0.5, counts.astype(float), counts.astype(float)
    worse[coded, -1] += part
    # The F1 of a rare frame comes out low more often than high, so one with a hit gets a whole one.
    better[given, given] += np.where(counts[given, given] > 0, 1, part)
    ends = [
        np.quantile(np.nanmean(f1(rng.gamma(table, size=(RESAMPLES, *table.shape))), axis=1), end)
        for table, end in [(worse, 0.025), (better, 0.975)]
    ]
    macro = float(np.nanmean(f1(counts)))
    return macro, min(ends[0], macro), max(ends[1], macro)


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

    On a target where the reference did not run, the first model that did takes its place.
    """
    known = list(predictions.model.unique())
    if known and reference is not None and reference not in known:
        raise InputError(
            f'The reference "{reference}" has no predictions. {suggest(reference, known)}'
        )
    rows = []
    for target, part in marks(predictions).groupby(TARGET, sort=False):
        models = list(part.model.unique())
        against = reference if reference in models else models[0]
        texts = part.groupby(["model", "fold", "id"]).agg(
            right=("right", "sum"), weight=("weight", "sum"), whole=("whole", "first")
        )
        for model in models:
            paired = (
                texts.loc[model].assign(gain=texts.right[model] - texts.right[against]).dropna()
            )
            if model != against and len(paired):
                several = paired.index.get_level_values("fold").nunique() > 1
                tests = across_folds(paired) if several else [on_one_set(paired)]
                named = dict(zip(TARGET, target, strict=True), model=model, reference=against)
                rows += [named | vars(test) for test in tests]
    if not rows:
        return pd.DataFrame(columns=[*TARGET, *COMPARISONS])
    families = pd.DataFrame(rows).groupby([*TARGET, "test"], sort=False)
    return pd.concat(holm(family) for _, family in families).sort_index()[[*TARGET, *COMPARISONS]]


def percent(value: float, low: float, high: float) -> str:
    return f"{value:.0%} (95% interval {100 * low:.0f} to {100 * high:.0f})"
