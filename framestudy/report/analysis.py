"""The tables that the notebooks show, from a corpus or from predictions."""

import re
from itertools import combinations

import numpy as np
import pandas as pd

from framestudy.codebook import DATA, DISPUTE, IRRELEVANT
from framestudy.encoders.checkpoints import locate
from framestudy.encoders.windows import cut_into_windows, tokenizer_of
from framestudy.settings import REGIMES
from framestudy.spelling import unescape
from framestudy.stats.scores import TARGET, marks, score_by_frame
from framestudy.study.study import Study

RARE = 10
PAPER_TOKENS = 256


def target_names(table: pd.DataFrame) -> pd.Series:
    return table.issue.astype(str) + " · " + table.context.astype(str)


def frame_counts(coded: pd.DataFrame, frames: list[str]) -> pd.DataFrame:
    """Texts by frame (rows) and by issue and context (columns): the paper's Table 1."""
    rows = marks(coded.sort_values(["context", "issue"]))
    counts = rows.groupby(["frame", target_names(rows).rename("target")], sort=False).weight.sum()
    return counts.unstack().reindex(frames).fillna(0)


def rare_frames(counts: pd.DataFrame) -> pd.DataFrame:
    def named(chosen: pd.Series) -> str:
        return ", ".join(chosen.index[chosen])

    rows = [
        (target, named(n == 0), named(n == 1), named((n > 0) & (n != 1) & (n < RARE)))
        for target, n in counts.items()
    ]
    return pd.DataFrame(rows, columns=["target", "absent", "one text", f"under {RARE} texts"])


def lengths(study: Study) -> tuple[pd.DataFrame, str, int]:
    """Lengths, their unit and the limit: in tokens if a model has a tokenizer, else in words."""
    texts = study.corpus.sample(min(len(study.corpus), 5000), random_state=0)
    readers = [model for model in study.models.values() if "tokens" in model.get_params()]
    if not readers:
        return texts.assign(length=texts.text.str.split().str.len()), "words", PAPER_TOKENS * 3 // 4
    reader = max(readers, key=lambda model: model.notebook == "finetune")
    tokenizer = tokenizer_of(locate(reader.checkpoint), reader.tokens)
    windows = cut_into_windows(tokenizer, texts.text.tolist())
    return texts.assign(length=[sum(map(len, text)) for text in windows]), "tokens", reader.tokens


def copies(coded: pd.DataFrame) -> pd.DataFrame:
    groups = coded[coded.group.duplicated(keep=False)].groupby("group")
    table = groups.agg(
        id=("id", "first"),
        copies=("id", "size"),
        frames=("frame", "nunique"),
        text=("text", "first"),
    )
    return table.sort_values("copies", ascending=False, kind="stable")


def fits(study: Study) -> pd.DataFrame:
    """What each regime trains on, and what it must leave out or cannot learn."""
    rows = []
    for fit in study.fits:
        learned = set(study.coded.frame[fit.train])
        for target, test in fit.test.groupby(TARGET):
            unseen = set(marks(study.coded.loc[test.index]).frame) - learned
            rows.append(
                (*target, fit.trained_on, len(fit.train), len(test), fit.copies_left_out, unseen)
            )
    names = ["trained_on", "train", "test", "copies", "unseen"]
    table = (
        pd.DataFrame(rows, columns=TARGET + names)
        .groupby([*TARGET, "trained_on"])
        .agg(
            folds=("train", "size"),
            training_texts=("train", lambda sizes: round(sizes.mean())),
            test_texts=("test", "sum"),
            copies_left_out=("copies", "sum"),
            frames_not_in_training=("unseen", lambda sets: ", ".join(sorted(set().union(*sets)))),
        )
    )
    return in_regime_order(table.reset_index())


def in_regime_order(table: pd.DataFrame) -> pd.DataFrame:
    return table.sort_values("regime", key=lambda regime: regime.map(REGIMES.index), kind="stable")


def confused_frames(corpus: pd.DataFrame) -> pd.DataFrame:
    pairs = [
        pair
        for given in corpus.get("coders", [])
        for pair in combinations(sorted(set(given.values())), 2)
    ]
    return (
        pd.DataFrame(pairs, columns=["frame", "confused with"])
        .value_counts()
        .reset_index(name="texts")
    )


def disputes(corpus: pd.DataFrame) -> pd.DataFrame:
    rows = corpus[corpus.frame.str.contains(DISPUTE, regex=False)]
    said = [
        ", ".join(map(": ".join, given.items())) for given in rows.get("coders", [{}] * len(rows))
    ]
    return rows[["id", "frame"]].assign(coders=said, text=rows.text)


