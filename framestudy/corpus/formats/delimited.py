"""CSV and TSV files, as spreadsheets, R and scripts write them."""

import csv
import re
from collections.abc import Collection, Iterable, Iterator
from itertools import islice
from pathlib import Path

from framestudy.corpus.formats.cells import HEADER_WITHIN, MOST_CHARACTERS, Rows, find_header
from framestudy.corpus.formats.textfiles import open_text
from framestudy.errors import InputError

QUOTED = re.compile(r'"(?:[^"]++|"")*+"')


def read_delimited(path: Path, wanted: Collection[str]) -> tuple[list[str], Rows]:
    csv.field_size_limit(MOST_CHARACTERS + 1)
    # Line ends inside a cell stay as they are, since offsets count them.
    file = open_text(path, newline="")
    lines = [file.readline(100_000) for _ in range(HEADER_WITHIN)]
    tops = {separator: list(csv.reader(lines, delimiter=separator)) for separator in ",;\t|"}
    found = {separator: find_header(top, wanted) for separator, top in tops.items()}
    # Without a wanted name, the first line is the best witness of the separator.
    separator = max(
        tops, key=lambda s: (found[s][0], found[s][1] if found[s][0] else len(tops[s][0]))
    )
    above = found[separator][2] if found[separator][0] else 0
    file.seek(0)
    by_line = separator == "\t" and _is_row_a_line(islice(file, above, None))
    file.seek(0)

    def records() -> Iterator[tuple[int, list[str], str]]:
        with file:
            yield from _lines(file) if by_line else _records(file, separator, path.name)

    body = records()
    _, header, written = next(islice(body, above, None), (0, [], ""))
    if not header or set(QUOTED.sub("", written).strip()) - {separator}:
        return header, ((number, row) for number, row, _ in body)
    # R quotes every name and string. Its write.table has no name for the row names.
    first_rows = [row for row in tops[separator][above + 1 :] if row]
    if {len(row) for row in first_rows[:3]} == {len(header) + 1} and any(
        row[-1] for row in first_rows
    ):
        header = ["", *header]
    return header, ((number, _without_na(row, raw, separator)) for number, row, raw in body)


def _is_row_a_line(lines: Iterator[str]) -> bool:
    """Where all lines have the header's tabs and open alike, a quote mark joins none."""
    tabs = next(lines, "").count("\t")
    shapes = {(line.count("\t"), bool(re.match(r"\d+\t", line))) for line in lines if line.strip()}
    return tabs > 0 and len(shapes) == 1 and shapes.pop()[0] == tabs


def _lines(lines: Iterable[str]) -> Iterator[tuple[int, list[str], str]]:
    for number, line in enumerate(lines, 1):
        cells = line.rstrip("\r\n").split("\t")
        row = [c[1:-1].replace('""', '"') if QUOTED.fullmatch(c) else c for c in cells]
        yield number, row, line


def _records(
    lines: Iterable[str], separator: str, name: str
) -> Iterator[tuple[int, list[str], str]]:
    """Each row's number, its cells, and how it was written."""
    written: list[str] = []

    def noted() -> Iterator[str]:
        for line in lines:
            written.append(line)
            yield line

    number = 0
    try:
        for number, row in enumerate(csv.reader(noted(), delimiter=separator, strict=True), 1):
            if len(written) > 1 and _swallows_rows(written, row, separator):
                raise InputError(
                    f"{name}, row {number}: a quote mark joins {len(written)} lines that look like "
                    "rows into one cell. Delete it, or put the text in quotes and double its own."
                )
            yield number, row, "".join(written)
            written.clear()
    except csv.Error as error:
        raise InputError(
            f"{name}, row {number + 1}: {error}. Look for a quote mark that is not "
            f"closed or not doubled. A text may have {MOST_CHARACTERS:,} characters."
        ) from error


def _swallows_rows(lines: list[str], row: list[str], separator: str) -> bool:
    """Whether its first and last lines each have a whole row's tabs, or each line the next id."""
    if separator == "\t":
        return min(lines[0].count("\t"), lines[-1].count("\t")) >= max(len(row) - 1, 1)
    if not row[0].isdecimal() or len(row[0]) > 30:
        return False
    after_id = re.escape(separator) + r"(?! |\d{3}\b)"  # not "2, or" nor "2,000"
    return all(re.match(f"{int(row[0]) + i}{after_id}", line) for i, line in enumerate(lines))


def _without_na(row: list[str], written: str, separator: str) -> list[str]:
    """In a file that quotes its strings, a bare NA is an empty cell."""
    bare = QUOTED.sub("", written).rstrip("\r\n").split(separator) if "NA" in row else []
    if len(bare) != len(row):
        return row
    return ["" if unquoted == "NA" else value for value, unquoted in zip(row, bare, strict=True)]
