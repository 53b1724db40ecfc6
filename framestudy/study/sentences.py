"""A study's `sentences`: fit the tagger, tune it, and tag a few texts to read."""

from dataclasses import dataclass
from functools import cached_property

import pandas as pd
from sklearn.base import clone

from framestudy.codebook import trainable
from framestudy.corpus import snapshot
from framestudy.corpus.copies import copy_groups
from framestudy.sentences.coded import read_coded
from framestudy.sentences.measures import need_embeddings
from framestudy.sentences.rules import DEFAULTS, Thresholds, tagged
from framestudy.sentences.split import split_sentences
from framestudy.sentences.tuning import Trial
from framestudy.settings import Sentences
from framestudy.study import jobs
from framestudy.study.sentence_job import SentenceJob
from framestudy.study.study import Study

EXAMPLES, LONGEST_EXAMPLE, DISTINCTIVE = 5, 3000, 30


@dataclass
class SentenceStudy:
    study: Study

    def __post_init__(self) -> None:
        study = self.study
        self.settings = study.settings.sentences or Sentences()
        self.coded = pd.DataFrame({"id": [], "text": [], "frames": []}, dtype=str)
        if self.settings.coded:
            given = self.settings.coded, study.base.resolve(), study.codebook
            named = study.settings.codebook is not None
            self.coded = snapshot.once([given, named], lambda: read_coded(*given, named))
        texts = study.corpus.sample(frac=1, random_state=study.settings.seed)
        self.shown = texts.sort_values("frame", key=pd.notna, kind="stable").head(EXAMPLES)
        self.found = split_sentences(self.shown.text.str[:LONGEST_EXAMPLE], self.settings.language)

    @cached_property
    def work(self) -> list[jobs.Job]:
        study, name = self.study, self.settings.model
        model, corpus, merged = need_embeddings(study.model(name)), study.corpus, {}
        if self.settings.merge == "after" and study.settings.codebook is not None:
            fine, merged = study.codebook.unmerged(), study.codebook.merged
            corpus = study.read(codebook=fine).corpus
            model = clone(model).set_params(codebook=fine)
        test = pd.concat([self.coded.set_index("id").text, self.found.set_index("number").text])
        train = corpus[trainable(corpus.frame)]
        groups = copy_groups([*train.text, *test])
        train = train.assign(group=groups[: len(train)])
        # No text that holds a test sentence, and no copy of one, is trained on.
        telling = [sentence for sentence in test if len(sentence) >= DISTINCTIVE]
        holds = [any(sentence in text for sentence in telling) for text in train.text]
        train = train[~train.group.isin([*groups[len(train) :], *train.group.loc[holds]])]
        if model.needs_training and train.frame.nunique() < 2:
            name, model, merged = "codebook", study.stand_in(model), {}
            train = train[:0]
        return [SentenceJob(name, model, train, test, merged)]

    @cached_property
    def _measures(self) -> pd.DataFrame:
        return jobs.results(self.work, self.study.settings.cluster)[0].predictions

    @cached_property
    def trial(self) -> Trial:
        return Trial(self._measures[: len(self.coded)], self.coded)

    @cached_property
    def thresholds(self) -> Thresholds:
        if self.coded.empty:
            return DEFAULTS[self.settings.rule]
        return Thresholds(**self.trial.best(self.settings.rule, self.trial.development(0)))

    def about(self) -> list[str]:
        off = Thresholds()._asdict()
        chosen = ", ".join(
            f"{k} {v:g}" for k, v in self.thresholds._asdict().items() if v != off[k]
        )
        how = (
            f"chosen on half of {len(self.coded)} coded sentences"
            if len(self.coded)
            else "the defaults"
        )
        return [
            f"{self.work[0].name} with the rule {self.settings.rule}: "
            f"{chosen or 'no step is on'} ({how})."
        ]

    def search(self) -> pd.DataFrame:
        return (
            self.trial.search(self.settings.rule, self.trial.development(0))
            if len(self.coded)
            else pd.DataFrame()
        )

    def scores(self) -> pd.DataFrame:
        return self.trial.compare(self.settings.rule) if len(self.coded) else pd.DataFrame()

    def examples(self) -> pd.DataFrame:
        found = tagged(self.found, self._measures[len(self.coded) :], self.thresholds)
        return found.assign(id=self.shown["id"].to_numpy()[found.number])
