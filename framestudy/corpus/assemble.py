"""From entries to one corpus, with an account of every row that was read."""

from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from framestudy.codebook import DISPUTE, IRRELEVANT, Codebook, load_codebook, trainable
from framestudy.corpus import files, values
from framestudy.corpus.coding import Coding, is_passages
from framestudy.corpus.workbook import read_design, sampling
from framestudy.errors import InputError, fold, refuse, suggest
from framestudy.settings import Entry, check
from framestudy.tables import whole_table

FIRST_COLUMNS = ["id", "text", "issue", "context", "frame", "spans"]
ONLY = "all"


@dataclass
class Reading:
    """`design` has a row for each text: its entry, whether it was sampled, and its stratum."""

    corpus: pd.DataFrame
    design: pd.DataFrame
    accounts: pd.DataFrame
    files: list[Path]


def read_corpus(path: Any, codebook: Any = None, **options: Any) -> pd.DataFrame:
    """A file, folder, glob, DataFrame or list of these, as a corpus.

    The options are the keys of an item of `corpora`. `corpus.attrs["accounts"]` says what became
    of the rows that were read.
    """
    entry = check(Entry, {"path": path, **options}, "read_corpus")
    reading = read_entries([entry], None if codebook is None else load_codebook(codebook), Path())
    reading.corpus.attrs["accounts"] = reading.accounts.iloc[0].drop("entry").to_dict()
    return reading.corpus


def read_entries(
    entries: list[Entry],
    codebook: Codebook | None,
    base: Path,
    whole_samples: bool = True,
    time: str | None = None,
) -> Reading:
    """`whole_samples` refuses a coding sheet that lacks texts which its design would draw.

    `time` names a column of dates besides `date`.
    """
    reader = _Reader(codebook, base, len(entries) > 1, whole_samples, time)
    parts = []
    for entry in entries:
        try:
            parts.append(reader.entry(entry))
        except InputError as error:
            reader.faults += error.faults
    if len(parts) == len(entries):
        reader.faults += [fault for lost in reader.unjoined.values() for fault in lost.values()]
    refuse(reader.faults)
    corpus = pd.concat([texts for texts, _ in parts])
    refuse(_id_faults(corpus, "Make the ids distinct, or give one entry an `id_prefix:`.", True))
    corpus = corpus.reset_index(drop=True)
    if "coders" in corpus:
        corpus["coders"] = [votes if isinstance(votes, dict) else {} for votes in corpus.coders]
    for column in {"issue", "context", "party"} & set(corpus):
        corpus[column] = values.unify(corpus[column])
    own = [c for c in corpus if c not in FIRST_COLUMNS]
    corpus = corpus.fillna({c: "" for c in own if corpus[c].dtype == "str"})[FIRST_COLUMNS + own]
    design = pd.concat([design for _, design in parts], ignore_index=True)
    accounts = pd.DataFrame(reader.accounts).fillna(0).convert_dtypes()
    return Reading(corpus, design, accounts, list(dict.fromkeys(reader.paths)))


def _id_faults(table: pd.DataFrame, mend: str, even_alike: bool = False) -> list[str]:
    distinct = table if even_alike else table.drop_duplicates(["id", "text"])
    again = distinct["id"].duplicated()
    first = dict(zip(distinct["id"][~again], distinct.index[~again], strict=True))
    return [
        f'{where}: the id "{name}" already belongs to another text ({first[name]}). {mend}'
        for where, name in distinct["id"][again].items()
    ]


