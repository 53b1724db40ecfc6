"""A table in any format, as chunks of strings.

A chunk's index says where each row stands, such as "speeches.xlsx, row 14", for messages.
"""

import re
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

import pandas as pd

from framestudy.corpus.formats.cells import MOST_CHARACTERS, Rows
from framestudy.corpus.formats.delimited import read_delimited
from framestudy.corpus.formats.records import read_json_lines, read_parquet
from framestudy.corpus.formats.spreadsheets import WORKBOOKS, read_workbook, typed_values
from framestudy.corpus.formats.textfiles import not_utf8, open_text
from framestudy.errors import InputError, refuse
from framestudy.spelling import caseless, cell, suggest

CHUNK_ROWS, CHUNK_CHARACTERS = 1000, 4_000_000


def read_table(
    data: Path | pd.DataFrame, wanted: Collection[str], sheet: str | None = None
) -> Iterator[pd.DataFrame]:
    """The table whose header holds one of the `wanted` names, in chunks."""
    if isinstance(data, pd.DataFrame):
        values = ([cell(value) for value in row] for row in data.itertuples(index=False))
        yield from _chunks("the DataFrame", [cell(c) for c in data], enumerate(values, 1))
        return
    if not data.is_file():
        near = [path.name for path in data.parent.glob("*")]
        raise InputError(f"{data}: there is no such file. {suggest(data.name, near)}")
    try:
        if data.suffix.lower() in WORKBOOKS:
            header, rows = read_workbook(data, wanted, sheet)
        elif data.suffix.lower() in RECORDS:
            header, rows = RECORDS[data.suffix.lower()](data)
        else:
            header, rows = read_delimited(data, wanted)
        yield from _chunks(data.name, header, rows)
    except UnicodeError as error:
        raise not_utf8(data) from error


def whole_table(
    data: Path | pd.DataFrame, wanted: Collection[str], sheet: str | None = None
) -> pd.DataFrame:
    """All chunks together, with column names in lower case."""
    return pd.concat(read_table(data, wanted, sheet)).rename(columns=caseless)


def _chunks(name: str, header: list[str], rows: Rows) -> Iterator[pd.DataFrame]:
    header = [column if column.strip() else f"column {i}" for i, column in enumerate(header, 1)]
    folded, width = [caseless(column) for column in header], len(header)
    refuse(
        [f'{name} has two columns named "{c}". Rename one.' for c in folded if folded.count(c) > 1]
    )
    chunk: dict[str, list[str]] = {}
    size, faults = 0, []
    for number, row in rows:
        if not "".join(row).strip() and not len(row) == width == 1:
            continue
        if len(chunk) >= CHUNK_ROWS or size >= CHUNK_CHARACTERS:
            yield pd.DataFrame(list(chunk.values()), list(chunk), header, dtype=str)
            chunk, size = {}, 0
        where = f"{name}, row {number}"
        if "".join(row[width:]).strip():
            faults.append(
                f'{where}: "{"".join(row[width:])[:40]}" stands beyond the header\'s {width} '
                "columns. Put quotes round a text that holds the separator."
            )
        check_length(max(row, key=len), where)
        chunk[where] = row[:width] + [""] * (width - len(row))
        size += sum(map(len, row))
    refuse(faults)
    yield pd.DataFrame(list(chunk.values()), list(chunk), header, dtype=str)


def check_length(text: str, where: str) -> None:
    if len(text) > MOST_CHARACTERS:
        raise InputError(f"{where}: a text may have {MOST_CHARACTERS:,} characters. Split it.")


def stored_decimals(data: Path | pd.DataFrame) -> set[str]:
    """The values that a table holds as numbers, and in which 1.10 has therefore become 1.1."""
    values: Iterable[object] = []
    if isinstance(data, pd.DataFrame):
        values = data.to_numpy(object).ravel()
    elif data.suffix.lower() in WORKBOOKS:
        values = typed_values(data)
    elif data.suffix.lower() == ".parquet":
        values = pd.read_parquet(data).to_numpy(object).ravel()
    elif data.suffix.lower() in (".json", *RECORDS):
        with open_text(data) as file:
            values = map(float, re.findall(r'":[ \[]*(\d+\.\d+)', file.read()))
    return {cell(value) for value in values if isinstance(value, float)}


RECORDS = {".jsonl": read_json_lines, ".ndjson": read_json_lines, ".parquet": read_parquet}
SUFFIXES = {".csv", ".tsv", *WORKBOOKS, *RECORDS}