def in_frame_order(table: pd.DataFrame, frames: list[str], column: str = "frame") -> pd.DataFrame:
    place = {frame: number for number, frame in enumerate(frames)}
    return table.sort_values(column, key=lambda names: names.map(place), kind="stable")


def examples(coded: pd.DataFrame, frames: list[str]) -> pd.DataFrame:
    drawn = coded[coded.frame.isin(frames)].sample(frac=1, random_state=0).groupby("frame").head(1)
    return in_frame_order(drawn, frames)[["frame", "id", "text"]]


def one_each(lexicons: pd.DataFrame) -> pd.DataFrame:
    """Of the lexicons of many folds, the first fold's."""
    return lexicons[lexicons.fold <= 1]


def lexicon_words(lexicons: pd.DataFrame, frames: list[str]) -> pd.DataFrame:
    if lexicons.empty:
        return lexicons
    rows = one_each(lexicons)
    rows = in_frame_order(rows.assign(words=rows.word + rows.pmi.map(" {:.1f}".format)), frames)
    table = rows.groupby(["model", "trained_on", "frame"], sort=False).words.agg(", ".join)
    return table.reset_index().sort_values(["model", "trained_on"], kind="stable")


def lexicon_overlap(lexicons: pd.DataFrame, frames: list[str]) -> pd.DataFrame:
    """For each frame and each two issues, the share of words that both lexicons hold."""
    if lexicons.empty:
        return lexicons
    rows = one_each(lexicons[lexicons.model == lexicons.model.iloc[0]])
    rows = rows.assign(issue=rows.trained_on.str.removeprefix("the other folds of "))
    # An issue's whole lexicon comes before that of its folds; several issues together overlap by
    # design.
    rows = rows[rows.fold == rows.groupby("issue").fold.transform("min")]
    words = rows.groupby(["issue", "frame"]).word.agg(set)
    apart = [
        (a, b)
        for a, b in combinations(rows.issue.unique(), 2)
        if not set(a.split(", ")) & set(b.split(", "))
    ]
    overlap = {
        f"{a} / {b}": {
            frame: len(own & words[b][frame]) / min(len(own), len(words[b][frame]))
            for frame, own in words[a].items()
            if frame in words[b]
        }
        for a, b in apart
    }
    return pd.DataFrame(overlap).reindex(frames).dropna(how="all")


def passages(lexicons: pd.DataFrame, coded: pd.DataFrame, frames: list[str]) -> pd.DataFrame:
    """For each frame, a passage that carries its lexicon's commonest word."""
    rows = []
    for frame, words in lexicons.groupby("frame") if len(lexicons) else []:
        word = words.word.iloc[words["count"].argmax()]
        pattern = re.compile(rf"\b{re.escape(word)}\b", re.IGNORECASE)
        hits = (pattern.search(unescape(text)) for text in coded.text[coded.frame == frame])
        if hit := next(filter(None, hits), None):
            rows.append((frame, word, f"…{hit.string[max(hit.start() - 90, 0) : hit.end() + 90]}…"))
    return in_frame_order(pd.DataFrame(rows, columns=["frame", "word", "text"]), frames)


def count_flagged(predictions: pd.DataFrame, flag: str) -> pd.DataFrame:
    """How many test texts a model flagged, as with `no_hit` or `cut_short`."""
    rows = predictions.assign(**{flag: predictions.get(flag, False)}).dropna(subset=flag)
    groups = rows.astype({flag: bool}).groupby(["issue", "context", "model"], sort=False)[flag]
    return groups.agg(**{"n": "size", flag: "sum", "share": "mean"}).reset_index()


def of_best(predictions: pd.DataFrame) -> pd.DataFrame:
    """The predictions of the most accurate model, of those that ran in the same, most regimes."""
    if predictions.empty:
        return predictions
    ran = predictions.groupby("model", sort=False).regime.agg(frozenset)
    widest = max(ran, key=lambda regimes: (len(regimes), "SISC" in regimes))
    rivals = marks(predictions[predictions.model.isin(ran.index[ran == widest])])
    best = rivals.groupby("model", sort=False).right.sum().idxmax()
    return predictions[predictions.model == best]


def typical_words(predictions: pd.DataFrame, frames: list[str]) -> pd.DataFrame:
    """The words whose tf-idf in the texts given a frame most exceeds that in the other texts."""
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, TfidfVectorizer

    if predictions.empty:
        return predictions
    tfidf = TfidfVectorizer(sublinear_tf=True, token_pattern=r"\w+|$")
    bags, words = tfidf.fit_transform(predictions.text.map(unescape)), tfidf.get_feature_names_out()
    telling = np.array([len(w) > 2 and w.isalpha() and w not in ENGLISH_STOP_WORDS for w in words])
    rows = []
    for frame in frames:
        if (given := predictions.predicted.eq(frame).to_numpy()).any():
            excess = np.ravel(bags[given].mean(axis=0) - bags.mean(axis=0)) * telling
            top = [words[w] for w in np.argsort(-excess, kind="stable")[:10] if excess[w] > 0]
            rows.append((predictions.model.iloc[0], frame, given.sum(), ", ".join(top)))
    return pd.DataFrame(rows, columns=["model", "predicted", "texts", "words"])


