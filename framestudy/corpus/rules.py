"""What an entry asks for once its rows are read: an issue and context, `recode`, dates, `keep`."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from framestudy.corpus import values
from framestudy.corpus.dates import parse_dates
from framestudy.corpus.formats.cells import UNNAMED
from framestudy.corpus.formats.spreadsheets import WORKBOOKS
from framestudy.corpus.identity import FACTS, INPUT
from framestudy.errors import InputError
from framestudy.settings import Apply, Entry
from framestudy.spelling import need_column, sameness

ONLY = "all"  # the issue or context of texts that name none


@dataclass
class Rules:
    """`origins` has, by column and id, where a joined value stood. The two lists are added to."""

    entry: Entry
    name: str
    origins: dict[str, dict[str, str]]
    faults: list[str]
    remarks: list[str]

    def follow(self, table: pd.DataFrame, typed: list[str], apply: Apply) -> pd.DataFrame:
        """The texts that are kept. `typed` is each way in which a frame was written."""
        table = self._recoded(self._tidy(table), typed)
        return self._kept(self._with_dates(table, apply))

    def _tidy(self, table: pd.DataFrame) -> pd.DataFrame:
        unnamed = table[[column for column in table if UNNAMED.fullmatch(column)]]
        table = table.drop(columns=[c for c in unnamed if unnamed[c].str.strip().eq("").all()])
        for column, given in {"issue": self.entry.issue, "context": self.entry.context}.items():
            own = set(map(sameness, table.get(column, []))) - {""}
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
        return table

    def _recoded(self, table: pd.DataFrame, typed: list[str]) -> pd.DataFrame:
        for column, mapping in self.entry.recode.items():
            if column == "frame":
                self.remarks += values.check_recode(typed, mapping, column, self.name)
            else:
                old = need_column(table.drop(columns=FACTS), column, "recode")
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
        origins = table["id"].map(self.origins.get(column, {})).astype(str).fillna(table[INPUT])
        dates = pd.Series(index=range(len(table)), dtype="datetime64[s]")
        for origin, rows in table.groupby(origins.to_numpy(), sort=False).indices.items():
            typed = table[column].iloc[rows]
            if origin != table[INPUT].iloc[rows[0]]:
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
        return table[meets]