@dataclass
class _Reader:
    codebook: Codebook | None
    base: Path
    several: bool
    whole_samples: bool
    time: str | None
    faults: list[str] = field(default_factory=list)
    accounts: list[dict] = field(default_factory=list)
    paths: list[Path] = field(default_factory=list)
    # For each joined file, the rows that no entry has found a text for.
    unjoined: dict[str, dict[str, str]] = field(default_factory=lambda: defaultdict(dict))

    def entry(self, entry: Entry) -> tuple[pd.DataFrame, pd.DataFrame]:
        joins = [j if isinstance(j, pd.DataFrame) else self.base / str(j) for j in entry.join]
        paths = [join for join in joins if isinstance(join, Path)]
        sources = files.expand(entry.path, self.base, paths)
        self.paths += [s for s in sources.values() if isinstance(s, Path)] + paths
        name = Path(entry.path).name if isinstance(entry.path, str | Path) else "table"
        table = self._rows(entry, sources)
        account = {"entry": name, "rows read": len(table)}
        if files.LEFT_OUT in table:
            reasons = table.pop(files.LEFT_OUT)
            account |= reasons[reasons != ""].value_counts().to_dict()
            table = table[reasons == ""]
        empty = table.text.str.strip() == ""
        self.faults += _id_faults(table[~empty], "Give each text its own id.")
        texts = dict(zip(table["id"], table.text, strict=True))
        texts |= dict(zip(table["id"][~empty], table.text[~empty], strict=True))
        coding = Coding(texts, self.codebook or load_codebook(), self.codebook is not None, entry)
        seen = set(table)
        table = coding.add(table, name)[~empty.to_numpy()]
        account |= {"no text": empty.sum(), "repeats of an id": table["id"].duplicated().sum()}
        table = table.drop_duplicates("id")
        sheets = {}
        for number, join in enumerate(joins, 1):
            rows = self._joined_rows(join, entry, table, texts)
            seen |= set(rows)
            origin, is_sheet = f"join {number}", False
            if isinstance(join, Path):
                sheets[join], origin, is_sheet = rows["id"], join.name, bool(read_design(join))
            table = self._add_columns(table, coding.add(rows, origin, is_passages(rows), is_sheet))
        self.faults += coding.faults + [
            f'`columns`: {name} has no column "{column}". {suggest(column, seen)}'
            for new, columns in entry.columns.items()
            for column in columns
            if column not in seen and (new == "frame" or new not in seen)
        ]
        if "frame" in table:
            table = table.rename(columns={"frame": "input_frame"})
        table = table.assign(**coding.columns(table["id"].tolist())).astype({"frame": str})
        table = self._tidy(table, entry, name)
        meets = values.kept(table, entry.keep, entry.date_format)
        if entry.keep and not meets.any():
            counts = (
                f"{key} {values.kept(table, {key: rule}, entry.date_format).sum()}"
                for key, rule in entry.keep.items()
            )
            raise InputError(
                f"`keep` leaves none of the {len(table)} texts of {name}. Loosen it; alone, each "
                f"rule keeps: {', '.join(counts)}."
            )
        if table.empty:
            raise InputError(f"{name} holds no text.")
        table = table[meets]
        self.accounts.append(
            account
            | {
                "not kept": (~meets).sum(),
                "uncoded": table.frame.isna().sum(),
                "irrelevant": table.frame.eq(IRRELEVANT).sum(),
                "disputed": table.frame.str.contains(DISPUTE, regex=False).sum(),
                "coded": trainable(table.frame).sum(),
            }
        )
        design = sampling(table, sheets, self.whole_samples)
        if design is None:
            again = sum(earlier["entry"] == name for earlier in self.accounts)
            stratum = f"{name} ({again})" if again > 1 else name
            design = pd.DataFrame({"sampled": False, "stratum": stratum}, table.index)
        design["sampled"] |= table.frame.notna() & (entry.sample == "random")
        return table, design.assign(entry=len(self.accounts))

    def _rows(self, entry: Entry, sources: dict[str, files.Source]) -> pd.DataFrame:
        """Every row of the entry's files, with an id and a text."""
        text = entry.columns.get("text", [None])[0]
        tables, faults = [], []
        for name, source in sources.items():
            try:
                table = pd.concat(files.read_chunks(name, source, text, entry.sheet))
                column = fold(files.text_column(name, table.columns, text))
            except InputError as error:
                faults += error.faults
                continue
            table = _renamed(table.rename(columns=fold), {**entry.columns, "text": [column]})
            if "id" not in table:
                rows = pd.factorize(table.text)[0] if "coder" in table else range(len(table))
                ids = files.row_ids(name, rows, self.several or len(sources) > 1)
                table["id"] = pd.array(ids, dtype=str)
            tables.append(table)
        refuse(faults)
        table = pd.concat(tables).fillna("")
        table["id"] = table["id"].str.strip()
        nameless = table.index[table["id"].eq("") & table.text.str.strip().ne("")]
        refuse([f"{where}: this text has no id. Give it one." for where in nameless])
        return table.assign(id=entry.id_prefix + table["id"])

    def _joined_rows(
        self, join: files.Source, entry: Entry, table: pd.DataFrame, texts: dict[str, str]
    ) -> pd.DataFrame:
        """The join's rows that belong to this entry's texts, each with that text's id."""
        keys = {"id", "file", "filename", "file name", *entry.columns.get("id", [])}
        rows = _renamed(whole_table(join, keys), entry.columns)
        origin = str(join) if isinstance(join, Path) else "the joined table"
        if not (key := next((c for c in ["id", *rows] if c in keys and c in rows), None)):
            raise InputError(f'{origin} needs a column "id" or "file". It has: {", ".join(rows)}.')
        names = table.drop_duplicates("file", keep=False) if "file" in table else table[:0]
        known = dict(zip(names.get("file", []), names["id"], strict=True))
        known |= {name.removeprefix(entry.id_prefix): name for name in texts} | {
            n: n for n in texts
        }
        typed = rows.pop(key).str.strip()
        known = {
            f"'{name}": text for name, text in known.items()
        } | known  # as we write "-a1" in CSV
        found = typed.map(known)
        lost = {
            str(where): f'{where}: no text has the {key} "{name}". '
            + (suggest(name, list(known)[:5000]) if number < 10 else "")
            for number, (where, name) in enumerate(typed[found.isna()].items())
        }
        before = self.unjoined.get(origin, lost)
        self.unjoined[origin] = {where: lost[where] for where in lost if where in before}
        rows = rows.assign(id=found)[found.notna()]
        for where, name, text in rows.filter(["id", "text"]).itertuples() if "text" in rows else []:
            if _letters(text)[:60] not in _letters(texts[name]):
                self.faults.append(
                    f'{where}: this is not the text that has the id "{name}". Were rows moved or '
                    "sorted? Put them back, or delete this file's text column."
                )
        return rows.drop(columns=[c for c in rows if c == "text" or c.startswith(files.MORE_TEXT)])

    def _add_columns(self, table: pd.DataFrame, rows: pd.DataFrame) -> pd.DataFrame:
        """A joined value takes the place of the file's own. Several are kept side by side."""
        for column in rows.columns.drop("id"):
            given = rows[rows[column].str.strip() != ""].drop_duplicates(["id", column])
            joined = table["id"].map(given.groupby("id")[column].agg("; ".join)).astype(str)
            table[column] = joined.fillna(table.get(column, ""))
        return table

    def _tidy(self, table: pd.DataFrame, entry: Entry, name: str) -> pd.DataFrame:
        unnamed = table.filter(regex=r"^column \d+$")
        table = table.drop(columns=[c for c in unnamed if unnamed[c].str.strip().eq("").all()])
        for column, given in {"issue": entry.issue, "context": entry.context}.items():
            if (
                given
                and column in table
                and len(set(map(values.sameness, table[column])) - {""}) > 1
            ):
                raise InputError(
                    f"{name} has several {column}s, which `{column}: {given}` would make one. To "
                    f"pick one, use `keep: {{{column}: {given}}}`; to merge them, use `recode`."
                )
            if given or column not in table or table[column].str.strip().eq("").all():
                table[column] = given or ONLY
            self.faults += [
                f"{where}: this text has no {column}, though others have. Fill it in."
                for where in table.index[table[column].str.strip().eq("") & table.frame.notna()]
            ]
        for column, mapping in entry.recode.items():
            if column != "frame":
                table[column] = values.recode(values.need_column(table, column, "recode"), mapping)
        for column in {"date", self.time or ""} & set(table) if entry.date_format != "none" else []:
            table[column] = values.parse_dates(table[column], entry.date_format)
        return table


def _renamed(table: pd.DataFrame, columns: dict[str, list[str]]) -> pd.DataFrame:
    """Apply `columns`. A column that already has a wanted name makes way, and is kept."""
    new = {old[0]: name for name, old in columns.items() if name != "frame" and old[0] in table}
    displaced = {name: f"input_{name}" for name in new.values() if name in table}
    return table.rename(columns=displaced | new)


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text[:2000])).casefold()
