"""Tables on disk: any format in, as chunks of strings, and CSV out.

A chunk's index says where each row stands, such as "speeches.xlsx, row 14", for messages.
"""

import json
import re
from collections.abc import Collection, Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any

import pandas as pd

from framestudy.cells import MOST_CHARACTERS, Rows, cell
from framestudy.delimited import read_delimited
from framestudy.errors import InputError, fold, refuse, suggest
from framestudy.spreadsheets import WORKBOOKS, read_workbook, typed_values
from framestudy.textfiles import not_utf8, open_text

CHUNK_ROWS, CHUNK_CHARACTERS = 1000, 4_000_000
FORMULA = re.compile(r"\s*[=+\-@]")
NUMBER = re.compile(r"[+-]?[\d.,]+(e[+-]?\d+)?")


def read_table(
    source: Path | pd.DataFrame, wanted: Collection[str], sheet: str | None = None
) -> Iterator[pd.DataFrame]:
    """The table whose header holds one of the `wanted` names, in chunks."""
    if isinstance(source, pd.DataFrame):
        values = ([cell(value) for value in row] for row in source.itertuples(index=False))
        yield from _chunks("the DataFrame", [cell(c) for c in source], enumerate(values, 1))
        return
    if not source.is_file():
        near = [path.name for path in source.parent.glob("*")]
        raise InputError(f"{source}: there is no such file. {suggest(source.name, near)}")
    try:
        if source.suffix.lower() in WORKBOOKS:
            header, rows = read_workbook(source, wanted, sheet)
        elif source.suffix.lower() in RECORDS:
            header, rows = RECORDS[source.suffix.lower()](source)
        else:
            header, rows = read_delimited(source, wanted)
        yield from _chunks(source.name, header, rows)
    except UnicodeError as error:
        raise not_utf8(source) from error


def whole_table(
    source: Path | pd.DataFrame, wanted: Collection[str], sheet: str | None = None
) -> pd.DataFrame:
    """All chunks together, with column names in lower case."""
    return pd.concat(read_table(source, wanted, sheet)).rename(columns=fold)


def _chunks(name: str, header: list[str], rows: Rows) -> Iterator[pd.DataFrame]:
    header = [column if column.strip() else f"column {i}" for i, column in enumerate(header, 1)]
    folded, width = [fold(column) for column in header], len(header)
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


def parse_json(text: str, where: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{where} is not whole JSON ({error}). Was it cut off?") from error


def _json_lines(path: Path) -> tuple[list[str], Rows]:
    def records() -> Iterator[tuple[int, dict]]:
        with open_text(path) as file:
            for number, line in enumerate(file, 1):
                record = parse_json(line, f"{path.name}, row {number}") if line.strip() else {}
                if not isinstance(record, dict):
                    raise InputError(
                        f'{path.name}, row {number}: write {{"text": ...}} on each line.'
                    )
                yield number, record

    header = list(dict.fromkeys(chain.from_iterable(record for _, record in records())))
    return list(map(cell, header)), (
        (n, [cell(record.get(key)) for key in header]) for n, record in records()
    )


def _parquet(path: Path) -> tuple[list[str], Rows]:
    from pyarrow import ArrowException, parquet

    try:
        file = parquet.ParquetFile(path, buffer_size=1 << 20, pre_buffer=False)
    except ArrowException as error:
        raise InputError(f"{path.name} is not a whole Parquet file. Was it cut off?") from error
    header = [name for name in file.schema_arrow.names if not name.startswith("__index_level")]
    records = chain.from_iterable(b.to_pylist() for b in file.iter_batches(CHUNK_ROWS))
    return header, enumerate(([cell(record[key]) for key in header] for record in records), 1)


def stored_decimals(source: Path | pd.DataFrame) -> set[str]:
    """The values that a table holds as numbers, and in which 1.10 has therefore become 1.1."""
    values: Iterable[Any] = []
    if isinstance(source, pd.DataFrame):
        values = source.to_numpy(object).ravel()
    elif source.suffix.lower() in WORKBOOKS:
        values = typed_values(source)
    elif source.suffix.lower() == ".parquet":
        values = pd.read_parquet(source).to_numpy(object).ravel()
    elif source.suffix.lower() in (".json", *RECORDS):
        with open_text(source) as file:
            values = map(float, re.findall(r'":[ \[]*(\d+\.\d+)', file.read()))
    return {cell(value) for value in values if isinstance(value, float)}


def with_columns(
    table: pd.DataFrame, added: pd.DataFrame, reserved: list[str] | None = None
) -> pd.DataFrame:
    """A column of the user's that has one of our names is kept, as input_NAME."""
    ours, renamed = {*added.columns, *(reserved or [])}, {}
    for column in table.columns:
        if column.strip().lower() in ours:
            renamed[column] = f"input_{column}"
            while renamed[column] in table:
                renamed[column] = f"input_{renamed[column]}"
    return pd.concat([table.rename(columns=renamed), added.set_axis(table.index)], axis=1)


def to_csv(table: pd.DataFrame, header: bool = True, plain: bool = True) -> bytes:
    """CSV for a spreadsheet. An apostrophe keeps a text from being run as a formula.

    Excel needs a byte-order mark unless all is ASCII. `plain` says whether lines to follow are.
    """

    def inert(value: Any) -> str:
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


RECORDS = {".jsonl": _json_lines, ".ndjson": _json_lines, ".parquet": _parquet}
SUFFIXES = {".csv", ".tsv", *WORKBOOKS, *RECORDS}
