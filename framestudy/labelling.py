"""`framestudy train` and `framestudy label`."""

import json
import os
import shutil
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

import joblib
import numpy as np
import pandas as pd
from tqdm import tqdm

from framestudy import cache, encoder, jobs, outputs
from framestudy import sentences as tagger
from framestudy.cluster import spread
from framestudy.codebook import trainable
from framestudy.corpus import files as corpus_files
from framestudy.errors import InputError, fold
from framestudy.models.base import Model, NeuralModel
from framestudy.models.hybrid import UNTRAINED
from framestudy.models.registry import make_model
from framestudy.models.store import check_destination, in_card, load_model, save_model
from framestudy.sentence_rules import Trial, read_coded
from framestudy.settings import listed
from framestudy.tables import to_csv, with_columns

if TYPE_CHECKING:
    from framestudy.study import Study

ROWS_AT_ONCE = 500
ADDED = ["predicted", "confidence"]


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
    from framestudy.findings import percent
    from framestudy.regimes import hold_out
    from framestudy.scores import count_copies, score

    check_destination(Path(out))
    study = _study_of(files, codebook)
    named = study.settings.codebook is not None
    unfitted = (
        study.model(model)
        if not settings
        else make_model(model, codebook=study.codebook, **settings)
    )
    if sentences is not None:
        tagger.need_embeddings(unfitted)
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
            fitted.sentences_ = tagger.profile(fitted, probe, seen, held)
    else:
        card.append("None: there are too few texts to hold any out.")
    if sentences is not None:
        trial = Trial(tagger.measure(fitted, sentences.set_index("id").text), sentences)
        fitted.sentences_["thresholds"] = trial.best("evidence", np.ones(len(sentences), bool))
    save_model(fitted, out, card)
    return fitted


def _study_of(files: Any, codebook: Any) -> "Study":
    from framestudy.study import load_study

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


@dataclass
class Labeller:
    """From a batch of rows and their texts to lines of CSV."""

    model: Any
    sentences: bool
    language: str

    def columns(self, own: list[str]) -> list[str]:
        if self.sentences:
            return tagger.COLUMNS
        return list(with_columns(pd.DataFrame(columns=own), pd.DataFrame(columns=ADDED)))

    def __call__(self, batch: tuple[pd.DataFrame, pd.DataFrame]) -> tuple[int, bytes]:
        rows, texts = batch
        with encoder.forgetting():  # an archive's embeddings would fill the disk
            if self.sentences:
                table = tagger.tag_texts(self.model, texts["id"], texts.text, self.language)
            else:
                table = with_columns(rows, self.model.judge(texts.text)[ADDED])
        return len(rows), to_csv(table.round({"confidence": 4}), header=False)


def label(
    files: Any,
    out: str | Path,
    model: Model | str | Path | None = None,
    codebook: Any = None,
    sentences: bool = False,
    language: str = "en",
    cluster: str | None = None,
) -> int:
    """Write the files' rows with `predicted` and `confidence`, and return how many there were.

    Memory does not grow with the input. After a stop, the same call goes on where it was.
    """
    out = Path(out)
    if out.suffix.lower() != ".csv":
        raise InputError(f"{out.name}: labels are written as CSV. End the name in .csv.")
    sources = corpus_files.expand(files, Path(), besides=[out])
    if any(isinstance(s, Path) and s.resolve() == out.resolve() for s in sources.values()):
        raise InputError(f"{out} is one of the files to label. Choose another --out.")
    # A shell turns *.csv into a list that holds the labels of last time.
    sources = corpus_files.without_earlier_output(sources)
    own = _columns(sources)
    _check_replaceable(out)
    language = tagger.language_code(language)
    labeller = Labeller(_model(model, codebook, sentences), sentences, language)
    stamps = [
        (s.resolve(), s.stat().st_size, s.stat().st_mtime_ns)
        if isinstance(s, Path)
        else joblib.hash(s)
        for s in sources.values()
    ]
    made = (
        cache.file_checksum(Path(model, "model.json"))
        if isinstance(model, str | Path)
        else joblib.hash(labeller.model)
    )
    task = cache.key(stamps, made, sentences, language, cache.code_checksum("**/*.py"))
    body, progress = (out.with_name(f".{out.name}.{part}") for part in ("partial", "progress"))
    with cache.lock(out):
        _check_replaceable(out)  # another process may have written it meanwhile
        state: dict[str, Any] = {"task": task, "batches": 0, "rows": 0, "bytes": 0}
        if progress.exists() and body.exists():
            earlier = json.loads(progress.read_bytes())
            if earlier["task"] == task and earlier["bytes"] <= body.stat().st_size:
                state = earlier
                print(f"Going on after row {state['rows']:,}.", file=sys.stderr)
        batches = islice(_batches(sources, own), state["batches"], None)
        with (
            body.open("ab") as file,
            tqdm(desc="labelling", unit=" texts", initial=state["rows"]) as bar,
        ):
            file.truncate(state["bytes"])
            for count, lines in spread(labeller, batches, cluster):
                file.write(lines)
                file.flush()
                os.fsync(file.fileno())
                for key, more in {"batches": 1, "rows": count, "bytes": len(lines)}.items():
                    state[key] += more
                with cache.replacing(progress) as draft:
                    draft.write_text(json.dumps(state), encoding="ascii")
                bar.update(count)
        _finish(out, labeller.columns(own), body)
        progress.unlink(missing_ok=True)
        body.unlink()
    return state["rows"]


