"""Setting models against one another, and a model's regimes against one another."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from framestudy.errors import InputError
from framestudy.settings import REGIMES, SAME_CONTEXT
from framestudy.spelling import caseless, need_column, suggest
from framestudy.stats.marks import marks
from framestudy.stats.scores import TARGET
from framestudy.stats.significance import across_folds, holm, on_one_set

COMPARISONS = ["model", "reference", "difference", "low", "high", "test", "p", "p_adjusted"]


def compare(predictions: pd.DataFrame, reference: str | None = None) -> pd.DataFrame:
    """Each model's accuracy less the reference's, on the texts with the same `id`.

    On a target where the reference did not run, the first model that did takes its place.
    """
    predictions = predictions.rename(columns=caseless)
    need_column(predictions, "id", "compare")
    known = list(need_column(predictions, "model", "compare").unique())
    if known and reference is not None and reference not in known:
        raise InputError(
            f'The reference "{reference}" has no predictions. {suggest(reference, known)}'
        )
    keys = list(predictions.filter(TARGET))
    texts = marks(predictions.assign(fold=predictions.get("fold", 0))).texts
    rows = []
    for target, part in texts.groupby(keys, sort=False) if keys else [((), texts)]:
        named = dict(zip(keys, target, strict=True))
        rows += [named | test for test in _tests(part, reference)]
    if not rows:
        return pd.DataFrame(columns=[*keys, *COMPARISONS])
    families = pd.DataFrame(rows).groupby([*keys, "test"], sort=False)
    return pd.concat(holm(family) for _, family in families).sort_index()[[*keys, *COMPARISONS]]


def _tests(marked: pd.DataFrame, reference: str | None) -> Iterator[dict]:
    """The tests on one target."""
    models = list(marked.model.unique())
    texts = marked.groupby(["model", "fold", "id"]).agg(
        right=("right", "sum"), weight=("weight", "sum"), whole=("whole", "first")
    )
    against = reference if reference in models else models[0]
    for model in models:
        paired = texts.loc[model].assign(gain=texts.right[model] - texts.right[against]).dropna()
        if model != against and len(paired):
            several = paired.index.get_level_values("fold").nunique() > 1
            for test in across_folds(paired) if several else [on_one_set(paired)]:
                yield {"model": model, "reference": against, **vars(test)}


def of_best(predictions: pd.DataFrame) -> pd.DataFrame:
    """The predictions of the most accurate model, of those that ran in the same, most regimes."""
    if predictions.empty:
        return predictions
    ran = predictions.groupby("model", sort=False).regime.agg(frozenset)
    widest = max(ran, key=lambda regimes: (len(regimes), "SISC" in regimes))
    rivals = marks(predictions[predictions.model.isin(ran.index[ran == widest])]).texts
    best = rivals.groupby("model", sort=False).right.sum().idxmax()
    return predictions[predictions.model == best]


def accuracy_drops(scores: pd.DataFrame) -> pd.DataFrame:
    """The change in accuracy from each issue's easiest regime to each harder one."""
    rows = []
    for (issue, model), part in in_regime_order(scores).groupby(["issue", "model"], sort=False):
        for row in part.itertuples():
            # One other context is no baseline for another.
            first = part[part.regime.isin(SAME_CONTEXT) | part.context.eq(row.context)].iloc[0]
            change = row.accuracy - first.accuracy
            relative = change / first.accuracy if first.accuracy else np.nan
            if row.regime != first.regime:
                step = first.regime, row.regime, 100 * change, relative
                rows.append((issue, row.context, model, *step))
    columns = ["issue", "context", "model", "from", "to", "points", "relative"]
    return pd.DataFrame(rows, columns=columns)


def in_regime_order(table: pd.DataFrame) -> pd.DataFrame:
    return table.sort_values("regime", key=lambda regime: regime.map(REGIMES.index), kind="stable")
