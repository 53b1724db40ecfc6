"""Frames by sentence: none, one or two, from a model that never saw a sentence without a frame."""

import re
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import softmax
from sklearn.preprocessing import normalize

from framestudy.codebook import load_codebook
from framestudy.errors import InputError
from framestudy.models.base import Model, NeuralModel

NONE = "none"
COLUMNS = ["id", "start", "end", "text", "predicted", "second", "confidence"]
MOST_PROFILED = 1200


class Thresholds(NamedTuple):
    """Each step is off unless it is given."""

    evidence: float = -np.inf  # none below this
    confidence: float = 0  # none below this
    sigma: float = np.inf  # none beyond so many deviations from both frames' centres
    gap: float = 0  # a second frame where (p1 - p2) / p1 is under this
    pool: float = 0  # neighbours nearer than this pool their frames


# Measured on the demo's sentences.
DEFAULTS = {
    "evidence": Thresholds(evidence=-1.0, gap=0.3),
    "source": Thresholds(sigma=1.0, gap=0.15, pool=0.3),
    "confidence": Thresholds(confidence=0.4, gap=0.5),
    "never": Thresholds(gap=0.3),
}


def need_embeddings(model: Model) -> NeuralModel:
    if not isinstance(model, NeuralModel):
        raise InputError(
            "Sentences need a model with embeddings: hybrid, tuned, codebook or a transformer."
        )
    return model


def language_code(language: str) -> str:
    """sentencex takes any code that it does not know, such as DE or de-DE, for English."""
    from babel import Locale, UnknownLocaleError

    try:
        return Locale.parse(language.strip().replace("-", "_").partition("_")[0]).language
    except (UnknownLocaleError, ValueError):
        raise InputError(
            f'"{language}" is not a language code. Write it as en, de or pt.'
        ) from None


def split(texts: Iterable[str], language: str = "en") -> pd.DataFrame:
    """A row for each sentence: its text's `number`, and offsets that cut out exactly its `text`."""
    from sentencex import segment

    rows, language = [], language_code(language)
    for number, text in enumerate(texts):
        # sentencex panics at some spaces of more than one byte.
        plain, end = re.sub(r"[^\S\r\n]", " ", text), 0
        for sentence in filter(None, map(str.strip, segment(language, plain))):
            start = plain.index(sentence, end)
            end = start + len(sentence)
            rows.append((number, start, end, text[start:end]))
    return pd.DataFrame(rows, columns=["number", "start", "end", "text"]).astype({"number": int})


def _units(rows: pd.DataFrame) -> tuple[list[str], np.ndarray]:
    """Sentences to learn from, with their frames: of the coded spans, or else of whole texts."""
    passages = [
        (row.text[start:end], frame)
        for row in rows.sample(min(len(rows), MOST_PROFILED), random_state=0).itertuples()
        for start, end, frame in row.spans or [(0, len(row.text), row.frame)]
    ]
    found = split(text for text, _ in passages)
    found = found.sample(min(len(found), MOST_PROFILED), random_state=0)
    return found.text.tolist(), np.array([passages[number][1] for number in found.number], object)


def _read(
    model: Any, texts: list[str], merged: Mapping[str, str]
) -> tuple[pd.DataFrame, np.ndarray, np.ndarray]:
    """Probabilities summed under each parent, unit embeddings, and cues: lead and length."""
    logits, embeddings, _ = model.read(texts)
    parents = [merged.get(frame, frame) for frame in model.classes_]
    chances = (
        pd.DataFrame(softmax(logits.astype(float), axis=1).T, parents).groupby(level=0).sum().T
    )
    cues = np.c_[
        logits.max(axis=1) - logits.mean(axis=1), np.log([len(text) + 1 for text in texts])
    ]
    return chances, normalize(embeddings.astype(float)), cues


def _centres(embeddings: np.ndarray, frames: Any, labels: Iterable[str]) -> np.ndarray:
    """A frame that has no sentence gets the centre of them all."""
    return normalize(
        [
            embeddings[own if (own := frames == label).any() else ...].mean(axis=0)
            for label in labels
        ]
    )


