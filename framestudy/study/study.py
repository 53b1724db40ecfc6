"""A study: its settings, its corpus, its models, and the road from them to predictions."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd
from sklearn.base import clone

from framestudy.codebook import Codebook, scorable
from framestudy.corpus import snapshot
from framestudy.corpus.assemble import Reading
from framestudy.corpus.codebooks import load_codebook
from framestudy.corpus.copies import copy_groups
from framestudy.errors import InputError, refuse
from framestudy.models.base import Model
from framestudy.models.registry import make_model
from framestudy.settings import REGIMES, ModelEntry, Settings, check, listed
from framestudy.spelling import caseless, sameness, suggest
from framestudy.stats.scores import TARGET, count_copies
from framestudy.study import jobs
from framestudy.study.reading import read_entries
from framestudy.study.regimes import Fit, plan_fits
from framestudy.study.starter import shipped
from framestudy.study.studyfile import read_study

PREDICTIONS = [*TARGET, "model", "fold", "id", "frame", "predicted", "confidence", "copies"]


def load_study(study: Any = None) -> "Study":
    """From a study file's path or its mapping. With neither, the demo."""
    if isinstance(study, Study):
        return study
    if isinstance(study, Mapping):
        given = study["study"] if list(study) == ["study"] else study
        return Study(check(Settings, given, "the study"), Path.cwd())
    path = shipped("params") / "demo.yml" if study is None else Path(study)
    return Study(check(Settings, read_study(path), path.name), path.absolute().parent)