def confident_mistakes(predictions: pd.DataFrame) -> pd.DataFrame:
    wrong = predictions[
        predictions.frame.ne(predictions.predicted) & predictions.confidence.notna()
    ]
    wrong = wrong.sort_values("confidence", ascending=False).head(8)
    return wrong[["model", "id", "frame", "predicted", "confidence"]]


def typical_texts(labels: pd.DataFrame, frames: list[str]) -> pd.DataFrame:
    rows = labels[labels.predicted.isin(frames) & labels.frame.ne(IRRELEVANT)]
    surest = (
        rows.sort_values("confidence", ascending=False, kind="stable").groupby("predicted").head(2)
    )
    return in_frame_order(surest, frames, "predicted")[["predicted", "confidence", "id", "text"]]


def paper_table(scores: pd.DataFrame, regimes: list[str]) -> pd.DataFrame:
    """Accuracy in percent with its interval, by target and regime (rows) and model (columns)."""
    rows = scores[scores.regime.isin(regimes)]
    if rows.empty:
        return rows
    cells = [
        f"{100 * r.accuracy:.1f} ({100 * r.accuracy_low:.0f}–{100 * r.accuracy_high:.0f})"
        for r in rows.itertuples()
    ]
    rows = rows.assign(
        target=target_names(rows), cell=cells, commonest=(100 * rows.commonest).map("{:.1f}".format)
    )
    table = rows.pivot(index=["target", "regime", "n", "commonest"], columns="model", values="cell")
    table = in_regime_order(table[rows.model.unique()].reset_index(allow_duplicates=True))
    return table.sort_values("target", kind="stable").rename_axis(columns=None)


def drops(scores: pd.DataFrame) -> pd.DataFrame:
    """The change in accuracy from each issue's easiest regime to each harder one."""
    rows = []
    for (issue, model), part in in_regime_order(scores).groupby(["issue", "model"], sort=False):
        for row in part.itertuples():
            # One other context is no baseline for another.
            first = next(
                r for r in part.itertuples() if r.regime.endswith("SC") or r.context == row.context
            )
            change = row.accuracy - first.accuracy
            relative = change / first.accuracy if first.accuracy else np.nan
            if row.regime != first.regime:
                rows.append(
                    (issue, row.context, model, first.regime, row.regime, 100 * change, relative)
                )
    return pd.DataFrame(
        rows, columns=["issue", "context", "model", "from", "to", "points", "relative"]
    )


def f1_table(predictions: pd.DataFrame, across: str, frames: list[str]) -> pd.DataFrame:
    """F1 by frame and by regime or model. A frame with under five test texts is left blank."""
    rows = score_by_frame(predictions).query("n >= 5")
    table = rows.pivot(index="frame", columns=across, values="f1")
    return table.reindex(index=frames, columns=rows[across].unique()).dropna(how="all")


def frame_shift(study: Study) -> pd.DataFrame:
    """Each frame's share in the target less its share in what was trained on, in points."""
    shifts = {}
    for fit in study.fits:
        trained = study.coded.frame[fit.train].value_counts(normalize=True)
        for (regime, issue, context), test in fit.test[fit.test.regime != "SISC"].groupby(TARGET):
            tested = marks(study.coded.loc[test.index]).groupby("frame").weight.sum()
            shift = (tested / tested.sum()).sub(trained, fill_value=0)
            shifts[f"{issue} · {context} ({regime})"] = 100 * shift
    return pd.DataFrame(shifts).reindex(study.codebook.frames).dropna(how="all").sort_index(axis=1)


def published() -> pd.DataFrame:
    """Accuracy in percent as Khanehzar, Turpin and Mikolajczak (2019) give it."""
    return pd.read_csv(DATA / "published.csv", dtype=str, keep_default_na=False)


def flagged(predictions: pd.DataFrame, flag: str) -> pd.DataFrame:
    chosen = predictions.reindex(columns=[flag])[flag].eq(True)
    return predictions.loc[chosen, ["id", "frame", "predicted"]]


def cells_with_notes(shares: pd.DataFrame) -> pd.DataFrame:
    cells = shares[["group", "period", "n", "n_coded", "note"]].drop_duplicates()
    return cells[cells.note != ""]
