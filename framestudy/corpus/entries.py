"""One entry of `corpora`, in three steps: its own files, its joins, and its rules."""

from collections import Counter
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from framestudy.cells import UNNAMED
from framestudy.codebook import DISPUTE, IRRELEVANT, Codebook, load_codebook, trainable
from framestudy.corpus import files, values
from framestudy.corpus.coding import Coding, is_passages
from framestudy.corpus.dates import parse_dates
from framestudy.corpus.design import Design, listing
from framestudy.corpus.hansard import NOT_A_SPEECH
from framestudy.corpus.joins import FACTS, NUMBERED, SOURCE, TICKET, Matcher, tickets
from framestudy.corpus.rows import joined_rows, own_rows
from framestudy.corpus.workbook import read_design
from framestudy.errors import InputError, suggest
from framestudy.settings import Apply, Entry
from framestudy.spreadsheets import WORKBOOKS

ONLY, NO_TEXT = "all", "no text"


class Sheet(NamedTuple):
    """A joined coding sheet, with the ids of its rows and of the texts that they belong to."""

    path: Path
    design: Design
    typed: pd.Series
    found: pd.Series


def id_faults(table: pd.DataFrame, mend: str, even_alike: bool = False) -> list[str]:
    distinct = table if even_alike else table.drop_duplicates(["id", "text"])
    again = distinct["id"].duplicated()
    first = dict(zip(distinct["id"][~again], distinct.index[~again], strict=True))
    return [
        f'{where}: the id "{name}" already belongs to another text ({first[name]}). {mend}'
        for where, name in distinct["id"][again].items()
    ]


