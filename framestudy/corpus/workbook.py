"""Coding sheets: drawing a random sample into a workbook, and recognising it when it comes back.

A text's lottery number follows from the seed and its id. The sample is every text whose number
lies under its stratum's limit, so a top-up only raises the limits, and the sample stays random
when `keep` narrows the corpus.
"""

import hashlib
import io
import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd

from framestudy.cache import replacing
from framestudy.codebook import IRRELEVANT, Codebook
from framestudy.corpus.files import MORE_TEXT
from framestudy.corpus.values import kept, need_column, sameness
from framestudy.errors import InputError
from framestudy.spreadsheets import WORKBOOKS, read_sheets
from framestudy.tables import parse_json, whole_table

FORMAT = 1
MARK = "framestudy sample"
CELL = 16_000  # Excel's cells hold 32,767 UTF-16 units, and a character may take two
OUTSIDE = "texts outside the sample"


@dataclass
class Design:
    seed: int
    strata: list[str]
    limits: dict[str, float]
    population: dict[str, int]
    keep: dict = field(default_factory=dict)
    format: int = FORMAT

    def stratum(self, corpus: pd.DataFrame) -> pd.Series:
        columns = [need_column(corpus, c, "strata").map(sameness) for c in self.strata]
        names = [" / ".join(values) for values in zip(*columns, strict=True)]
        stratum = pd.Series(names or "all", corpus.index, dtype=str)
        return stratum.where(kept(corpus, self.keep), OUTSIDE)

    def lottery(self, corpus: pd.DataFrame) -> pd.Series:
        digests = (hashlib.sha256(f"{self.seed}:{name}".encode()).digest() for name in corpus["id"])
        return pd.Series(
            [int.from_bytes(d[:6]) / 2**48 for d in digests], corpus.index, dtype=float
        )

    def drawn(self, corpus: pd.DataFrame) -> pd.Series:
        return self.lottery(corpus) <= self.stratum(corpus).map(self.limits).astype(float)


def read_design(path: Path) -> Design | None:
    if path.suffix.lower() not in WORKBOOKS or not path.is_file():
        return None
    rows = read_sheets(path).get("design", [])
    if not rows or rows[0][0] != MARK:
        return None
    record = parse_json("".join(row[0] for row in rows[2:]), f"{path.name}, sheet design")
    if record["format"] > FORMAT:
        raise InputError(f"{path.name} was made by a newer framestudy. Upgrade to read it.")
    return Design(**record)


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
    design, coded = (
        Design(seed, strata or [], {}, {}),
        pd.DataFrame({"id": [], "frame": []}, dtype=str),
    )
    if earlier:
        coded = whole_table(earlier, {"id"}, "coding")
        if not (found := read_design(earlier)) or (strata and strata != found.strata):
            raise InputError(
                f"{earlier.name} was not drawn by `framestudy sample` with these strata."
            )
        design = found
    design.keep = keep or {}
    lottery, stratum = design.lottery(population), design.stratum(population)
    # Strata take turns, so that each gets the same number until it has no text left.
    turn = lottery.groupby(stratum).rank(method="first") + lottery
    chosen = turn.where(~design.drawn(population), 0).nsmallest(n).index
    for name, limit in lottery[chosen].groupby(stratum).max().items():
        design.limits[name] = max(limit, design.limits.get(name, 0))
    design.population = stratum.value_counts().to_dict()
    new = population[design.drawn(population) & ~population["id"].isin(coded["id"])]
    new = new.loc[turn[new.index].sort_values().index]
    sheet = pd.DataFrame({"id": new["id"], "frame": "", "text": new.text.str[:CELL]})
    for part, start in enumerate(
        range(CELL, int(np.max(new.text.str.len().values, initial=0)), CELL), 2
    ):
        sheet[f"{MORE_TEXT}{part}"] = new.text.str[start : start + CELL]
    sheet = pd.concat([coded, sheet]).fillna("")
    with replacing(out) as draft:
        draft.write_bytes(_workbook(sheet, codebook, design))
    return len(sheet)


def _workbook(sheet: pd.DataFrame, codebook: Codebook, design: Design) -> bytes:
    from xlsxwriter import Workbook

    frames = [[row.name, row.code, row.description] for row in codebook.rows]
    frames.append([IRRELEVANT, "", "The text is not about the issue."])
    record = json.dumps(asdict(design), default=str)
    contents = {
        "coding": [list(sheet.columns), *sheet.to_numpy().tolist()],
        "codebook": [["name", "code", "description"], *frames],
        "design": [
            [MARK],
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
            page.freeze_panes(1, 0)
            for c, heading in enumerate(rows[0]):
                wide = heading.startswith(("text", "description", MARK))
                page.set_column(c, c, 110 if wide else 22)
            for r, row in enumerate(rows):
                for c, value in enumerate(row):
                    if value:  # written as a string, a text is never taken for a formula or a link
                        page.write_string(r, c, value, plain if r else bold)
        choices = {"validate": "list", "source": f"=codebook!$A$2:$A${len(frames) + 1}"}
        for c, heading in enumerate(sheet.columns):
            if heading in ("frame", "final") or (c and sheet[heading].isin(codebook.merged).any()):
                book.worksheets()[0].data_validation(1, c, len(sheet), c, choices)
    return written.getvalue()


def sampling(
    table: pd.DataFrame, sheets: dict[Path, pd.Series], whole: bool
) -> pd.DataFrame | None:
    """`sampled` and `stratum` for the texts, if a joined file is a coding sheet.

    `sheets` has each joined file's ids. `whole` refuses a sample that is no longer random.
    """
    designs = {path: design for path in sheets if (design := read_design(path))}
    if not designs:
        return None
    (path, design), *others = designs.items()
    if different := [other.name for other, its in others if its != design]:
        raise InputError(
            f"{path.name} and {different[0]} are different samples. Join only the latest top-up, "
            "which holds the earlier rows, or each coder's copy of it."
        )
    drawn, stratum, listed = (
        design.drawn(table),
        design.stratum(table),
        table["id"].isin(sheets[path]),
    )
    if (strays := listed & ~stratum.isin([*design.limits, OUTSIDE])).any():
        raise InputError(
            f"{path.name} was drawn by {', '.join(design.strata)}, and had no stratum "
            f'"{stratum[strays].iloc[0]}". Undo the change to that column, and merge its groups '
            "in a copy of it."
        )
    if whole and (absent := drawn & ~listed).any():
        raise InputError(
            f"{path.name} is no longer a random sample: it lacks {absent.sum()} of the "
            "texts drawn, "
            f'such as "{table["id"][absent].iloc[0]}". Rows were deleted, or the corpus has grown. '
            f"Draw them with `framestudy sample --top-up {path.name}`."
        )
    return pd.DataFrame({"sampled": drawn, "stratum": stratum + f" ({path.name})"})