def _model(model: Any, codebook: Any, sentences: bool) -> Model:
    if model is None:
        print(UNTRAINED, file=sys.stderr)
        return make_model("codebook", codebook=codebook).fit([], [])
    if codebook is not None:
        raise InputError("A saved model brings its own codebook. Leave out --codebook.")
    model = model if isinstance(model, Model) else load_model(model)
    if sentences:
        tagger.need_embeddings(model)
    return model


def _columns(sources: dict[str, corpus_files.Source]) -> list[str]:
    """All the sources' columns, each in its first spelling."""
    columns: dict[str, str] = {}
    for name, source in sources.items():
        first = next(corpus_files.read_chunks(name, source))
        corpus_files.text_column(name, first.columns)
        columns |= {fold(column): column for column in first if fold(column) not in columns}
    columns.pop(corpus_files.LEFT_OUT, None)
    return list(columns.values())


def _batches(
    sources: dict[str, corpus_files.Source], own: list[str]
) -> Iterator[tuple[pd.DataFrame, pd.DataFrame]]:
    """Rows with all columns, and beside them each row's id and text. Small files share a batch."""
    waiting: list[tuple[pd.DataFrame, pd.DataFrame]] = []
    for name, source in sources.items():
        done = 0
        for chunk in corpus_files.read_chunks(name, source):
            texts = corpus_files.without_errors(
                chunk[corpus_files.text_column(name, chunk.columns)]
            )
            chunk = chunk.rename(columns=fold)
            numbers = range(done, done + len(chunk))
            done += len(chunk)
            ids = (
                chunk["id"]
                if "id" in chunk
                else corpus_files.row_ids(name, numbers, len(sources) > 1)
            )
            wanted = _wanted(name, chunk)
            rows = chunk.reindex(columns=list(map(fold, own)), fill_value="").set_axis(own, axis=1)[
                wanted
            ]
            both = rows, pd.DataFrame({"id": list(ids), "text": texts.tolist()})[wanted]
            for start in range(0, len(rows), ROWS_AT_ONCE):
                waiting.append(tuple(table[start : start + ROWS_AT_ONCE] for table in both))
                if 2 * sum(len(part) for part, _ in waiting) >= ROWS_AT_ONCE:
                    yield _joined(waiting)
                    waiting = []
    if waiting:
        yield _joined(waiting)


def _wanted(name: str, chunk: pd.DataFrame) -> np.ndarray:
    """Marks the rows to label, and says how many the reader leaves out."""
    reasons = chunk.get(corpus_files.LEFT_OUT, pd.Series("", chunk.index))
    for reason, count in reasons[reasons != ""].value_counts().items():
        tqdm.write(f"{name}: {count:,} left out ({reason}).", file=sys.stderr)
    return reasons.eq("").to_numpy()


def _joined(parts: list) -> tuple[pd.DataFrame, pd.DataFrame]:
    rows, texts = (pd.concat(tables, ignore_index=True) for tables in zip(*parts, strict=True))
    return rows, texts


def _check_replaceable(out: Path) -> None:
    """Only labels that nobody has edited since they were written may be replaced."""
    if out.exists() and out.stat().st_size and not outputs.is_unchanged_labels(out):
        raise InputError(
            f"{out} exists, and is not an unchanged file of labels: it may hold someone's coding. "
            "Choose another --out, or delete it."
        )


def _finish(out: Path, columns: list[str], body: Path) -> None:
    with body.open("rb") as lines, cache.replacing(out) as draft:
        plain = all(line.isascii() for line in lines)
        lines.seek(0)
        with draft.open("wb") as file:
            file.write(to_csv(pd.DataFrame(columns=columns), plain=plain))
            shutil.copyfileobj(lines, file)
        _check_replaceable(out)
        outputs.note_labels(draft)
