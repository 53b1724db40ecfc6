"""`framestudy train`: fit a model, and save it with a card."""

from pathlib import Path
from typing import Any

import numpy as np

from framestudy.codebook import trainable
from framestudy.errors import InputError
from framestudy.models.base import Model, NeuralModel
from framestudy.models.registry import make_model
from framestudy.models.store import check_destination, in_card, save_model
from framestudy.sentences.coded import read_coded
from framestudy.sentences.measures import measure, need_embeddings, profile
from framestudy.sentences.tuning import Trial
from framestudy.settings import listed
from framestudy.stats.scores import count_copies, percent, score
from framestudy.study import jobs
from framestudy.study.regimes import hold_out
from framestudy.study.study import Study, load_study


def train(
    files: Any,
    out: str | Path,
    model: str = "hybrid",
    codebook: Any = None,
    sentences: Any = None,
    **settings: Any,
) -> Model:
    """Fit a model to the coded texts of some files or of a study file, and save it with a card.

    `sentences` names coded sentences on which to choose the thresholds for labelling by sentence.
    """

    check_destination(Path(out))
    study = _study_of(files, codebook)
    named = study.settings.codebook is not None
    unfitted = (
        study.model(model)
        if not settings
        else make_model(model, codebook=study.codebook, **settings)
    )
    if sentences is not None:
        need_embeddings(unfitted)
        sentences = read_coded(sentences, Path(), study.codebook, named)
    reading, rows = study.reading, study.coded
    if rows.empty and unfitted.needs_training:
        raise InputError(
            'No text has a frame in a column "frame". For other columns, several coders or a join, '
            "describe the files in a study, and train on that: framestudy train study.yml"
        )
    fitted = jobs.fit(unfitted, rows)
    card = [
        "## Data",
        f"{trainable(rows.frame).sum():,} coded texts from {in_card(reading.accounts.entry)}. "
        f"Issues: {in_card(rows.issue.unique())}. Contexts: {in_card(rows.context.unique())}.",
        "## Scores",
    ]
    if split := hold_out(rows):
        seen, held = split
        probe = jobs.fit(unfitted, seen)
        tested = held.assign(
            regime="", issue="", context="", model="", predicted=probe.predict(held.text)
        )
        [found] = score(tested.assign(copies=count_copies(held.group))).itertuples()
        card.append(
            f"A second fit, with {found.n:,} of these texts held out, got "
            f"{percent(found.accuracy, found.accuracy_low, found.accuracy_high)} of them "
            "right, with a "
            f"macro-F1 of {found.macro_f1:.2f}. Their commonest frame has {found.commonest:.0%}."
        )
        if isinstance(fitted, NeuralModel):
            fitted.sentences_ = profile(fitted, probe, seen, held)
    else:
        card.append("None: there are too few texts to hold any out.")
    if sentences is not None:
        trial = Trial(measure(fitted, sentences.set_index("id").text), sentences)
        fitted.sentences_["thresholds"] = trial.best("evidence", np.ones(len(sentences), bool))
    save_model(fitted, out, card)
    return fitted


def _study_of(files: Any, codebook: Any) -> Study:

    paths = listed(files)
    if (
        len(paths) == 1
        and isinstance(paths[0], str | Path)
        and Path(paths[0]).suffix in (".yml", ".yaml")
    ):
        if codebook is not None:
            raise InputError("A study names its own codebook. Leave out --codebook.")
        return load_study(paths[0])
    # Dates and ids are of no use to a model, so neither can stand in its way.
    entries = [
        {"path": path, "date_format": "none", "id_prefix": f"{number}:" * (number > 0)}
        for number, path in enumerate(paths)
    ]
    return load_study({"corpora": entries, "codebook": codebook})
