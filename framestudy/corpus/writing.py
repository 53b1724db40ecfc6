"""Tables on their way out: safe in a spreadsheet, and with no column of the user's lost."""

import re
from collections.abc import Iterable

import pandas as pd

from framestudy.spelling import caseless, cell

FORMULA = re.compile(r"\s*[=+\-@]")
NUMBER = re.compile(r"[+-]?[\d.,]+(e[+-]?\d+)?")


def with_columns(table: pd.DataFrame, added: pd.DataFrame) -> pd.DataFrame:
    """A column of the user's that has one of our names is kept, as input_NAME."""
    ours, renamed = set(map(caseless, added.columns)), {}
    for column in table.columns:
        if caseless(column) in ours:
            renamed[column] = f"input_{column}"
            while renamed[column] in table:
                renamed[column] = f"input_{renamed[column]}"
    return pd.concat([table.rename(columns=renamed), added.set_axis(table.index)], axis=1)


def to_csv(table: pd.DataFrame, header: bool = True, plain: bool = True) -> bytes:
    """CSV for a spreadsheet. An apostrophe keeps a text from being run as a formula.

    Excel needs a byte-order mark unless all is ASCII. `plain` says whether lines to follow are.
    """

    def inert(value: object) -> str:
        text = cell(value)
        return "'" + text if FORMULA.match(text) and not NUMBER.fullmatch(text) else text

    words: Iterable = table.select_dtypes(exclude=["number", "bool"]).columns
    table = table.copy()
    for column in words:
        table[column] = table[column].astype(object).map(inert)
    text = table.rename(columns=inert).to_csv(index=False, header=header, lineterminator="\r\n")
    return text.encode(
        "utf-8-sig" if header and not (plain and text.isascii()) else "utf-8", "replace"
    )
