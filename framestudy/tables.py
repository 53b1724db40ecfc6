"""Tables on disk: any format in, as chunks of strings, and CSV out.

A chunk's index says where each row stands, such as "speeches.xlsx, row 14", for messages.
"""

import csv
import datetime
import json
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any

import pandas as pd

from framestudy.errors import InputError, fold, refuse, suggest

Rows = Iterator[tuple[int, list[str]]]

MOST_CHARACTERS = 10_000_000
CHUNK_ROWS, CHUNK_CHARACTERS = 1000, 4_000_000
HEADER_WITHIN = 30
FORMULA = re.compile(r"\s*[=+\-@]")
NUMBER = re.compile(r"[+-]?[\d.,]+(e[+-]?\d+)?")


def open_text(path: Path) -> IO[str]:
    import chardet

    with path.open("rb") as file:
        # Plain ASCII says nothing about an encoding, and may go on for gigabytes.
        opening = file.read(4096) + file.readline()
        sample = opening + b"".join(islice((line for line in file if not line.isascii()), 1000))
    found = chardet.detect(
        sample,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        max_bytes=len(sample) + 1,
        prefer_superset=True,
    )
    return path.open(encoding=found["encoding"] or "utf-8")


def cell(value: Any) -> str:
    """A value of any type as the string that a CSV file would hold."""
    if isinstance(value, str):
        return value
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, list | tuple | dict):
        return json.dumps(value, ensure_ascii=False, default=cell) if value else ""
    if pd.isna(value):
        return ""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, datetime.date):
        return value.isoformat().removesuffix("T00:00:00")
    return str(value)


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
            header, rows = _workbook(source, wanted, sheet)
        elif source.suffix.lower() in RECORDS:
            header, rows = RECORDS[source.suffix.lower()](source)
        else:
            header, rows = _delimited(source, wanted)
        yield from _chunks(source.name, header, rows)
    except UnicodeError as error:
        raise InputError(f"{source.name} is not readable text. Save it as UTF-8.") from error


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


def _header(top: Sequence[list[str]], wanted: Collection[str]) -> tuple[bool, int, int]:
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


def _delimited(path: Path, wanted: Collection[str]) -> tuple[list[str], Rows]:
    csv.field_size_limit(MOST_CHARACTERS + 1)

    def rows(file: IO[str], separator: str) -> Rows:
        number = 0
        with file:
            try:
                for number, row in enumerate(csv.reader(file, delimiter=separator, strict=True), 1):
                    yield number, row
            except csv.Error as error:
                raise InputError(
                    f"{path.name}, row {number + 1}: {error}. Look for a quote mark that is not "
                    f"closed or not doubled. A text may have {MOST_CHARACTERS:,} characters."
                ) from error

    file = open_text(path)
    lines = [file.readline(100_000) for _ in range(HEADER_WITHIN)]
    file.seek(0)
    tops = {separator: list(csv.reader(lines, delimiter=separator)) for separator in ",;\t|"}
    found = {separator: _header(top, wanted) for separator, top in tops.items()}
    # Without a wanted name, the first line is the best witness of the separator.
    separator = max(
        tops, key=lambda s: (found[s][0], found[s][1] if found[s][0] else len(tops[s][0]))
    )
    body = rows(file, separator)
    _, header = next(islice(body, found[separator][2] if found[separator][0] else 0, None), (0, []))
    return header, body


def _workbook(path: Path, wanted: Collection[str], sheet: str | None) -> tuple[list[str], Rows]:
    sheets = read_sheets(path)
    if sheet is None:
        fitting = [n for n, rows in sheets.items() if _header(rows[:HEADER_WITHIN], wanted)[0]]
        if len(fitting) > 1:
            raise InputError(
                f"{path.name} has a table on several sheets ({', '.join(fitting)}). "
                "Name one with `sheet:`, or save it on its own."
            )
        sheet = [*fitting, *sheets][0]
    if sheet not in sheets:
        raise InputError(f'{path.name} has no sheet "{sheet}". {suggest(sheet, sheets)}')
    rows = sheets[sheet] or [[]]
    above = _header(rows[:HEADER_WITHIN], wanted)[2]
    return rows[above], enumerate(rows[above + 1 :], above + 2)


def read_sheets(path: Path) -> dict[str, list[list[str]]]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with CalamineWorkbook.from_path(path) as book:
            sheets = {
                name: book.get_sheet_by_name(name, load_merged_cells=False).to_python(
                    skip_empty_area=False
                )
                for name in book.sheet_names
            }
    except CalamineError as error:
        raise InputError(
            f"{path.name} is not a whole workbook ({error}). Save it again."
        ) from error
    return {name: [[cell(v) for v in row] for row in rows] for name, rows in sheets.items()}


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
    return header, ((n, [cell(record.get(key)) for key in header]) for n, record in records())


def _parquet(path: Path) -> tuple[list[str], Rows]:
    from pyarrow import ArrowException, parquet

    try:
        file = parquet.ParquetFile(path, buffer_size=1 << 20, pre_buffer=False)
    except ArrowException as error:
        raise InputError(f"{path.name} is not a whole Parquet file. Was it cut off?") from error
    header = [name for name in file.schema_arrow.names if not name.startswith("__index_level")]
    records = chain.from_iterable(b.to_pylist() for b in file.iter_batches(CHUNK_ROWS))
    return header, enumerate(([cell(record[key]) for key in header] for record in records), 1)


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


WORKBOOKS = {".xlsx", ".xlsm", ".xls", ".ods"}
RECORDS = {".jsonl": _json_lines, ".ndjson": _json_lines, ".parquet": _parquet}
SUFFIXES = {".csv", ".tsv", *WORKBOOKS, *RECORDS}
