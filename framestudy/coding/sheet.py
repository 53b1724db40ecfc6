"""Coding sheets: a random sample as a workbook, with the design that it was drawn by."""

import io
import json
import re
import unicodedata
from dataclasses import asdict
from pathlib import Path

import pandas as pd

from framestudy import disk
from framestudy.codebook import Codebook
from framestudy.coding.design import LISTED, Design, listing
from framestudy.corpus.joins import NUMBERED, TICKET, Matcher
from framestudy.corpus.sheets import (
    MORE_TEXT,
    SHEET_FORMAT,
    SHEET_MARK,
    design_record,
    in_one_piece,
)
from framestudy.corpus.tables import whole_table
from framestudy.errors import InputError, refuse
from framestudy.frames import IRRELEVANT

CELL = 16_000  # Excel's cells hold 32,767 UTF-16 units, and a character may take two
# Excel's tallest row shows 27 lines. A column is wider than a line, to allow for wide letters.
LINES, LINE, COLUMN_WIDTH, MOST_COLUMNS = 25, 90, 100, 16_000
LINE_HEIGHT = 15  # in points
PIECE = re.compile(rf"\n|\S{{1,{LINE // 2}}}[^\S\n]?|[^\S\n]")


def read_design(path: Path) -> Design | None:
    record = design_record(path)
    return Design(**record) if record else None


def write_sample(
    population: pd.DataFrame,
    codebook: Codebook,
    n: int,
    out: Path,
    seed: int = 0,
    strata: list[str] | None = None,
    earlier: Path | None = None,
    keep: dict | None = None,
) -> int:
    """Write a sample of n texts, which holds the earlier workbook's rows. Returns its size."""
    if out.suffix.lower() != ".xlsx":
        raise InputError(f"{out.name}: a coding sheet is a workbook. End its name in .xlsx.")
    if out.exists():
        raise InputError(
            f"{out} exists and may hold someone's coding. Choose another name; to carry its rows "
            f"over into a larger sample, add --top-up {out}."
        )
    if not 0 < n <= len(population):
        raise InputError(f"--n is {n}. Choose from 1 to {len(population)}, the number of texts.")
    design = Design(
        seed, strata or [], {}, {}, lottery="text" if population[NUMBERED].any() else "id"
    )
    coded = pd.DataFrame({"id": [], "frame": [], "text": []}, dtype=str)
    population = listing(population, [], [])
    if earlier:
        design, coded, population = _earlier(earlier, population, strata)
    design.keep, design.format = keep or {}, SHEET_FORMAT
    drawn = design.enlarge(population, n)
    new = drawn[drawn[LISTED].isna()]
    ids = _unused(new["id"].tolist(), set(coded["id"]))
    design.texts |= dict(zip(ids, new[TICKET], strict=True))
    sheet = pd.concat([coded, pd.DataFrame({"id": ids, "text": new.text.tolist()})]).fillna("")
    with disk.replacing(out) as draft:
        draft.write_bytes(_workbook(_spread(sheet.reset_index(drop=True)), codebook, design))
    return len(sheet)


def _earlier(
    path: Path, population: pd.DataFrame, strata: list[str] | None
) -> tuple[Design, pd.DataFrame, pd.DataFrame]:
    """An earlier sheet's design and rows, and the population with the texts that it lists."""
    coded = in_one_piece(whole_table(path, {"id"}, "coding"))
    if not (design := read_design(path)) or (strata and strata != design.strata):
        raise InputError(f"{path.name} was not drawn by `framestudy sample` with these strata.")
    typed = coded["id"].str.strip()
    coded["text"] = coded.get("text", "")
    # Rows whose texts `keep` now leaves out are carried over all the same.
    found, faults = Matcher(population, design.texts).match(typed, coded.text)
    population = listing(population, typed, found)
    design = design.following(population, set(typed), path.name)
    if design.lottery == "id" and typed[found.isna()].isin(population["id"]).any():
        refuse(faults)
    listed = population[population[LISTED].notna()]
    tickets = dict(zip(listed[LISTED], listed[TICKET], strict=True)) | design.texts
    # A row that was deleted is either drawn again, or has gone with its text.
    design.texts = {name: tickets[name] for name in typed if name in tickets}
    design.carried = [name for name in design.carried if name in design.texts]
    # A row that is found is written with its whole text, even if that cell was emptied.
    coded["text"] = found.map(listed.set_index("id").text).fillna(coded.text).to_numpy()
    return design, coded, population


