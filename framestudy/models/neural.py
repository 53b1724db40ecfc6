"""What the models on a pretrained network share: probabilities, embeddings and tokens."""

from collections.abc import Iterable
from typing import Annotated

import numpy as np
import pandas as pd
from pydantic import Field
from scipy.special import softmax
from sklearn.utils.validation import check_is_fitted

from framestudy.encoders.checkpoints import locate
from framestudy.encoders.windows import cut_into_windows, tokenizer_of
from framestudy.models.base import Model, Notes, Verdicts, as_texts

Tokens = Annotated[int, Field(ge=8)]


class NeuralModel(Model):
    """A model with probabilities and embeddings. Subclasses write `_fit` and `read`."""

    checkpoint: str
    tokens: int
    sentences_: dict  # where the frames' sentences lie, if `train` has measured it

    def read(self, texts: list[str]) -> tuple[np.ndarray, np.ndarray, Notes]:
        """Each text's logits, its embedding, and any further facts about it."""
        raise NotImplementedError

    def _verdicts(self, texts: list[str]) -> Verdicts:
        logits, _, notes = self.read(texts)
        chances = softmax(logits.astype(float), axis=1)
        predicted, confidence = self.classes_[logits.argmax(axis=1)], chances.max(axis=1)
        labels = pd.DataFrame({"predicted": predicted, "confidence": confidence, **notes})
        return Verdicts(labels, pd.DataFrame(chances, columns=self.classes_))

    def count_tokens(self, texts: Iterable[str]) -> list[int]:
        """The length of each whole text, as this model's checkpoint reads it. It needs no fit."""
        tokenizer = tokenizer_of(locate(self.checkpoint), self.tokens)
        return [sum(map(len, text)) for text in cut_into_windows(tokenizer, as_texts(texts))]

    def predict_proba(self, texts: Iterable[str]) -> np.ndarray:
        check_is_fitted(self)
        return softmax(self.read(as_texts(texts))[0].astype(float), axis=1)