class Study:
    def __init__(self, settings: Settings, base: Path) -> None:
        self.settings, self.base = settings, base
        named = settings.codebook
        is_path = isinstance(named, str | Path | int | float | list) and caseless(named) != "mfc"
        source = (base / str(named)).resolve() if is_path else named
        self.codebook = snapshot.once(["codebook", source], lambda: load_codebook(source))
        self.entries = {entry.name or entry.model: entry for entry in settings.models}
        if len(self.entries) < len(settings.models):
            raise InputError("Two of `models` have the same name. Give one a `name:`.")
        self.models = {name: self._make(entry) for name, entry in self.entries.items()}
        self.reference = settings.reference or next(iter(self.models), None)
        if settings.reference and settings.reference not in self.models:
            raise InputError(
                f'`reference`: "{self.reference}" is not one of `models`. '
                + suggest(self.reference, self.models)
            )

    def _make(self, entry: ModelEntry) -> Model:
        own = dict(entry.model_extra or {})
        for key in ("checkpoint", "trained"):
            if own.get(key) and (folder := self.base / str(own[key])).is_dir():
                own[key] = str(folder)
        model = make_model(entry.model, **own | {"codebook": self.codebook})
        if "seed" in model.get_params() and "seed" not in own:
            model.set_params(seed=self.settings.seed)
        return model

    def model(self, name: str) -> Model:
        """One of the study's models, or else any model with its default settings."""
        return self.models[name] if name in self.models else self._make(ModelEntry(model=name))

    def stand_in(self, model: Model) -> Model:
        """The untrained `codebook` model, on this model's encoder where that is a frozen one."""
        untrained = self.model("codebook")
        same = model.get_params().keys() & untrained.get_params().keys() if model.adapts else []
        return clone(untrained).set_params(**{key: model.get_params()[key] for key in same})

    def read(self, drawing: bool = False, codebook: Codebook | None = None) -> Reading:
        """`drawing` is for a sample that is about to be drawn, or topped up."""
        named = None if self.settings.codebook is None else codebook or self.codebook
        return read_entries(self.settings.corpora, named, self.base, drawing, self.settings.apply)

    @cached_property
    def reading(self) -> Reading:
        return self.read()

    @property
    def corpus(self) -> pd.DataFrame:
        return self.reading.corpus

    @cached_property
    def coded(self) -> pd.DataFrame:
        """The texts that can be scored, each with the `group` that it shares with its copies."""
        coded = self.corpus[scorable(self.corpus.frame)]
        return coded.assign(group=copy_groups(coded.text))

    @cached_property
    def source(self) -> str:
        if self.settings.source:
            return self._spelt(self.settings.source, "context", "source")
        contexts = (self.coded if len(self.coded) else self.corpus[:1]).context.unique()
        if len(contexts) > 1:
            raise InputError(f"Add `source:`, the context to train on. {suggest('', contexts)}")
        return contexts[0]

    def _spelt(self, value: str, column: str, key: str) -> str:
        known = {sameness(name): name for name in self.corpus[column].unique()}
        if sameness(value) not in known:
            raise InputError(
                f'`{key}`: no text has the {column} "{value}". {suggest(value, known.values())}'
            )
        return known[sameness(value)]

    @cached_property
    def _plan(self) -> tuple[list[Fit], pd.DataFrame]:
        issues = [self._spelt(issue, "issue", "issues") for issue in self.settings.issues]
        frames = self.coded.frame[self.coded.context == self.source].unique()
        if len(frames) == 1:
            raise InputError(
                f'Every coded text to train on has the one frame "{frames[0]}". '
                "Training needs at least two frames: code more texts."
            )
        if self.coded.empty:
            return [], pd.DataFrame(
                {"regime": REGIMES, "issue": "", "context": "", "reason": "no text is coded"}
            )
        issues = issues or list(self.coded.issue.unique())
        return plan_fits(self.coded, self.source, issues, self.settings.folds, self.settings.seed)

    @property
    def fits(self) -> list[Fit]:
        return self._plan[0]

    @property
    def skipped(self) -> pd.DataFrame:
        """The regimes and targets that the data cannot support, with the reason."""
        return self._plan[1]

    def models_in(self, notebook: str, regime: str) -> list[str]:
        """The models that a notebook covers in a regime; none where the regime has no target."""
        if not any(fit.test.regime.isin(_regimes(regime)).any() for fit in self.fits):
            return []
        runs = (name for name, entry in self.entries.items() if regime.upper() in entry.regimes)
        return [name for name in runs if self.models[name].notebook == notebook]

    def work(
        self, regime: Any = None, models: Any = None
    ) -> Iterator[tuple[Fit, pd.DataFrame, jobs.Job]]:
        """Each fit that serves these regimes and models, with its test rows and its job."""
        names = list(self.models) if models is None else listed(models)
        refuse(
            [
                f'"{n}" is not in this study. {suggest(n, self.models)}'
                for n in names
                if n not in self.models
            ]
        )
        for name in names:
            for fit in self.fits:
                test = fit.test[fit.test.regime.isin(self.entries[name].regimes)]
                if test.regime.isin(_regimes(regime)).any():
                    train, texts = self.coded.loc[fit.train], self.coded.text[test.index]
                    yield fit, test, jobs.Job(name, self.models[name], train, texts)

    def _done(
        self, regime: Any, models: Any
    ) -> Iterator[tuple[Fit, pd.DataFrame, str, jobs.Result]]:
        work = list(self.work(regime, models))
        results = jobs.results([job for _, _, job in work], self.settings.cluster)
        for (fit, test, job), result in zip(work, results, strict=True):
            yield fit, test, job.name, result

    def predict(self, regime: Any = None, models: Any = None) -> pd.DataFrame:
        """A row for each model and test text, computing what the cache lacks."""
        tables = []
        copies = self.coded.groupby(["issue", "context"]).group.transform(count_copies)
        for _, test, name, result in self._done(regime, models):
            rows = test.assign(
                model=name, id=self.coded["id"], frame=self.coded.frame, copies=copies
            )
            rows = rows.join(result.predictions.set_axis(test.index))
            tables.append(rows[rows.regime.isin(_regimes(regime))])
        if not tables:
            return pd.DataFrame(columns=PREDICTIONS)
        table = pd.concat(tables)
        order = table.assign(regime=table.regime.map(REGIMES.index)).reset_index(drop=True)
        table = table.iloc[order.sort_values(TARGET, kind="stable").index]
        return table[[*PREDICTIONS, *table.columns.difference(PREDICTIONS)]].reset_index(drop=True)

    def describe(self, table: str, regime: Any = None, models: Any = None) -> pd.DataFrame:
        """One of the tables that models give about their fits, such as "lexicon" or "loss"."""
        tables = [
            result.tables[table].assign(
                model=name, trained_on=fit.trained_on, fold=test.fold.iloc[0]
            )
            for fit, test, name, result in self._done(regime, models)
            if table in result.tables
        ]
        return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame()

    def with_text(self, rows: pd.DataFrame) -> pd.DataFrame:
        return rows.assign(text=rows["id"].map(self.corpus.set_index("id").text).astype(str))


def _regimes(regime: Any) -> list[str]:
    names = REGIMES if regime is None else [str(name).upper() for name in listed(regime)]
    refuse(
        [
            f'"{name}" is not a regime. {suggest("", REGIMES)}'
            for name in names
            if name not in REGIMES
        ]
    )
    return names