def _unused(ids: list[str], used: set[str]) -> list[str]:
    """Once a corpus is sorted, a row's number may be one that an earlier row of the sheet had."""
    unused = []
    for name in ids:
        while name in used:
            name += "b"
        used.add(name)
        unused.append(name)
    return unused


def _spread(sheet: pd.DataFrame) -> pd.DataFrame:
    """With each text over as many columns as it takes to show all of it."""
    parts = pd.DataFrame([dict(enumerate(_screens(text))) for text in sheet.text]).fillna("")
    if parts.shape[1] > MOST_COLUMNS:
        raise InputError("A text that was drawn has more lines than a workbook can show. Split it.")
    parts.columns = ["text", *(f"{MORE_TEXT}{number + 1}" for number in parts.columns[1:])]
    place = sheet.columns.get_loc("text")
    return pd.concat([sheet.iloc[:, :place], parts, sheet.iloc[:, place + 1 :]], axis=1)


def _screens(text: str) -> list[str]:
    """The text in parts that each fit the height of a row."""
    lines = _lines(text)
    return ["".join(lines[top : top + LINES]) for top in range(0, len(lines), LINES)]


def _lines(text: str) -> list[str]:
    """The lines that a wide cell would show, cut between words. Nothing is left out."""
    lines, used = [""], 0.0
    for piece in PIECE.findall(re.sub(r"\r\n?", "\n", text)):
        width = sum(map(_width, piece))
        if lines[-1].endswith("\n") or (used + width > LINE and piece != "\n"):
            lines.append("")
            used = 0
        lines[-1] += piece
        used += width
    return lines


def _width(character: str) -> float:
    if unicodedata.east_asian_width(character) in "WF":
        return 2
    return 1.3 if character.isupper() else 1


def _workbook(sheet: pd.DataFrame, codebook: Codebook, design: Design) -> bytes:
    from xlsxwriter import Workbook

    frames = [[row.name, row.code, row.description] for row in codebook.rows]
    frames.append([IRRELEVANT, "", "The text is not about the issue."])
    record = json.dumps(asdict(design), default=str)
    contents = {
        "coding": [list(sheet.columns), *sheet.to_numpy().tolist()],
        "codebook": [["name", "code", "description"], *frames],
        "design": [
            [SHEET_MARK],
            ["How this sample was drawn. Shares are corrected from it, so leave it as it is."],
            *([record[start : start + CELL]] for start in range(0, len(record), CELL)),
        ],
    }
    written = io.BytesIO()
    with Workbook(written, {"in_memory": True}) as book:
        plain = book.add_format({"text_wrap": True, "valign": "top", "num_format": "@"})
        bold = book.add_format({"bold": True})
        for name, rows in contents.items():
            page = book.add_worksheet(name)
            page.freeze_panes(1, 2 if name == "coding" else 0)
            for c, heading in enumerate(rows[0]):
                wide = heading.startswith(("text", "description", SHEET_MARK))
                # In a cell that is formatted as text, a typed 1.10 stays 1.10.
                page.set_column(c, c, COLUMN_WIDTH if wide else 18, plain)
            for r, row in enumerate(rows):
                # Not every spreadsheet fits a row to its text by itself.
                lines = max(len(_lines(value)) for value in row) if r else 0
                page.set_row(r, LINE_HEIGHT * (min(lines, LINES) + 1))
                for c, value in enumerate(row):
                    if value:  # written as a string, a text is never taken for a formula or a link
                        page.write_string(r, c, value, plain if r else bold)
        # The list only offers the names. A code or another spelling is as good, so none is refused.
        choices: dict = {"validate": "list", "source": f"=codebook!$A$2:$A${len(frames) + 1}"}
        choices |= {"show_error": False}
        if f"{MORE_TEXT}2" in sheet:
            choices |= {"input_message": "A long text goes on in the columns to the right."}
        for c, heading in enumerate(sheet.columns):
            if heading in ("frame", "final") or (c and sheet[heading].isin(codebook.merged).any()):
                book.worksheets()[0].data_validation(1, c, len(sheet), c, choices)
    return written.getvalue()
