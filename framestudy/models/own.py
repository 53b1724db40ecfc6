"""A model of the user's own: any scikit-learn classifier of raw texts."""

import hashlib
import io
import pickle
import sys
import uuid
from pathlib import Path
from types import FunctionType
from typing import Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, clone

from framestudy import snapshot
from framestudy.corpus.codebooks import Book
from framestudy.errors import InputError
from framestudy.models.base import Model, Verdicts, without_probabilities


class Own(Model):
    """`recipe` says which function of a file made the estimator, and with which settings."""

    def __init__(
        self,
        codebook: Book = None,
        estimator: BaseEstimator = None,
        seed: int = 0,
        recipe: str = "",
    ) -> None:
        self.codebook, self.estimator, self.seed, self.recipe = codebook, estimator, seed, recipe

    @classmethod
    def fitted(cls, estimator: BaseEstimator) -> "Own":
        """Round an estimator that the user has fitted."""
        check_classifier(estimator, "The model")
        model = cls(estimator=estimator)
        model.estimator_, model.tables_ = estimator, {}
        model.classes_ = np.asarray(getattr(estimator, "classes_", []), object)
        return model

    def set_params(self, **settings: object) -> Self:
        """A setting that is not one of ours is the estimator's."""
        ours = self.get_params(deep=False)
        for key, value in settings.items():
            named = key if key.partition("__")[0] in ours else f"estimator__{key}"
            super().set_params(**{named: value})
        return self

    def _fit(self, rows: pd.DataFrame) -> None:
        estimator = clone(self.estimator, safe=False)
        if hasattr(estimator, "get_params"):
            settings = estimator.get_params()
            seeds = [key for key in settings if key.rpartition("__")[2] == "random_state"]
            estimator.set_params(**{key: self.seed for key in seeds if settings[key] is None})
        estimator.fit(rows.text.tolist(), rows.frame.to_numpy())
        self.estimator_ = estimator

    def _verdicts(self, texts: list[str]) -> Verdicts:
        predicted = np.asarray(self.estimator_.predict(texts), object)
        frames = [*self.classes_, *self.book().frames]
        if strange := [answer for answer in predicted if answer not in frames]:
            raise InputError(
                f'Your model gave "{strange[0]}", which is not a frame. Its `predict` must return '
                "one frame's name for each text."
            )
        found = without_probabilities(predicted, {})
        if not (hasattr(self.estimator_, "predict_proba") and hasattr(self.estimator_, "classes_")):
            return found
        classes = list(self.estimator_.classes_)
        chances = pd.DataFrame(self.estimator_.predict_proba(texts), columns=classes, dtype=float)
        found.labels["confidence"] = (chances * found.probabilities).sum(axis=1)
        return Verdicts(found.labels, chances)

    def identity(self) -> object:
        """Code of the user's may read anything, so its results are reused only within one run."""
        unique = uuid.uuid4().hex
        describer = _Describer(self.estimator)
        if describer.has_own_code:
            run = snapshot.once("this run", lambda: unique) if self.recipe else unique
            return [run, self.recipe, describer.digest, self.seed]
        return [describer.digest, self.seed, self.book().checksum]


class _Describer(pickle.Pickler):
    """A checksum of an estimator's settings, and of the libraries that its parts come from."""

    def __init__(self, estimator: BaseEstimator) -> None:
        written = io.BytesIO()
        super().__init__(written)
        self.fast, self.has_own_code = True, False  # fast: equal values are written alike
        try:
            self.dump(clone(estimator, safe=False))
        except (pickle.PicklingError, TypeError, ValueError, RecursionError):
            self.has_own_code = True
        self.digest = hashlib.sha256(written.getvalue()).hexdigest()

    def persistent_id(self, value: object) -> object:
        if isinstance(value, set | frozenset):
            return sorted(map(repr, value))
        if not _goes_by_name(value):
            return None
        module, name = getattr(value, "__module__", ""), getattr(value, "__qualname__", "<>")
        # What a library made at run time, such as a wrapper, may hold anyone's code.
        release = None if "<" in name else _release(module or "")
        self.has_own_code |= release is None
        return [module, name, release]


def _goes_by_name(value: object) -> bool:
    """Whether pickle would write only its name, as it does for a class or a function."""
    if isinstance(value, type | FunctionType):
        return True
    return callable(value) and isinstance(value.__reduce_ex__(pickle.DEFAULT_PROTOCOL), str)


def _release(module: str) -> str | None:
    """Which version of an installed library a module is from; None if it is from none."""
    library = module.partition(".")[0]
    if library in sys.stdlib_module_names:
        return sys.version
    file = getattr(sys.modules.get(module), "__file__", None)
    if library in ("__main__", "framestudy") or not file:
        return None
    if not {"site-packages", "dist-packages"} & set(Path(file).parts):
        return None
    return f"{getattr(sys.modules[library], '__version__', '')} {Path(file).stat().st_mtime_ns}"


def check_classifier(estimator: object, name: str) -> None:
    if isinstance(estimator, type) or not all(hasattr(estimator, m) for m in ("fit", "predict")):
        raise InputError(
            f"{name} is {repr(estimator)[:60]}, and not a classifier with `fit` and `predict`. "
            "One that is: make_pipeline(TfidfVectorizer(), LogisticRegression())."
        )
