"""Tables with a row for each coder, whatever the column that names them is called."""

import re

import numpy as np
import pandas as pd

from framestudy.errors import InputError
from framestudy.settings import Entry

CODER = re.compile(r"_?(coder|annotator|rater|labell?er)([ _]?(id|name))?|worker_?id|completed_by")
OF_THE_TEXT = ["text", "issue", "context", "party"]
NEVER_A_CODER = ["id", "final", "spans", "date", "passage", "start", "end", *OF_THE_TEXT]


def frame_columns(table: pd.DataFrame, entry: Entry) -> list[str]:
    """The columns in which coders wrote frames: those that the entry names, or else `frame`."""
    named = [column for column in entry.columns.get("frame", []) if column in table]
    return named or list(table.filter(["frame"]))


def name_coders(table: pd.DataFrame, entry: Entry, name: str, remarks: list[str]) -> pd.DataFrame:
    """The table with a column `coder`, if one of its columns plainly names them.

    Rows of one text that differ in some other column may as well be copies, as in two outlets.
    """
    frames = frame_columns(table, entry)
    if "coder" in table or len(frames) != 1:
        return table
    key = "id" if "id" in table else "text"
    coded = table[table[frames[0]].str.strip().ne("") & table[key].str.strip().ne("")]
    repeated = coded[coded.duplicated(key, keep=False)]
    varies = repeated.groupby(key).nunique() > 1
    if named := [c for c in varies if CODER.fullmatch(c) and varies[c].mean() >= 0.5]:
        return table.assign(coder=table[named[0]])
    likely = [
        column
        for column in varies.columns.difference([*NEVER_A_CODER, *frames])
        if not repeated.duplicated([key, column]).any()
        and 0 < 2 * repeated[column].nunique() <= len(varies)
    ]
    if not likely:
        return table
    column, disagree = min(likely, key=lambda c: repeated[c].nunique()), varies[frames[0]].any()
    if disagree and key == "id":
        return table.assign(coder=table[column])
    doubt = (
        f'{name} has {len(varies):,} texts in several rows, each with another "{column}". If that '
        f"names coders, add `columns: {{coder: {column}}}`."
    )
    if disagree and 2 * len(varies) > coded[key].nunique():
        raise InputError(f"{doubt} If the rows are copies, give each an id of its own.")
    remarks.append(doubt)
    return table


def text_numbers(table: pd.DataFrame) -> np.ndarray:
    """Without ids, which text each row is of. Coders share one; each copy is one of its own."""
    if "coder" not in table:
        return np.arange(len(table))
    rows = table.filter(OF_THE_TEXT).reset_index(drop=True)
    coder = table.coder.str.strip().to_numpy()
    # A coder's second row for the same words is of a second copy, and so is a row without a coder.
    turn = rows.groupby([*rows, coder]).cumcount()
    return (
        rows.groupby([*rows, turn.mask(coder == "", -1 - rows.index)], sort=False)
        .ngroup()
        .to_numpy()
    )