class EntryReader:
    def __init__(
        self, entry: Entry, codebook: Codebook | None, base: Path, several: bool, drawing: bool
    ) -> None:
        self.entry, self.drawing = entry, drawing
        self.name = Path(entry.path).name if isinstance(entry.path, str | Path) else "table"
        self.joins = [j if isinstance(j, pd.DataFrame) else base / str(j) for j in entry.join]
        joined = [join for join in self.joins if isinstance(join, Path)]
        sources = files.expand(entry.path, base, joined)
        self.paths = [source for source in sources.values() if isinstance(source, Path)] + joined
        self.remarks: list[str] = []
        self.sheets: list[Sheet] = []
        self.origins: dict[str, dict[str, str]] = {}  # by column and id, where a joined value stood
        self._take_in(own_rows(entry, sources, several, self.remarks), sources, codebook)

    def _take_in(
        self, rows: pd.DataFrame, sources: dict[str, files.Source], codebook: Codebook | None
    ) -> None:
        """Account for the entry's rows. `texts` has each id once, and `table` the usable ones."""
        self.seen = set(rows) - set(FACTS)
        reasons = self._left_out(rows)
        rows = rows.drop(columns=files.LEFT_OUT, errors="ignore")
        usable = reasons == ""
        self.faults = id_faults(rows[usable], "Give each text its own id.")
        self.account = {"entry": self.name, "rows read": len(rows), **Counter(reasons[~usable])}
        self.account.setdefault(NO_TEXT, 0)
        self.account["repeats of an id"] = rows["id"][usable].duplicated().sum()
        # A join may also list rows that are left out. Of one id's rows, a usable one comes first.
        order = np.argsort(~usable, kind="stable")
        firsts = order[~rows["id"].iloc[order].duplicated().to_numpy()]
        by_id = dict(zip(rows["id"].iloc[firsts], rows.text.iloc[firsts], strict=True))
        self.coding = Coding(by_id, codebook or load_codebook(), codebook is not None, self.entry)
        self.coding.add(rows[usable | (reasons == NO_TEXT)], self.name, list(sources.values()))
        self.texts = self.coding.others(rows).iloc[firsts]
        self.texts[TICKET] = tickets(self.texts) if self.drawing or self.joins else ""
        self.table = self.texts[usable[firsts]].copy()

    def _left_out(self, rows: pd.DataFrame) -> np.ndarray:
        """For each row, why it is no text of the corpus; or ""."""
        reasons = rows.get(files.LEFT_OUT, pd.Series("", rows.index))
        if "kind" in self.entry.keep:
            reasons = reasons.replace(NOT_A_SPEECH, "")
        return reasons.mask(reasons.eq("") & rows.text.str.strip().eq(""), NO_TEXT).to_numpy()

    @property
    def sheet(self) -> Path | None:
        return self.sheets[0].path if self.sheets else None

    def join(self, readers: list["EntryReader"], complete: bool) -> None:
        """A table that several entries join is matched against the texts of them all.

        Where some entry could not be read, a row that matches no text may be that one's.
        """
        for number, join in enumerate(self.joins, 1):
            design = read_design(join) if isinstance(join, Path) else None
            origin = join.name if isinstance(join, Path) else f"join {number}"
            rows = joined_rows(join, self.entry, origin, bool(design), self.remarks)
            self.seen |= set(rows)
            sharing = [self, *(r for r in readers if any(_same(join, j) for j in r.joins))]
            texts = pd.concat([reader.texts for reader in dict.fromkeys(sharing)])
            shown = rows.get("text", pd.Series("", rows.index))
            found, lost = Matcher(texts, design.texts if design else None).match(rows["id"], shown)
            self.faults += lost if complete else []
            if design:
                self.sheets.append(Sheet(join, design, rows["id"], found))
            elif "text" not in rows and self.table[NUMBERED].any():
                self.remarks.append(
                    f"{origin} is joined by row number, which holds only while {self.name} keeps "
                    "its order. Give the texts a column `id`, or the joined rows their `text`."
                )
            rows = rows.drop(columns="text", errors="ignore").assign(id=found.array)
            rows = rows[rows["id"].isin(self.texts["id"])]
            self.coding.add(rows, origin, [join], is_passages(rows), bool(design))
            self._add_columns(self.coding.others(rows, is_passages(rows)), origin)

    def _add_columns(self, rows: pd.DataFrame, origin: str) -> None:
        """A joined value takes the place of the file's own. Several are kept side by side."""
        for column in rows.columns.drop("id"):
            given = rows[rows[column].str.strip() != ""].drop_duplicates(["id", column])
            joined = self.table["id"].map(given.groupby("id")[column].agg("; ".join)).astype(str)
            self.table[column] = joined.fillna(self.table.get(column, ""))
            self.origins.setdefault(column, {}).update(dict.fromkeys(given["id"], origin))

    def finish(self, apply: Apply) -> tuple[pd.DataFrame, pd.DataFrame]:
        """The texts that are kept, and for each its FACTS, `sampled` and `stratum`."""
        self.faults = self.coding.faults + self.faults
        self._check_columns()
        table = self.table.rename(columns={"frame": "input_frame"})
        table = table.assign(**self.coding.columns(table["id"].tolist())).astype({"frame": str})
        table = self._kept(self._with_dates(self._tidy(table), apply))
        self.account |= {
            "uncoded": table.frame.isna().sum(),
            "irrelevant": table.frame.eq(IRRELEVANT).sum(),
            "disputed": table.frame.str.contains(DISPUTE, regex=False).sum(),
            "coded": trainable(table.frame).sum(),
        }
        design = table[FACTS].assign(**self._sampling(table))
        design["sampled"] |= table.frame.notna() & (self.entry.sample == "random")
        return table.drop(columns=FACTS), design

    def _check_columns(self) -> None:
        """A column that was renamed is seen under its new name."""
        columns = self.entry.columns
        renamed = {
            old[0] for new, old in columns.items() if new in self.seen - {"frame"} and not old[1:]
        }
        self.faults += [
            f'`columns`: {self.name} has no column "{column}". {suggest(column, self.seen)}'
            for old in columns.values()
            for column in old
            if column not in self.seen | renamed and f"input_{column}" not in self.seen
        ]

    def _tidy(self, table: pd.DataFrame) -> pd.DataFrame:
        unnamed = table[[column for column in table if UNNAMED.fullmatch(column)]]
        table = table.drop(columns=[c for c in unnamed if unnamed[c].str.strip().eq("").all()])
        for column, given in {"issue": self.entry.issue, "context": self.entry.context}.items():
            own = set(map(values.sameness, table.get(column, []))) - {""}
            if given and len(own) > 1:
                raise InputError(
                    f"{self.name} has several {column}s, which `{column}: {given}` would make one. "
                    f"To pick one, use `keep: {{{column}: {given}}}`; to merge them, use `recode`."
                )
            if given or not own:
                table[column] = given or ONLY
            self.faults += [
                f"{where}: this text has no {column}, though others have. Fill it in."
                for where in table.index[table[column].str.strip().eq("") & table.frame.notna()]
            ]
        for column, mapping in self.entry.recode.items():
            if column == "frame":
                self.remarks += values.check_recode(self.coding.typed(), mapping, column, self.name)
            else:
                old = values.need_column(table.drop(columns=FACTS), column, "recode")
                self.remarks += values.check_recode(old, mapping, column, self.name)
                table[column] = values.recode(old, mapping)
        return table

    def _with_dates(self, table: pd.DataFrame, apply: Apply) -> pd.DataFrame:
        """Columns that only a `keep` rule reads as dates stay text, in the order year-month-day."""
        dates = set() if self.entry.date_format == "none" else {"date", apply.time or ""}
        ranged = values.ranged(self.entry.keep) | values.ranged(apply.keep)
        for column in sorted((dates | ranged) & set(table)):
            if column in dates:
                table[column] = self._dates(table, column).array
            else:
                doubtful = ~table[column].str.fullmatch(r"\s*(\d{4}(-\d\d){0,2})?\s*").to_numpy()
                found = self._dates(table[doubtful], column).dt.strftime("%Y-%m-%d").fillna("")
                table.loc[doubtful, column] = found.to_numpy()
        return table

    def _dates(self, table: pd.DataFrame, column: str) -> pd.Series:
        """Each file has an order of day and month of its own."""
        date_format = None if self.entry.date_format == "none" else self.entry.date_format
        origins = table["id"].map(self.origins.get(column, {})).astype(str).fillna(table[SOURCE])
        dates = pd.Series(index=range(len(table)), dtype="datetime64[s]")
        for origin, rows in table.groupby(origins.to_numpy(), sort=False).indices.items():
            typed = table[column].iloc[rows]
            if origin != table[SOURCE].iloc[rows[0]]:
                typed.index = [f'{origin}, id "{name}"' for name in table["id"].iloc[rows]]
            try:
                workbook = Path(origin).suffix.lower() in WORKBOOKS
                dates.iloc[rows] = parse_dates(typed, date_format, workbook).to_numpy()
            except InputError as error:
                self.faults += error.faults
        return dates

    def _kept(self, table: pd.DataFrame) -> pd.DataFrame:
        if table.empty:
            raise InputError(f"{self.name} holds no text.")
        keep, own = self.entry.keep, table.drop(columns=FACTS)
        meets = values.kept(own, keep)
        self.remarks += values.check_keep(own, keep, self.name)
        if not meets.any():
            counts = (f"{key} {values.kept(own, {key: rule}).sum()}" for key, rule in keep.items())
            raise InputError(
                f"`keep` leaves none of the {len(table)} texts of {self.name}. Loosen it; alone, "
                f"each rule keeps: {', '.join(counts)}."
            )
        self.account["not kept"] = (~meets).sum()
        return table[meets]

    def _sampling(self, table: pd.DataFrame) -> dict[str, object]:
        if not self.sheets or self.faults:
            return {"sampled": False, "stratum": ""}
        first, *others = self.sheets
        if different := [other.path.name for other in others if other.design != first.design]:
            raise InputError(
                f"{first.path.name} and {different[0]} are different samples. Join only the latest "
                "top-up, which holds the earlier rows, or each coder's own, topped up with the "
                "same --n."
            )
        table = listing(table, first.typed, first.found)
        design = first.design.following(table, set(first.typed), first.path.name)
        design.check(table, first.path.name, whole=not self.drawing)
        return {"sampled": design.drawn(table), "stratum": design.stratum(table)}


def _same(one: files.Source, other: files.Source) -> bool:
    if isinstance(one, Path) and isinstance(other, Path):
        return one.resolve() == other.resolve()
    return one is other
