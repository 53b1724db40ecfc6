"""Which text a joined row belongs to: the one that its coder saw, wherever that now stands."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from random import Random
from typing import NamedTuple

import pandas as pd

from framestudy.corpus.identity import ALIAS, LONGER, NUMBERED, TICKET, checksum, checksum_in
from framestudy.errors import InputError
from framestudy.spelling import suggest

ROUNDED = re.compile(r"\d([.,]\d+)?[eE]\+?\d+|\d{15}0+")


class Text(NamedTuple):
    words: str
    numbered: bool
    ticket: str
    longer: bool


@dataclass
class Matcher:
    """`texts` has id, text and the FACTS. `drawn` is a coding sheet's ticket for each of its ids.

    It is empty for a sheet in format 1, and None for a table that is no coding sheet.
    """

    texts: pd.DataFrame
    drawn: Mapping[str, str] | None = None

    def __post_init__(self) -> None:
        texts = self.texts.drop_duplicates("id")
        facts = texts[["text", NUMBERED, TICKET, LONGER]].itertuples(index=False, name=None)
        self.by_id = dict(zip(texts["id"].tolist(), map(Text._make, facts), strict=True))
        self.names: dict[str, str] = {}
        for column in texts.filter(["file", ALIAS, "id"]):
            unique = texts.drop_duplicates(column, keep=False)
            self.names |= dict(zip(unique[column].tolist(), unique["id"].tolist(), strict=True))
        # Ids by ticket and by checksum. Where a row may be of any copy, it gets one at random.
        self.holders: dict[str, list[str]] = defaultdict(list)
        for name in Random(0).sample(list(self.by_id), len(self.by_id)):
            self.holders[self.by_id[name].ticket].append(name)
            self.holders[checksum_in(self.by_id[name].ticket)].append(name)
        self.in_sheet = set(map(checksum_in, (self.drawn or {}).values()))
        self.taken: set[str] = set()
        self.lost = 0

    def match(self, typed: pd.Series, shown: pd.Series) -> tuple[pd.Series, list[str]]:
        """For rows with these ids and texts, each one's text's id, and why some have none."""
        rows = list(zip(typed, shown, strict=True))
        found: dict[tuple[str, str], str] = {}
        why: dict[tuple[str, str], str] = {}
        # Rows that are still in their place choose first, and leave other copies to the rest.
        for row in sorted(dict.fromkeys(rows), key=lambda row: not self._in_place(*row)):
            try:
                found[row] = self._find(*row)
                self.taken.add(found[row])
            except InputError as error:
                why[row] = str(error)
        faults = [
            f"{at}: {why[row]}" for at, row in zip(typed.index, rows, strict=True) if row in why
        ]
        return pd.Series([found.get(row) for row in rows], typed.index, dtype=str), faults

    def _named(self, typed: str) -> str | None:
        plain = typed.removeprefix("'")  # as we write "-a1" in CSV
        if re.fullmatch(r"\de\+0\d|\d{1,15}\.0", typed):  # as R and pandas write whole numbers
            plain = str(int(float(typed)))
        return self.names.get(typed) or self.names.get(plain)

    def _in_place(self, typed: str, shown: str) -> bool:
        named = self._named(typed)
        return bool(named and shown and checksum_in(self.by_id[named].ticket) == checksum(shown))

    def _free(self, key: str) -> str | None:
        """A text with this ticket or checksum that no row has yet."""
        names = self.holders.get(key, [])
        while names and names[-1] in self.taken:
            names.pop()
        return names[-1] if names else None

    def _find(self, typed: str, shown: str) -> str:
        named, ticket = self._named(typed), (self.drawn or {}).get(typed)
        seen = checksum(shown) if shown.strip() else None
        if ticket and seen in (None, checksum_in(ticket)):
            return self._by_ticket(typed, named, ticket)
        if seen in self.in_sheet:
            raise InputError(
                f'the id "{typed}" was drawn with another text than the one beside it. Were some '
                "columns sorted without the rest? Undo that, or go back to an earlier copy."
            )
        if seen:
            return self._by_text(typed, named, shown, bool(ticket))
        if not named:
            raise self._no_such_id(typed)
        if self.drawn is not None and self.by_id[named].numbered:
            raise InputError(
                "this row has no text, and its id is only a row number. Put the text back. Or, if "
                "the corpus is still in the order that it was drawn in, give it a column `id` that "
                "counts from 1."
            )
        return named

    def _by_ticket(self, typed: str, named: str | None, ticket: str) -> str:
        if named and named not in self.taken:
            text = self.by_id[named]
            if text.ticket == ticket or (
                not text.numbered and checksum_in(text.ticket) == checksum_in(ticket)
            ):
                return named
        if found := self._free(ticket) or self._free(checksum_in(ticket)):
            return found
        raise _changed(typed)

    def _by_text(self, typed: str, named: str | None, shown: str, on_record: bool) -> str:
        if named and self._in_place(typed, shown):
            return named
        seen = checksum(shown)
        if (moved := self._free(seen)) and self.by_id[moved].numbered:
            return moved
        if not named:
            raise self._no_such_id(typed)
        if owners := self.holders.get(f"{seen}-0"):
            raise InputError(
                f'this is not the text that has the id "{typed}", but the one that has '
                f'"{owners[0]}". Were rows moved or sorted? Give each row its own id back.'
            )
        text = self.by_id[named]
        if shown == "NA" and not text.words:
            return named  # R's empty cell, which is no text
        if self.drawn is None and not text.numbered and _letters(shown) in _letters(text.words):
            return named  # an id of the user's own needs only an excerpt beside it
        if self.drawn is not None and not on_record and text.longer and _within(shown, text.words):
            return named
        raise _changed(typed)

    def _no_such_id(self, typed: str) -> InputError:
        if ROUNDED.fullmatch(typed):
            return InputError(
                f'a spreadsheet has rounded the id "{typed}", and its last digits are lost. Go '
                "back to a copy with whole ids, and import that column as text."
            )
        self.lost += 1
        hint = suggest(typed, list(self.names)[:5000]) if self.lost <= 10 else ""
        return InputError(f'no text has the id "{typed}". {hint}')


def _changed(typed: str) -> InputError:
    return InputError(
        f'the text that was coded as "{typed}" is not in the corpus word for word, or not so many '
        "times. If you changed it, paste the new text into this row and check its frame. If you "
        "removed it, delete this row."
    )


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text)).casefold()


def _within(part: str, whole: str) -> bool:
    """Whether all the words of the part come in the whole, in their order."""
    words = iter(re.findall(r"\w+", whole))
    return all(word in words for word in re.findall(r"\w+", part))
