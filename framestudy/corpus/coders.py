"""Tables with a row for each coder, whatever the column that names them is called."""

import re

import pandas as pd

from framestudy.settings import Entry

CODER = re.compile(r"(coder|annotator|rater|labell?er)([ _]?(id|name))?")
NEVER_A_CODER = {"id", "text", "final", "spans", "date", "issue", "context", "party", "passage"}


def name_coders(table: pd.DataFrame, entry: Entry) -> pd.DataFrame:
    """The table with a column `coder`, if one of its columns tells the rows of a text apart."""
    frames = [column for column in entry.columns.get("frame", ["frame"]) if column in table]
    if "coder" in table or len(frames) != 1:
        return table
    key = "id" if "id" in table else "text"
    coded = table[table[frames[0]].str.strip().ne("") & table[key].str.strip().ne("")]
    repeated = coded[coded.duplicated(key, keep=False)]
    varies = repeated.groupby(key).nunique() > 1
    if varies.empty:
        return table
    named = [c for c in varies if CODER.fullmatch(c) and varies[c].mean() >= 0.5]
    # Under any other heading it must look the part: a few values, over most of the texts. Without
    # ids, rows that never disagree may as well be copies.
    usual = 2 * len(varies) > coded[key].nunique() and (key == "id" or varies[frames[0]].any())
    likely = [
        column
        for column in varies.columns.difference([*NEVER_A_CODER, "start", "end", *frames])
        if not repeated.duplicated([key, column]).any()
        and 2 * repeated[column].nunique() <= len(varies)
    ]
    if found := named or (sorted(likely, key=lambda c: repeated[c].nunique()) if usual else []):
        return table.assign(coder=table[found[0]])
    return table
