"""The four regimes: which texts each fit trains on and is tested on."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
import pandas as pd

from framestudy.codebook import trainable
from framestudy.stats.scores import TARGET

MEANINGS = {
    "SISC": "same issue, same context",
    "AISC": "across issues, same context",
    "SIAC": "same issue, across contexts",
    "AIAC": "across issues and contexts",
}


@dataclass
class Fit:
    """`train` holds labels of the corpus's rows. `test` has a regime and fold for each test row."""

    trained_on: str
    train: pd.Index
    test: pd.DataFrame
    copies_left_out: int = 0


def assign_folds(frames: pd.Series, groups: pd.Series, folds: int, seed: int) -> np.ndarray:
    """Stratified folds from 1, with each group whole in one. There are no more folds than groups.

    StratifiedGroupKFold refuses a target whose every frame is rarer than the number of folds.
    """
    rows = pd.DataFrame({"frame": frames.to_numpy(), "group": groups.to_numpy()})
    units = rows.groupby("group", sort=False).frame.agg(["first", "size"])
    units = units.sample(frac=1, random_state=seed).sort_values(
        "size", ascending=False, kind="stable"
    )
    in_fold: Counter[int] = Counter()
    of_frame: Counter[tuple] = Counter()
    fold_of = {}
    for group, frame, size in units.sort_values("first", kind="stable").itertuples():
        fold = min(range(1, folds + 1), key=lambda f: (of_frame[frame, f], in_fold[f]))
        fold_of[group] = fold
        in_fold[fold] += size
        of_frame[frame, fold] += size
    return rows.group.map(fold_of).to_numpy()


def hold_out(rows: pd.DataFrame, seed: int = 0) -> tuple[pd.DataFrame, pd.DataFrame] | None:
    """Four fifths to train on and one to test on; None where too little would be left to train."""
    held = assign_folds(rows.frame, rows.group, 5, seed) == 1
    seen = rows[~held & trainable(rows.frame)]
    return (seen, rows[held]) if seen.frame.nunique() > 1 else None


def plan_fits(
    coded: pd.DataFrame, source: str, issues: list[str], folds: int, seed: int
) -> tuple[list[Fit], pd.DataFrame]:
    """The fits for texts that have a frame and a `group`, and why any regime cannot be run."""
    pool = coded[coded.context.eq(source) & trainable(coded.frame)]
    fits: list[Fit] = []
    skipped: list[tuple] = []
    transfers: dict[tuple[str, ...], list[pd.DataFrame]] = {}
    for (issue, context), target in coded[coded.issue.isin(issues)].groupby(["issue", "context"]):
        tests = target[["issue", "context"]].assign(fold=0)
        others = tuple(sorted(set(pool.issue) - {issue}))
        if context == source:
            tests = tests.assign(
                regime="SISC", fold=assign_folds(target.frame, target.group, folds, seed)
            )
            own = pool[pool.issue.eq(issue)]
            parts = [
                _fit(f"the other folds of {issue}", own, t, coded) for _, t in tests.groupby("fold")
            ]
            if reason := next(filter(None, (_lack(fit, coded) for fit in parts)), None):
                skipped.append(("SISC", issue, context, reason))
            else:
                fits += [Fit(fit.trained_on, fit.train, fit.test) for fit in parts]
        wanted = {"AISC": others} if context == source else {"SIAC": (issue,), "AIAC": others}
        for regime, trained in wanted.items():
            if pool.issue.isin(trained).any():
                transfers.setdefault(trained, []).append(tests.assign(regime=regime, fold=0))
            else:
                which = f"on {issue}" if regime == "SIAC" else "on another issue"
                skipped.append(
                    (regime, issue, context, f"the source context has no coded text {which}")
                )
    # One fit serves every regime and target that trains on the same issues.
    for trained, targets in transfers.items():
        fit = _fit(", ".join(trained), pool[pool.issue.isin(trained)], pd.concat(targets), coded)
        if reason := _lack(fit, coded):
            skipped += [(*t, reason) for t in fit.test[TARGET].drop_duplicates().to_numpy()]
        else:
            fits.append(fit)
    if set(coded.context[coded.issue.isin(issues)]) == {source}:
        reason = "no other context has coded text to test on"
        skipped += [(regime, "", "", reason) for regime in ("SIAC", "AIAC")]
    elif source not in set(coded.context[coded.issue.isin(issues)]):
        reason = f"{source} has no coded text on the target issues"
        skipped += [(regime, "", "", reason) for regime in ("SISC", "AISC")]
    return fits, pd.DataFrame(skipped, columns=[*TARGET, "reason"])


def _fit(name: str, train: pd.DataFrame, test: pd.DataFrame, coded: pd.DataFrame) -> Fit:
    seen = train.group.isin(coded.group[test.index])
    return Fit(name, train.index[~seen], test, int(seen.sum()))


def _lack(fit: Fit, coded: pd.DataFrame) -> str | None:
    frames = coded.frame[fit.train].unique()
    if len(frames) > 1:
        return None
    left = f'only the frame "{frames[0]}"' if len(frames) else "no text"
    return f"training on {fit.trained_on} would have {left}, once test texts and copies are out"
