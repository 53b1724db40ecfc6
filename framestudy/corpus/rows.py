"""An entry's files and joins as tables of strings, with the column names that the study gives."""

from pathlib import Path

import pandas as pd

from framestudy.corpus import files
from framestudy.corpus.coders import name_coders
from framestudy.corpus.joins import ALIAS, LONGER, NUMBERED, SOURCE
from framestudy.errors import InputError, fold, refuse
from framestudy.settings import Entry
from framestudy.tables import whole_table


def own_rows(entry: Entry, sources: dict[str, files.Source], several: bool) -> pd.DataFrame:
    """Every row of the entry's files, with an id and a text. `several` says there are others."""
    texts, tables, faults = entry.columns.get("text", []), [], []
    for name, source in sources.items():
        try:
            table = pd.concat(files.read_chunks(name, source, texts, entry.sheet))
            table = table.rename(columns=fold)
            named = next((column for column in texts if column in table), next(iter(texts), None))
            column = files.text_column(name, table.columns, named)
        except InputError as error:
            faults += error.faults
            continue
        table = _renamed(table, {**entry.columns, "text": texts or [column]})
        table["text"] = files.without_errors(table.text)
        if "frame" in table and table.frame.ne("").all():  # readr writes every empty cell as NA
            table["text"] = table.text.mask(table.text.eq("NA") & table.frame.eq("NA"), "")
        table = name_coders(table, entry)
        table[SOURCE], table[NUMBERED] = name, "id" not in table
        table[LONGER] = len(texts) > 1 or name.lower().endswith(".docx")
        if "id" in table:
            table["id"] = table[ALIAS] = table["id"].str.strip()
        else:
            rows = pd.factorize(table.text)[0] if "coder" in table else range(len(table))
            table["id"] = pd.array(
                files.row_ids(name, rows, several or len(sources) > 1), dtype=str
            )
            table[ALIAS] = pd.array(files.row_ids(name, rows, len(sources) > 1), dtype=str)
        tables.append(table)
    refuse(faults)
    table = pd.concat(tables).fillna("")
    nameless = table.index[table["id"].eq("") & table.text.str.strip().ne("")]
    refuse([f"{where}: this text has no id. Give it one." for where in nameless])
    return table.assign(id=entry.id_prefix + table["id"])


def joined_rows(join: files.Source, entry: Entry, sheet: bool) -> pd.DataFrame:
    """A join's rows, with the id as it was typed. A coding sheet's `text` is the whole text."""
    keys = {"id", "file", "filename", "file name", *entry.columns.get("id", [])}
    columns = {new: old for new, old in entry.columns.items() if not (sheet and new == "text")}
    rows = _renamed(files.in_one_piece(whole_table(join, keys)), columns)
    if not (key := next((c for c in ["id", *rows] if c in keys and c in rows), None)):
        origin = join.name if isinstance(join, Path) else "The joined table"
        raise InputError(f'{origin} needs a column "id" or "file". It has: {", ".join(rows)}.')
    typed = rows.pop(key).str.strip()
    return name_coders(rows.assign(id=typed), entry)


def _renamed(table: pd.DataFrame, columns: dict[str, list[str]]) -> pd.DataFrame:
    """Apply `columns`. A column that already has a wanted name makes way, and is kept."""
    new = {old[0]: name for name, old in columns.items() if name != "frame" and old[0] in table}
    parts = table.filter(columns.get("text", []))
    if len(columns.get("text", [])) > 1 and parts.shape[1]:
        # Several columns, such as a title and a body, become the paragraphs of one text.
        whole = ["\n\n".join(filter(str.strip, row)) for row in parts.to_numpy()]
        table = table.assign(WHOLE=pd.array(whole, dtype=str))
        new = {old: name for old, name in new.items() if name != "text"} | {"WHOLE": "text"}
    displaced = {name: f"input_{name}" for name in new.values() if name in table}
    return table.rename(columns=displaced | new)