def profile(
    model: Any,
    probe: Any,
    seen: pd.DataFrame,
    held: pd.DataFrame,
    merged: Mapping[str, str] | None = None,
) -> dict[str, Any]:
    """Where each frame's sentences lie for the model, and how far new ones usually stray.

    The straying is measured out of fold: `probe` is the model fitted to `seen` without `held`.
    """
    merged = dict(merged or {})
    (texts, frames), (new, new_frames) = _units(seen), _units(held)
    frames, new_frames = (
        np.array([merged.get(f, f) for f in found], object) for found in (frames, new_frames)
    )
    chances, embeddings, _ = _read(model, texts, merged)
    _, strangers, cues = _read(probe, new, merged)
    likeness = strangers @ _centres(_read(probe, texts, merged)[1], frames, chances).T
    distances = [1 - likeness[new_frames == label, i] for i, label in enumerate(chances)]
    overall = np.concatenate(distances) if any(map(len, distances)) else 1 - likeness.max(axis=1)
    distances = [own if len(own) >= 10 else overall for own in distances]
    cues = np.c_[cues, likeness.max(axis=1)]
    return {
        "merged": merged,
        "centres": _centres(embeddings, frames, chances),
        "distance": np.array([[own.mean(), own.std() + 1e-6] for own in distances]).T,
        "cues": np.array([cues.mean(axis=0), cues.std(axis=0) + 1e-6]),
    }


def _profile_of(model: NeuralModel) -> dict[str, Any]:
    """Without a profile from coded text, a model gets one from its verdicts on our examples."""
    if not hasattr(model, "sentences_"):
        texts = [text for row in load_codebook("mfc").rows for text in row.examples[:40]]
        rows = pd.DataFrame({"text": texts, "frame": model.predict(texts), "spans": None})
        model.sentences_ = profile(model, model, rows[::2], rows[1::2])
    return model.sentences_


def measure(model: NeuralModel, sentences: pd.Series) -> pd.DataFrame:
    """All that the rules need, for sentences in order. The index names each one's text."""
    known = _profile_of(model)
    chances, embeddings, cues = _read(model, sentences.tolist(), known["merged"])
    top = np.argsort(-chances.to_numpy(), axis=1, kind="stable")[
        :, [0, min(1, chances.shape[1] - 1)]
    ]
    likeness = embeddings @ known["centres"].T
    deviations = (1 - likeness - known["distance"][0]) / known["distance"][1]
    cues = (np.c_[cues, likeness.max(axis=1)] - known["cues"][0]) / known["cues"][1]
    follows = np.r_[False, sentences.index[1:] == sentences.index[:-1]]
    table = pd.DataFrame(chances.columns.to_numpy()[top], columns=["first", "second"])
    table[["p1", "p2"]] = np.take_along_axis(chances.to_numpy(), top, axis=1)
    return table.assign(
        sigma=np.take_along_axis(deviations, top, axis=1).min(axis=1),
        evidence=cues.mean(axis=1),
        step=np.where(
            follows, 1 - (embeddings * np.roll(embeddings, 1, axis=0)).sum(axis=1), np.inf
        ),
    )


def tag(measures: pd.DataFrame, limits: Thresholds) -> tuple[np.ndarray, np.ndarray]:
    """Each sentence's first frame or "none", and its second or ""."""
    first, second, p1, p2, sigma, evidence, step = (
        measures[name].to_numpy()
        for name in ("first", "second", "p1", "p2", "sigma", "evidence", "step")
    )
    framed = (evidence >= limits.evidence) & (p1 >= limits.confidence) & (sigma <= limits.sigma)
    close = ((p1 - p2) / p1 < limits.gap) & (first != second)
    codes, labels = pd.factorize(np.r_[first, second])
    run = np.cumsum(~((step.clip(0) < limits.pool) & framed & np.roll(framed, 1))) - 1
    votes = np.zeros((len(first), len(labels) + 1))
    np.add.at(votes, (np.tile(run, 2), codes), np.r_[p1, p2 * close])
    top = np.argsort(-votes, axis=1, kind="stable")[run, :2]
    names = np.where(np.take_along_axis(votes[run], top, axis=1) > 0, np.r_[labels, [""]][top], "")
    return np.where(framed, names[:, 0], NONE), np.where(framed, names[:, 1], "")


def tagged(sentences: pd.DataFrame, measures: pd.DataFrame, limits: Thresholds) -> pd.DataFrame:
    first, second = tag(measures, limits)
    chance = np.select(
        [first == measures["first"], first == measures.second], [measures.p1, measures.p2], np.nan
    )
    return sentences.assign(predicted=first, second=second, confidence=chance)


def tag_texts(
    model: Model, ids: Iterable[str], texts: Iterable[str], language: str = "en"
) -> pd.DataFrame:
    """A row for each sentence. A text with no sentence keeps a row, without a frame."""
    model, names = need_embeddings(model), pd.DataFrame({"id": list(ids)})
    found = split(texts, language)
    if len(found):
        limits = Thresholds(
            **_profile_of(model).get("thresholds") or DEFAULTS["evidence"]._asdict()
        )
        found = tagged(found, measure(model, found.set_index("number").text), limits)
    found = found.astype({"start": "Int64", "end": "Int64"})
    return names.join(found.set_index("number")).reindex(columns=COLUMNS).reset_index(drop=True)
