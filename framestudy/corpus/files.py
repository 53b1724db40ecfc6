"""From a file, folder, glob or DataFrame to chunks of strings that have a text column."""

import glob
import re
import sys
from collections.abc import Callable, Collection, Iterable, Iterator
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from framestudy import outputs, tables
from framestudy.cells import MOST_CHARACTERS, SPREADSHEET_ERRORS, UNNAMED, cell
from framestudy.corpus.demo import read_demo
from framestudy.corpus.hansard import read_hansard
from framestudy.corpus.mfc import read_json
from framestudy.errors import InputError, fold, refuse, suggest
from framestudy.spreadsheets import WORKBOOKS, read_sheets
from framestudy.textfiles import not_utf8, open_text

Source: TypeAlias = Path | pd.DataFrame
TEXT_NAMES = {"text", "body", "content", "article", "speech", "tweet", "full_text", "message"}
LEFT_OUT = "left out"
MORE_TEXT = "text, part "  # a coding sheet spreads a long text over such columns
# What Qualtrics and SurveyMonkey put in further rows of their header.
SURVEY_HEADER = re.compile(r'\{"ImportId":.*|Response ?ID|Open-Ended Response')
SHEET_MARK = "framestudy sample"  # opens the `design` of a coding sheet
# Files that may well hold texts, and so are refused rather than passed over.
UNREADABLE = {".pdf", ".doc", ".rtf", ".odt", ".md", ".html", ".htm", ".zip", ".gz"}
# Word also keeps what was deleted or moved away, prompts to type, and each text box a second time.
SHOWN = (
    "not(ancestor::w:del or ancestor::w:moveFrom or ancestor::w:sdt[w:sdtPr/w:showingPlcHdr] "
    "or ancestor::*[local-name()='Fallback'])"
)


def _plain_text(path: Path) -> Iterator[dict[str, str]]:
    with open_text(path) as file:
        yield {"file": path.name, "text": file.read(MOST_CHARACTERS + 1)}


def _word_document(path: Path) -> Iterator[dict[str, str]]:
    import docx
    from docx.oxml.ns import qn

    try:
        body = docx.Document(str(path)).element.body
    except (
        Exception
    ) as error:  # a damaged zip, a missing part and bad XML each have their own class
        raise InputError(f"{path.name} is not a whole Word document. Save it again.") from error
    # Runs stand at any depth: in links, tracked insertions, smart tags, fields, content controls.
    paragraphs: dict[Any, list[str]] = {p: [] for p in body.xpath(f".//w:p[{SHOWN}]")}
    for run in body.xpath(f".//w:p//w:r[{SHOWN}]"):
        paragraphs[next(run.iterancestors(qn("w:p")))].append(run.text)
    yield {"file": path.name, "text": "\n".join(map("".join, paragraphs.values()))}


READERS: dict[str, Callable[[Path], Iterable[dict[str, Any]]]] = {
    ".json": read_json,
    ".xml": read_hansard,
    ".txt": _plain_text,
    ".docx": _word_document,
}


def expand(path: Any, base: Path, besides: Collection[Path] = ()) -> dict[str, Source]:
    """The sources that a path stands for, by their names below it."""
    if isinstance(path, pd.DataFrame):
        return {"table": path}
    if isinstance(path, list | tuple):
        found = [item for part in path for item in expand(part, base, besides).items()]
        unique = len(dict(found)) == len(found)
        return {name if unique else f"{i}/{name}": s for i, (name, s) in enumerate(found, 1)}
    if str(path).startswith("demo:"):
        return {str(path): read_demo(str(path))}
    given = Path(str(path)).expanduser()
    root = base / given
    if root.is_file():
        return {root.name: root}
    if root.is_dir():
        # The MFC's folders also hold its code list, and each article again without labels.
        files = list(root.rglob("*_labeled.json")) or list(root.rglob("*"))
    else:
        fixed = next((part for part in given.parents if not glob.has_magic(str(part))), given)
        root = base / fixed
        files = list(root.glob(str(given.relative_to(fixed)))) if given != fixed else []
    ours = outputs.of_reports_and_models(files, root)
    skipped = {other.resolve() for other in [*besides, *ours]}
    named = {
        name: file
        for file in sorted(files)
        if file.is_file()
        and file.suffix.lower() in {*READERS, *tables.SUFFIXES, *UNREADABLE}
        and not re.search(
            r"(?i)(^|/)(\.|~\$|codes\.json$|readme\.)", name := file.relative_to(root).as_posix()
        )
        and file.resolve() not in skipped
    }
    if not named:
        beside = [file.name for file in (base / given).parent.glob("*")]
        near = suggest(given.name, beside) if beside else "Check the folder's name."
        raise InputError(f"{path}: there is no such file, or none that can be read. {near}")
    return without_earlier_output(dict(named))


