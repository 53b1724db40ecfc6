"""Findings: functions from tables to sentences."""

import pandas as pd

from framestudy import analysis
from framestudy.corpus.assemble import ONLY
from framestudy.regimes import MEANINGS, TARGET
from framestudy.shares import ALL, share_differences
from framestudy.significance import CONCLUSIVE, LEVEL


def percent(value: float, low: float, high: float) -> str:
    return f"{value:.0%} (95% interval {100 * low:.0f} to {100 * high:.0f})"


def texts(n: int) -> str:
    return "1 text" if n == 1 else f"{n:,} texts"


def target(issue: str, context: str) -> str:
    named = [name for name in (issue, context) if name != ONLY]
    return f"{issue} ({context})" if len(named) == 2 else "".join(named) or "the corpus"


def on_accounts(accounts: pd.DataFrame) -> list[str]:
    totals = accounts.drop(columns="entry").sum()
    fates = ", ".join(f"{n:,} {fate}" for fate, n in totals.drop("rows read").items() if n)
    return [f"{totals['rows read']:,} rows were read: {fates}."]


def on_copies(coded: pd.DataFrame, fits: pd.DataFrame) -> list[str]:
    groups = analysis.copies(coded)
    if groups.empty:
        return ["No coded text is a copy or near-copy of another."]
    most = fits.copies_left_out.max() if len(fits) else 0
    return [
        f"{texts(groups.copies.sum())} are copies or near-copies, with {len(groups)} "
        "distinct among them; coders "
        f"gave different frames to the copies of {(groups.frames > 1).sum()}. Copies stay in one "
        f"fold. Copies of its test texts left out of a training set: at most {most:,}."
    ]


def on_plan(fits: pd.DataFrame, skipped: pd.DataFrame, folds: int) -> list[str]:
    """What had to be done differently, or could not be done."""
    found = []
    for row in fits.itertuples():
        where = f"{row.regime} on {target(row.issue, row.context)}"
        if row.regime == "SISC" and row.folds < folds:
            found.append(
                f"{where} has {row.folds} folds, not {folds}: it has too few distinct texts."
            )
        if row.frames_not_in_training:
            within = (
                "the training data of some fold" if row.regime == "SISC" else "the training data"
            )
            found.append(
                f"{where}: {within} lacks {row.frames_not_in_training}. Only a model that reads "
                "the codebook can give a frame that it never saw; such texts are still scored."
            )
    for (regime, reason), part in skipped.groupby(["regime", "reason"], sort=False):
        targets = ", ".join(target(r.issue, r.context) for r in part.itertuples() if r.issue)
        found.append(f"{regime} was not run{' on ' * bool(targets)}{targets}: {reason}.")
    return found


def on_agreement(agreement: pd.DataFrame, disputes: pd.DataFrame) -> list[str]:
    found = [
        f"Two or more coders read {texts(row.texts)} and all agreed on {row.unanimous:.0%}. "
        + (f"Krippendorff's alpha is {row.alpha:.2f}." if pd.notna(row.alpha) else "")
        for row in agreement.itertuples()
    ]
    if len(disputes):
        found.append(
            f"No frame has a majority for {texts(len(disputes))}. These are not trained on; in "
            "scores and shares each coder's frame counts in equal part."
        )
    return found or ["No text was coded twice, so agreement between coders is unknown."]


def on_spans(spans: pd.DataFrame) -> list[str]:
    if spans.empty:
        return []
    share = spans.with_spans.sum() / spans.texts.sum()
    lead = (
        f"{share:.0%} of the training texts have coded spans."
        if share
        else "The data has no spans."
    )
    return [lead + " A text without spans counts as one span of its frame." * bool(share < 1)]


def on_scores(scores: pd.DataFrame) -> list[str]:
    found = []
    for (regime, issue, context), part in scores.groupby(TARGET, sort=False):
        best = part.loc[part.accuracy.idxmax()]
        verdict = "above" if best.accuracy_low > best.commonest else "not clearly above"
        verdict = verdict if best.accuracy > best.commonest else "no better than"
        found.append(
            f"{regime} ({MEANINGS[regime]}), on {target(issue, context)}: the highest score is "
            f"that of {' and '.join(part.model[part.accuracy == best.accuracy])}, with "
            f"{percent(best.accuracy, best.accuracy_low, best.accuracy_high)} of {texts(best.n)} "
            f"right. That is {verdict} the commonest frame's {best.commonest:.0%}."
        )
    return found or ["No model was tested here."]


def verdicts(comparisons: pd.DataFrame) -> pd.DataFrame:
    """The conclusive tests, each read as better, worse or cannot tell."""
    rows = comparisons[comparisons.test.isin(CONCLUSIVE)]
    side = rows.difference.map(lambda difference: "better" if difference > 0 else "worse")
    return rows.assign(verdict=side.where(rows.p_adjusted < LEVEL, "cannot tell"))


