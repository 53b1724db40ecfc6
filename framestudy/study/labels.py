"""A study's `apply`: label its texts, and turn the labels into shares."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from framestudy import disk
from framestudy.codebook import trainable
from framestudy.coding.sheet import write_sample
from framestudy.corpus.assemble import Reading
from framestudy.corpus.copies import copy_groups
from framestudy.corpus.joins import FACTS
from framestudy.corpus.values import check_keep, kept
from framestudy.corpus.writing import with_columns
from framestudy.errors import InputError
from framestudy.models.hybrid import UNTRAINED
from framestudy.settings import Apply
from framestudy.spelling import caseless, cell, need_column, sameness
from framestudy.stats.shares import ALL
from framestudy.study import jobs
from framestudy.study.shares import frame_shares, periods
from framestudy.study.study import Study

MOST_FOLDS = 5


def population(reading: Reading, settings: Apply, source: str | None) -> pd.DataFrame:
    """The texts that shares are about. Entries that are only training data are no part of them."""
    corpus, entry = reading.corpus, reading.design.entry
    inside = pd.Series(True, corpus.index)
    for key in ("by", "time", "cluster"):
        if column := getattr(settings, key):
            given = need_column(corpus, column, f"apply: {key}").map(cell) != ""
            inside &= given.groupby(entry).transform("any")
    if settings.keep:
        inside &= kept(corpus, settings.keep)
        for remark in check_keep(corpus, settings.keep, "the study"):
            reading.remark(remark)
    else:
        sampled = reading.design.sampled.groupby(entry).transform("any")
        unfinished = inside & (sampled | corpus.frame.isna().groupby(entry).transform("any"))
        elsewhere = unfinished & corpus.context.map(sameness).ne(sameness(source or ""))
        unfinished = elsewhere.groupby(entry).transform("any") if elsewhere.any() else unfinished
        kind = corpus.issue + "\n" + corpus.context
        # A fully coded file belongs with uncoded ones of its kind, unless those have a sample.
        alike = kind.isin(kind[unfinished]) & (not sampled[unfinished].any())
        inside &= (unfinished | alike) if unfinished.any() else True
    if not inside.any():
        raise InputError("`apply` covers no text. Check its `by`, `time`, `cluster` and `keep`.")
    return corpus[inside]


def draw_sample(
    study: Study, n: int, out: Path, strata: list[str] | None = None, earlier: Path | None = None
) -> int:
    """Write a coding sheet of n of the texts that `apply` covers. Returns how many it holds."""
    settings = study.settings.model_copy(deep=True)
    for entry in settings.corpora:  # the study may already name the sheet that is to be drawn
        entry.join = [
            j for j in entry.join if out.exists() or (study.base / j).resolve() != out.resolve()
        ]
    how = settings.apply or Apply()
    reading = Study(settings, study.base).read(drawing=True)
    texts = population(reading, how, settings.source).join(reading.design[FACTS])
    strata = [caseless(column) for column in strata or []]
    with disk.lock(out):
        return write_sample(texts, study.codebook, n, out, settings.seed, strata, earlier, how.keep)


@dataclass
class Application:
    study: Study

    def __post_init__(self) -> None:
        self.settings = self.study.settings.apply or Apply()
        self.texts = population(self.study.reading, self.settings, self.study.settings.source)
        codebook = self.study.codebook
        self.frames = [codebook.merged.get(codebook.parse(f), f) for f in self.settings.frames]
        if self.settings.time:
            periods(self.texts[self.settings.time], self.settings.period)

    @cached_property
    def work(self) -> list[jobs.Job]:
        """Every text, coded or not, is labelled by a fit that saw neither it nor its copies.

        Coded and uncoded texts are treated alike, so the errors on the first stand for the second.
        """
        corpus = self.study.corpus
        corpus = corpus[trainable(corpus.frame) | corpus.index.isin(self.texts.index)]
        rows = corpus.assign(
            focus=corpus.index.isin(self.texts.index), group=copy_groups(corpus.text)
        )
        train, test = rows[trainable(rows.frame)], rows[rows.focus]
        folds = (
            min(self.study.settings.folds, MOST_FOLDS) if train.group.isin(test.group).any() else 1
        )
        lots = np.random.default_rng(self.study.settings.seed).permutation(len(rows)) % folds
        splits = [
            (train[~train.group.isin(part.group)], part.text)
            for _, part in test.groupby(lots[test.group])
        ]
        name, model = self.settings.model, self.study.model(self.settings.model)
        if model.needs_training and any(seen.frame.nunique() < 2 for seen, _ in splits):
            # Too little is coded to train on. The stand-in keeps the model's encoder, if it has
            # one.
            name, model = "codebook", self.study.stand_in(model)
        return [jobs.Job(name, model, seen, texts) for seen, texts in splits]

    @property
    def model(self) -> str:
        return self.work[0].name

    def labels(self) -> pd.DataFrame:
        """The corpus's columns, then sampled, predicted and confidence."""
        results = jobs.results(self.work, self.study.settings.cluster)
        judged = pd.concat(
            r.predictions.set_axis(job.test.index)
            for job, r in zip(self.work, results, strict=True)
        )
        design = self.study.reading.design.loc[self.texts.index]
        added = design[["stratum"] * (design.stratum.nunique() > 1) + ["sampled"]]
        added = added.join(judged[["predicted", "confidence"]])
        return with_columns(self.texts, added, reserved=["stratum"]).reset_index(drop=True)

    def for_sharing(self, labels: pd.DataFrame) -> pd.DataFrame:
        """Where the study leaves text out, so it does any column that might quote it."""
        if self.study.settings.include_text:
            return labels
        how = self.settings
        safe = {"id", "issue", "context", "frame", how.by, how.time, how.cluster} - {"text"}
        return labels[
            [c for c in labels if c in {*safe, "stratum", "sampled", "predicted", "confidence"}]
        ]

    def about(self) -> list[str]:
        entries = self.study.reading.accounts.entry[
            self.study.reading.design.entry[self.texts.index].unique()
        ]
        found = [
            f"Shares cover the {len(self.texts):,} texts of {', '.join(entries)} (issues: "
            f"{', '.join(self.texts.issue.unique())}), as labelled by {self.model}. Those "
            "coded irrelevant are not counted."
        ]
        if others := len(self.study.corpus) - len(self.texts):
            found.append(
                f"The other {others:,} texts are no part of them; `apply: keep` changes that."
            )
        return found + [UNTRAINED] * (not self.work[0].model.needs_training)

    def shares(self, labels: pd.DataFrame) -> pd.DataFrame:
        """Overall, by group, by period, and by both."""
        how, codebook = self.settings, self.study.codebook
        cuts = dict.fromkeys((by, time) for time in (None, how.time) for by in (None, how.by))
        tables = [frame_shares(labels, *cut, how.period, how.cluster, codebook) for cut in cuts]
        return pd.concat(tables, ignore_index=True)

    def chosen(self, shares: pd.DataFrame, most: int) -> list[str]:
        """The frames that `apply` names, or else the commonest, in the codebook's order."""
        overall = shares[shares.group.eq(ALL) & shares.period.eq(ALL)].set_index("frame")
        size = overall.share.fillna(overall.raw)
        wanted = self.frames or size[size > 0].nlargest(most).index
        return [frame for frame in self.study.codebook.frames if frame in wanted]