def without_earlier_output(sources: dict[str, Source]) -> dict[str, Source]:
    """Labels and coding sheets repeat the texts of files beside them. Alone, they are read."""
    paths = {name: path for name, path in sources.items() if isinstance(path, Path)}
    labels = [name for name, path in paths.items() if outputs.looks_like_labels(path)]
    ours = [*labels, *(name for name, path in paths.items() if design_rows(path))]
    if len(ours) == len(sources):
        return sources
    refuse(
        [
            f"{name} looks like labels that framestudy wrote, and would repeat other files' texts. "
            "Move it away, or read it on its own."
            for name in labels
            if not outputs.is_unchanged_labels(paths[name])
        ]
    )
    for name in ours:
        print(f"{name} is framestudy's own output, and is not read as texts.", file=sys.stderr)
    return {name: source for name, source in sources.items() if name not in ours}


def design_rows(path: Path) -> list[list[str]]:
    """The rows of a coding sheet's design; none for any other file."""
    if path.suffix.lower() not in WORKBOOKS or not path.is_file():
        return []
    rows = read_sheets(path, "design").get("design", [])
    return rows if rows and rows[0][0] == SHEET_MARK else []


def read_chunks(
    name: str, source: Source, text: Collection[str] = (), sheet: str | None = None
) -> Iterator[pd.DataFrame]:
    """The source's rows, with its own headers. `text` names the text's columns, if unusual."""
    if isinstance(source, Path) and (reader := READERS.get(source.suffix.lower())):
        try:
            records = list(reader(source))
        except UnicodeError as error:
            raise not_utf8(source) from error
        if reader in (_plain_text, _word_document):
            records = [{"id": name.removesuffix(source.suffix), **records[0]}]
        table = pd.DataFrame(records or {"text": []}, dtype=object).map(cell).astype(str)
        table.index = pd.Index([f"{name}, {r.get('id', i)}" for i, r in enumerate(records, 1)])
        for where, words in table.get("text", pd.Series()).items():
            tables.check_length(words, str(where))
        yield table
    elif isinstance(source, Path) and source.suffix.lower() in UNREADABLE:
        known = ", ".join(sorted({*READERS, *tables.SUFFIXES}))
        raise InputError(
            f"{name}: this kind of file cannot be read. Save it as one of {known}, or "
            "leave it out with a pattern such as *.txt."
        )
    else:
        for number, table in enumerate(tables.read_table(source, text or TEXT_NAMES, sheet)):
            headers = further_headers(table, first=number == 0)
            if headers.any():
                table[LEFT_OUT] = np.where(headers, "further rows of the header", "")
            yield in_one_piece(table)


def further_headers(table: pd.DataFrame, first: bool = True) -> np.ndarray:
    """Marks a survey's further header rows, and the header again where files were run together."""
    marks = np.full(len(table), table.shape[1] > 1)
    for column in table:
        if marks.any() and not UNNAMED.fullmatch(column):
            marks[marks] = [
                fold(v[:200].lstrip("\ufeff")) == fold(column) for v in table[column][marks]
            ]
    for place, row in enumerate(table[:2].to_numpy() if first else [], 1):
        if any(map(SURVEY_HEADER.fullmatch, row)):
            marks[:place] = True
    return marks


def in_one_piece(table: pd.DataFrame) -> pd.DataFrame:
    """A coding sheet's text, from the columns that it is spread over."""
    for column in [c for c in table if c.startswith(MORE_TEXT) and "text" in table]:
        table["text"] += table.pop(column)
    return table


def without_errors(texts: pd.Series) -> pd.Series:
    """A spreadsheet takes "=yes" or "-no" for a formula. The error left in its place is no text."""
    return texts.mask(texts.isin(SPREADSHEET_ERRORS), "")


def row_ids(name: str, rows: Iterable[int], several: bool) -> list[str]:
    """Ids for a source that has none: from 1, after the file's name where there are several."""
    prefix = f"{Path(name).with_suffix('').as_posix()}-" if several else ""
    return [f"{prefix}{row + 1}" for row in rows]


def text_column(name: str, columns: Iterable[str], text: str | None = None) -> str:
    """Which of a source's columns holds the text."""
    known = {fold(column): column for column in columns}
    if (text or "text") in known:
        return known[text or "text"]
    candidates = [known[column] for column in known if column in TEXT_NAMES and not text]
    if len(candidates) == 1:
        return candidates[0]
    mend = 'Call it "text", or name it in the study with `columns: {text: NAME}`.'
    if candidates:
        raise InputError(f"{name}: the text could be in {' or '.join(candidates)}. {mend}")
    has = ", ".join(column[:30] for column in known.values()) or "nothing"
    raise InputError(f'{name} has no column "{text or "text"}"; it has {has}. {mend}')
