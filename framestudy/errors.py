"""The error for faults in a user's input, and the wording that its messages share."""

import difflib
import re
import unicodedata
from collections.abc import Iterable, Sequence

MOST_FAULTS_SHOWN = 50


class InputError(ValueError):
    """One or more faults that the user can mend. Each says where, what and what to do."""

    def __init__(self, *faults: str) -> None:
        super().__init__(*faults)
        self.faults = list(faults)

    def __str__(self) -> str:
        shown, hidden = self.faults[:MOST_FAULTS_SHOWN], len(self.faults) - MOST_FAULTS_SHOWN
        return "\n".join(shown + [f"... and {hidden} more faults."] * (hidden > 0))


def refuse(faults: Sequence[str]) -> None:
    """Raise all the faults at once, if there are any."""
    if faults:
        raise InputError(*dict.fromkeys(faults))


def fold(value: object) -> str:
    """The form in which values that differ only in case or spaces are equal."""
    return " ".join(unicodedata.normalize("NFKC", str(value)).split()).casefold()


def suggest(value: object, known: Iterable[object]) -> str:
    """A sentence that names the nearest known value, or else the known ones."""
    names = {fold(name): str(name) for name in known}
    nearest = difflib.get_close_matches(fold(value)[:200], names, n=1)
    if nearest:
        return f'Did you mean "{names[nearest[0]]}"?'
    listed = ", ".join(list(names.values())[:25]) + ", ..." * (len(names) > 25)
    return f"Choose from: {listed}." if names else "There are none."


def slip_of(value: object, known: Iterable[object]) -> str | None:
    """The known name that this is a letter away from. Names such as "Frame A" are meant to be."""
    typed, names = fold(value), {fold(name): str(name) for name in known}
    if len(typed) < 4 or re.search(r"\d|\b\w\b", typed):
        return None
    for near in difflib.get_close_matches(typed, names, 5, 0.8):
        matched = sum(
            block.size for block in difflib.SequenceMatcher(None, typed, near).get_matching_blocks()
        )
        if max(len(typed), len(near)) - matched == 1:
            return names[near]
    return None
