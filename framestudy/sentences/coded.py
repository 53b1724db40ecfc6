"""Reading coded sentences."""

from pathlib import Path

import pandas as pd

from framestudy.codebook import MISSING, Codebook, parts
from framestudy.corpus import files
from framestudy.corpus.rows import read_chunks
from framestudy.errors import InputError, refuse
from framestudy.sentences.rules import NONE
from framestudy.spelling import caseless


def read_coded(path: object, base: Path, codebook: Codebook, numbers: bool) -> pd.DataFrame:
    """Sentences in order, with `frames` as none, A or A;B. Those of one text share its `id`."""
    tables, faults = [], []
    for name, source in files.expand(path, base).items():
        chunks = list(read_chunks(name, source))
        table = pd.concat(chunk.cells for chunk in chunks)
        text = pd.concat(chunk.texts() for chunk in chunks)
        table = table.rename(columns=caseless)
        if (typed := table.get("frames", table.get("frame"))) is None:
            raise InputError(
                f'{name} needs a column "frames": none, a frame, or two joined by ";".'
            )
        frames = []
        for where, value in typed.items():
            try:
                written = "" if caseless(value) == NONE else value
                frames.append(
                    {f for v in written.split(";") for f in parts(codebook.read(v, numbers))}
                )
            except InputError as error:
                faults.append(f"{where}: {error}")
        if not faults:
            rows = pd.DataFrame(
                {"id": name + table.get("id", table.index), "text": text, "frames": frames}
            )
            tables.append(rows[~typed.str.strip().isin({"", *MISSING}) & text.str.strip().ne("")])
    refuse(faults)
    coded = pd.concat(tables, ignore_index=True)
    if coded["id"].nunique() < 2:
        raise InputError("Tuning needs coded sentences from two or more texts.")
    return coded
