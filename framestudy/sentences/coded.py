"""Reading coded sentences."""

from pathlib import Path
from typing import NamedTuple

import pandas as pd

from framestudy.codebook import MISSING, Codebook
from framestudy.corpus.files import expand
from framestudy.corpus.formats.cells import Input
from framestudy.corpus.rows import Chunk, read_chunks
from framestudy.errors import InputError, refuse
from framestudy.frames import IRRELEVANT


class CodedSentences(NamedTuple):
    """Consecutive sentences. The index of `texts` names the text that each is from."""

    texts: pd.Series
    coding: pd.DataFrame


def read_coded(path: Input | str, base: Path, codebook: Codebook, numbers: bool) -> CodedSentences:
    """From a table with `frames` as none, A or A;B. The sentences of one text share its `id`."""
    rows = pd.concat(
        _filled(chunk)
        for name, data in expand(path, base).items()
        for chunk in read_chunks(name, data)
    )
    given, faults = [], []
    for where, typed in rows.frames.items():
        try:
            given.append(dict.fromkeys(codebook.read_several(typed, numbers), 1.0))
        except InputError as error:
            faults.append(f"{where}: {error}")
    refuse(faults)
    if rows["id"].nunique() < 2:
        raise InputError("Tuning needs coded sentences from two or more texts.")
    coding = pd.DataFrame(given, columns=[*codebook.frames, IRRELEVANT], dtype=float).fillna(0)
    return CodedSentences(rows.set_index("id").text, coding)


def _filled(chunk: Chunk) -> pd.DataFrame:
    """The rows that have both a sentence and its frames."""
    typed = chunk.column("frames")
    typed = chunk.column("frame") if typed is None else typed
    if typed is None:
        raise InputError(
            f'{chunk.name} needs a column "frames": none, a frame, or two joined by ";".'
        )
    ids = [f"{chunk.name}:{name}" for name in chunk.ids(several=False)]
    rows = pd.DataFrame({"id": ids, "text": chunk.texts(), "frames": typed})
    blank = typed.str.strip().isin({"", *MISSING}) | rows.text.str.strip().eq("")
    return rows[~blank & chunk.left_out.eq("")]