def on_differences(comparisons: pd.DataFrame) -> list[str]:
    found = []
    for (model, reference), part in verdicts(comparisons).groupby(
        ["model", "reference"], sort=False
    ):
        counts = ", ".join(
            f"{verdict} in {n}" for verdict, n in part.verdict.value_counts().items()
        )
        found.append(f"{model} against {reference}: {counts} of {len(part)}.")
    unsure = verdicts(comparisons).query("verdict == 'cannot tell' and test == 'corrected t'")
    if (unsure.difference.abs() > 0.1).any():
        found.append(
            "A gap of over 10 points in SISC cannot be told from chance. The test across folds is "
            "weak with few folds or few texts."
        )
    return found


def on_drops(drops: pd.DataFrame, model: str | None) -> list[str]:
    steps = drops[drops.model == model].groupby(["from", "to"], sort=False)
    return [
        f"From {start} to {end}, the accuracy of {model} changes by "
        f"{part.points.mean():+.1f} points"
        + (f" ({part.relative.mean():+.0%} relative)" if part.relative.notna().any() else "")
        + (f", on average over {len(part)} targets." if len(part) > 1 else ".")
        for (start, end), part in steps
    ]


def on_travel(f1: pd.DataFrame) -> list[str]:
    """From F1 by frame and regime. A frame that was hardly learned has nothing to lose."""
    f1 = f1[f1.SISC >= 0.3] if "SISC" in f1 else f1
    if (
        "SISC" not in f1
        or (change := (f1.drop(columns="SISC").mean(axis=1) - f1.SISC).dropna()).size < 2
    ):
        return []
    return [
        f"Of the frames with an F1 of 0.3 or more in SISC, {change.idxmax()} travels best: its F1 "
        f"changes by {change.max():+.2f} in the other regimes. "
        f"{change.idxmin()} travels worst, with {change.min():+.2f}."
    ]


def on_adapting(curve: pd.DataFrame) -> list[str]:
    found = []
    for (issue, context), part in curve.groupby(["issue", "context"]):
        steps = (
            part[part.training == part.training[part.n_coded.idxmin()]]
            .set_index("n_coded")
            .accuracy
        )
        gains = steps.drop(0) - steps[0]
        enough = gains.index[gains >= 0.75 * gains.max()]
        advice = (
            f"Most of that comes with {enough[0]}."
            if gains.max() >= 0.02
            else "That is too little to tell."
        )
        found.append(
            f"For {target(issue, context)}, coding {gains.index[-1]} texts changes accuracy by "
            f"{100 * gains.iloc[-1]:+.0f} points, from {steps[0]:.0%}. {advice}"
        )
    return found or [
        "There is no curve: it needs `hybrid` among the models, and a target of 50 or more coded "
        "texts in another issue or context."
    ]


def on_rules(splits: pd.DataFrame, rule: str) -> list[str]:
    if splits.empty:
        return ["No coded sentences are named under `sentences`, so nothing is scored."]
    mean = splits.groupby("rule").mean()
    return [
        f"{rule} finds sentences without a frame with an F1 of {mean.none_f1[rule]:.2f}, against "
        f"{mean.none_f1['random']:.2f} at random. It gets {mean.framed_right[rule]:.0%} "
        "of the framed "
        f"ones right, against {mean.framed_right['never']:.0%} if it never abstained."
    ]


def on_shares(shares: pd.DataFrame) -> list[str]:
    whole, found = shares[shares.period == ALL], []
    for group, part in list(whole.groupby("group", sort=False))[:8]:
        who, corrected = "Overall" if group == ALL else f"For {group}", part.share.notna().any()
        top = part.loc[(part.share if corrected else part.raw).idxmax()]
        note = f" ({top.note})" if top.note and not top.note.startswith("raw") else ""
        if corrected:
            figure = f"{percent(top.share, top.low, top.high)} of {texts(top.n)}"
            figure += f", corrected with {top.n_coded} coded"
        else:
            figure = f"{top.raw:.0%} of {texts(top.n)}. This is a raw count, not fit to publish"
        found.append(f"{who}, the commonest frame is {top.frame}: {figure}{note}.")
    if whole.share.isna().all():
        found.append(
            "For shares that can be published, draw texts to code with `framestudy sample`. If "
            "the coded texts already are a random sample, or all texts are coded, add "
            "`sample: random` to their entry in the study."
        )
    elif whole.group.nunique() > 2:
        found.append(
            "The whole and each group are corrected apart, so one is not exactly the "
            "mean of the others."
        )
    gaps = share_differences(whole)
    clear = gaps[(gaps.low > 0) | (gaps.high < 0)].sort_values(
        "difference", key=abs, ascending=False
    )
    found += [
        f"{row.frame}: {row.group} less {row.other} is {100 * row.difference:+.0f} points (95% "
        f"interval {100 * row.low:+.0f} to {100 * row.high:+.0f}; one of {len(gaps)} "
        "comparisons, not adjusted)."
        for row in clear.head(3).itertuples()
    ]
    return found + ["We cannot tell the groups apart on any frame."] * (
        len(gaps) > 0 and clear.empty
    )
