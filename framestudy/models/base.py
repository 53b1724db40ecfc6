"""What every model shares: it is a scikit-learn classifier of raw texts."""

from collections.abc import Iterable
from typing import Annotated, Any, ClassVar, Self

import numpy as np
import pandas as pd
from pydantic import Field
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from framestudy.codebook import Codebook, trainable
from framestudy.corpus.codebooks import load_codebook
from framestudy.errors import InputError

Tokens = Annotated[int, Field(ge=8)]


def as_texts(texts: Iterable[Any]) -> list[str]:
    if isinstance(texts, str) or getattr(texts, "ndim", 1) != 1:
        raise InputError("Give the texts as a list or a single column, such as corpus.text.")
    return ["" if pd.isna(text) else str(text) for text in texts]


class Model(ClassifierMixin, BaseEstimator):
    """Subclasses write `_fit` and `_scores`.

    What a fit learns goes in attributes that end in "_" and hold only arrays and JSON values,
    which is all that saving a model needs.
    """

    codebook: Any
    notebook: ClassVar[str] = "baselines"
    needs_training: ClassVar[bool] = True
    adapts: ClassVar[bool] = False  # uses `focus`, and is quick enough to be fitted many times
    keeps: ClassVar[str] = "It holds no training text."
    in_format_1: ClassVar[dict[str, Any]] = {}  # what a model saved in that format left unsaid

    def fit(
        self, texts: Any, frames: Any, spans: Any = None, groups: Any = None, focus: Any = None
    ) -> Self:
        """Learn from the texts that have one settled frame; the others are passed over.

        `groups` keeps copies together in inner tuning. `focus` marks the texts that are of the
        kind to be labelled, where the others are from elsewhere.
        """
        texts, frames = as_texts(texts), list(frames)
        if len(texts) != len(frames):
            raise InputError(f"There are {len(texts)} texts but {len(frames)} frames.")
        rows = pd.DataFrame({"text": texts, "frame": frames})
        rows["spans"] = [[] for _ in rows.index] if spans is None else list(spans)
        rows["focus"] = False if focus is None else list(focus)
        if groups is not None:
            rows["group"] = list(groups)
        rows = rows[trainable(rows.frame) & np.array([bool(t.strip()) for t in rows.text], bool)]
        found = np.unique(rows.frame.to_numpy())
        if self.needs_training and len(found) < 2:
            has = f'only "{found[0]}"' if len(found) else "no coded text"
            raise InputError(f"Training needs at least two frames, but the data has {has}.")
        for name in [name for name in vars(self) if name.startswith("_fitted")]:
            delattr(self, name)
        self.classes_ = self._classes(found)
        self.tables_: dict[str, dict[str, list]] = {}
        self._fit(
            rows.assign(target=np.searchsorted(self.classes_, rows.frame)).reset_index(drop=True)
        )
        return self

    def _classes(self, coded: np.ndarray) -> np.ndarray:
        """The frames that the model can give, in sorted order, when these are coded."""
        return coded

    def _fit(self, rows: pd.DataFrame) -> None:
        """`rows` has fit's arguments as columns, and `target`: the frame's place in classes_."""
        raise NotImplementedError

    def _scores(self, texts: list[str]) -> tuple[np.ndarray, dict[str, Any]]:
        """A score for each text and frame, and any further facts about each text."""
        raise NotImplementedError

    def _confidence(self, scores: np.ndarray) -> np.ndarray:
        return np.full(len(scores), np.nan)

    def judge(self, texts: Any) -> pd.DataFrame:
        """`predicted`, `confidence` and the model's own notes. An empty text gets no frame."""
        check_is_fitted(self)
        texts = as_texts(texts)
        filled = [row for row, text in enumerate(texts) if text.strip()]
        table = pd.DataFrame({"predicted": self.classes_[:0], "confidence": np.zeros(0)})
        if filled:
            scores, notes = self._scores([texts[row] for row in filled])
            best = self.classes_[scores.argmax(axis=1)]
            table = pd.DataFrame(
                {"predicted": best, "confidence": self._confidence(scores), **notes}, index=filled
            )
        return table.reindex(range(len(texts)))

    def predict(self, texts: Any) -> np.ndarray:
        return self.judge(texts).predicted.to_numpy()

    def book(self) -> Codebook:
        """The model's codebook: `mfc` where none is named."""
        return load_codebook(self.codebook)

    def describe(self) -> dict[str, pd.DataFrame]:
        """Plain tables about the fit: a lexicon, a loss curve, the settings that it chose."""
        return {name: pd.DataFrame(table) for name, table in self.tables_.items()}

    def provenance(self) -> dict[str, Any]:
        """What results depend on besides the settings. Downloads any checkpoint."""
        return {}

    def rough_seconds(self, train_words: int, test_words: int, new_words: int) -> float:
        """For a fit and its predictions. `new_words` are in texts that no earlier fit has read."""
        return 0.1 + (train_words + test_words) * 4e-6

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags

    def __getstate__(self) -> dict[str, Any]:
        # Attributes named _fitted... are built on demand from the learned ones.
        return {k: v for k, v in super().__getstate__().items() if not k.startswith("_fitted")}


class NeuralModel(Model):
    """A model with probabilities and embeddings. Subclasses write `_fit` and `read`."""

    sentences_: dict[str, Any]  # where the frames' sentences lie, if `train` has measured it

    def read(self, texts: list[str]) -> tuple[np.ndarray, np.ndarray, dict[str, Any]]:
        """Each text's logits, its embedding, and any further facts about it."""
        raise NotImplementedError

    def _scores(self, texts: list[str]) -> tuple[np.ndarray, dict[str, Any]]:
        logits, _, notes = self.read(texts)
        return logits, notes

    def _confidence(self, scores: np.ndarray) -> np.ndarray:
        return softmax(scores.astype(float), axis=1).max(axis=1)

    def predict_proba(self, texts: Any) -> np.ndarray:
        check_is_fitted(self)
        return softmax(self.read(as_texts(texts))[0].astype(float), axis=1)
