"""A table as rows of strings, and where its header stands among them."""

import datetime
import json
import re
from collections.abc import Collection, Iterator, Sequence
from typing import Any

import pandas as pd

from framestudy.errors import fold

Rows = Iterator[tuple[int, list[str]]]

MOST_CHARACTERS = 10_000_000
HEADER_WITHIN = 30
SPREADSHEET_ERRORS = ["#N/A", "#NAME?", "#REF!", "#VALUE!", "#DIV/0!", "#NUM!", "#NULL!"]
UNNAMED = re.compile(r"column \d+")  # what a column without a heading is called
SURROGATE = re.compile("[\ud800-\udfff]")


def cell(value: Any) -> str:
    """A value of any type as the string that a CSV file would hold."""
    if isinstance(value, str):
        # Half of an emoji, where a text was cut by its length in UTF-16, cannot be stored.
        return value if value.isascii() else SURROGATE.sub("\ufffd", value)
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, list | tuple | dict):
        return cell(json.dumps(value, ensure_ascii=False, default=cell)) if value else ""
    if pd.isna(value):
        return ""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, datetime.date):
        return value.isoformat().removesuffix("T00:00:00")
    return str(value)


def find_header(top: Sequence[list[str]], wanted: Collection[str]) -> tuple[bool, int, int]:
    """Whether a wanted name was found, the header's width, and how many rows stand above it."""
    widths = [sum(bool(value.strip()) for value in row) for row in top] or [0]
    for above, row in enumerate(top):
        # What stands above a header is a title: narrower than it, or a label with its value.
        # Names such as "speech" are also values, so with them only a narrower row is a title.
        names = {fold(value[:200]) for value in row} & set(wanted)
        sure = len(wanted) == 1 or names & {"text", "id"}
        if names and all(width < max(widths[above], 3 if sure else 0) for width in widths[:above]):
            return True, widths[above], above
    return False, max(widths), widths.index(max(widths))
