"""What coders wrote: frames from any number of them, and the passages that they marked."""

import re
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import pandas as pd

from framestudy.codebook import Codebook, parts, settle, written_frames
from framestudy.corpus.formats.cells import Input
from framestudy.corpus.formats.records import parse_json
from framestudy.corpus.rows import without_errors
from framestudy.corpus.spans import locate_span
from framestudy.corpus.tables import stored_decimals
from framestudy.corpus.values import recode
from framestudy.errors import InputError
from framestudy.settings import Entry
from framestudy.spelling import cell, unify

Span = tuple[int, int, str]


def is_passages(table: pd.DataFrame) -> bool:
    return "passage" in table or {"start", "end", "frame"} <= set(table)


class Votes:
    """Gathers the coding of one entry's texts from its files and joins, and the faults in it."""

    def __init__(self, texts: Mapping[str, str], codebook: Codebook, numbers: bool, entry: Entry):
        self.texts, self.codebook, self.numbers, self.entry = texts, codebook, numbers, entry
        self.votes: dict[str, dict[str, str]] = defaultdict(dict)
        self.finals: dict[str, str] = {}
        self.spans: dict[str, list[Span]] = defaultdict(list)
        self.faults: list[str] = []
        self._repeats: set[str] = set()
        self._parsed: dict[str, str] = {}

    def add(
        self,
        table: pd.DataFrame,
        origin: str,
        inputs: list[Input],
        passages: bool = False,
        sheet: bool = False,
    ) -> None:
        """Take in a table's coding."""
        coders, of_passage, used = self._columns(table, passages)
        if "answer" in table and table.answer.isin(["accept", "reject", "ignore"]).all():
            # Prodigy keeps a frame that its coder turned down.
            table = table.assign(
                **{c: table[c].where(table.answer == "accept", "") for c in coders}
            )
        self._check_decimals(table.filter([*coders, "final", "passage_frame"]), inputs)
        if "coder" in table:
            table = table.assign(coder=unify(table.coder))
        marks = table[["id", *used]]
        records = marks.to_dict("records")
        marked = [
            passages and bool(r.get("passage", "").strip() or r.get("start")) for r in records
        ]
        # A passage's frame is its text's too only in a table that has one row for each text.
        alone = ~table["id"].duplicated(keep=False) & (sheet or not all(marked))
        for where, row, passage, only in zip(table.index, records, marked, alone, strict=True):
            try:
                own = [c for c in coders if not passage or only or c != of_passage]
                self._add_frames(row, own, origin, repeats=passages)
                for span in self._json(row.get("spans"), list):
                    self._add_span(row["id"], span)
                if passage:
                    marked_span = {key: row.get(key) for key in ("start", "end", "passage")}
                    self._add_span(row["id"], marked_span | {"frame": row.get(of_passage, "")})
            except InputError as error:
                self.faults.append(f"{where}: {error}")

    def _columns(self, table: pd.DataFrame, passages: bool) -> tuple[list[str], str, list[str]]:
        """The coders' columns, that of a passage's frame, and all that hold coding."""
        named = [column for column in self.entry.columns.get("frame", []) if column in table]
        coders = named or list(table.filter(["frame"]))
        of_passage = "passage_frame" if "passage_frame" in table else [*coders, "frame"][0]
        used = [*coders, "final", "coder", "coders", "spans"]
        if passages:
            used += [of_passage, "passage", "start", "end"]
        return coders, of_passage, [column for column in dict.fromkeys(used) if column in table]

    def others(self, table: pd.DataFrame, passages: bool = False) -> pd.DataFrame:
        """The columns that hold no coding. In these, a spreadsheet's error is a missing value."""
        rest = table.drop(columns=self._columns(table, passages)[2])
        values = [column for column in rest if rest[column].dtype == "str" and column != "id"]
        return rest.assign(**{column: without_errors(rest[column]) for column in values})

    def _check_decimals(self, frames: pd.DataFrame, inputs: list[Input]) -> None:
        """As numbers, the codes 1.1 and 1.10 are one."""
        codes = [row.code for row in self.codebook.rows] + list(self.entry.recode.get("frame", {}))
        longer = {c.rstrip("0"): c for c in codes if re.fullmatch(r"\d+\.\d*[1-9]0+", c)}
        if not frames.isin(longer.keys()).any(axis=None):
            return
        lost = longer.keys() & set().union(*map(stored_decimals, inputs))
        self.faults += [
            f"{where}: {value} is stored as a number, so it may have been typed as "
            f"{longer[value]}. Format the column as text and type the code again, or give the "
            "frame's name."
            for (where, _), value in frames.stack().items()
            if value in lost
        ]

    def typed(self) -> list[str]:
        """Each way in which a frame was written."""
        return [
            *self._parsed,
            *(frame for value in self._parsed for frame in written_frames(value)),
        ]

    def _frame(self, value: str) -> str:
        """The merged frame, or "" for none."""
        if value not in self._parsed:
            typed = value
            if mapping := self.entry.recode.get("frame"):
                typed = recode(pd.Series([value]), mapping)[0]
                if typed == value:
                    typed = "|".join(recode(pd.Series(written_frames(value)), mapping))
            self._parsed[value] = self.codebook.read(typed, self.numbers)
        return self._parsed[value]

    def _add_frames(self, row: dict, columns: list[str], origin: str, repeats: bool) -> None:
        text, listed = row["id"], self._json(row.get("coders"), dict)
        # Beside a list of coders, as in the MFC, the frame column is their verdict.
        final = row.get("final", "").strip() or (row.get("frame", "") if listed else "")
        if listed and not final:
            return
        if (frame := self._frame(final)) and self.finals.setdefault(text, frame) != frame:
            raise InputError(f'the final frame is "{frame}" here and "{self.finals[text]}" above.')
        typed = listed or {c if len(columns) > 1 else row.get("coder", ""): row[c] for c in columns}
        for coder, value in typed.items():
            votes = self.votes[text]
            if not (frame := self._frame(cell(value))) or (
                repeats and votes.get(coder or origin) == frame
            ):
                continue
            name = coder or (origin if origin not in votes else f"{origin} ({len(votes) + 1})")
            if name not in (coder, origin):
                self._repeats.add(name)
            if votes.setdefault(name, frame) != frame:
                raise InputError(
                    f'{name} gave this text both "{votes[name]}" and "{frame}". Keep one.'
                )

    def _json(self, value: str | None, kind: type) -> Any:
        parsed = parse_json(value, f'"{value[:40]}"') if value and value.strip() else kind()
        if not isinstance(parsed, kind):
            raise InputError(f'"{str(value)[:40]}" should be a JSON {kind.__name__}.')
        return parsed

    def _add_span(self, text: str, span: list | dict) -> None:
        start, end, frame = locate_span(self.texts[text], span)
        if not (name := self._frame(cell(frame))):
            raise InputError("this passage has no frame. Add one.")
        self.spans[text] += [(start, end, frame) for frame in parts(name)]

    def columns(self, ids: list[str]) -> dict[str, list]:
        """frame and spans for these texts, and coders where any text had several."""
        votes = [self.votes.get(text, {}) for text in ids]
        # A row that merely stands twice is not a second coder. Where any such rows disagree, they
        # are codings, and agreement must be measured on those that agree as well.
        if not any(len(set(given.values())) > 1 and self._repeats & set(given) for given in votes):
            votes = [{c: f for c, f in given.items() if c not in self._repeats} for given in votes]
        frames = [
            self.finals.get(text) or (settle(list(given.values())) if given else None)
            for text, given in zip(ids, votes, strict=True)
        ]
        several = {"coders": votes} if any(len(given) > 1 for given in votes) else {}
        return {"frame": frames, "spans": [self.spans.get(text, []) for text in ids], **several}
