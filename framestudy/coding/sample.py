"""Which texts of a corpus are a random sample, and in which stratum each text lies."""

from pathlib import Path

import pandas as pd

from framestudy.coding.design import Design, check_whole, listing
from framestudy.corpus.assemble import Reading
from framestudy.corpus.identity import FACTS
from framestudy.corpus.sheets import Sheet
from framestudy.errors import InputError
from framestudy.frames import is_coded
from framestudy.settings import Entry


def sampling(reading: Reading, entries: list[Entry], drawing: bool) -> pd.DataFrame:
    """`sampled` and `stratum` for each text. `drawing` lets a sheet lack texts that it draws."""
    parts = []
    for number, name in enumerate(_sample_names(reading)):
        rows, sheets = reading.design.index[reading.design.entry == number], reading.sheets[number]
        part = pd.DataFrame({"sampled": False, "stratum": name}, rows)
        if sheets:
            texts = reading.corpus.loc[rows].join(reading.design[FACTS])
            part["sampled"], stratum = _by_sheets(texts, sheets, drawing)
            part["stratum"] = stratum + f" ({name})"
        if entries[number].sample == "random":
            part["sampled"] |= is_coded(reading.coding.loc[rows])
        parts.append(part)
    return pd.concat(parts)


def _sample_names(reading: Reading) -> list[str]:
    """Each entry's sample: its sheet's, or else its own. Two samples never share a name."""
    names: dict[Path | int, str] = {}
    of_entries = []
    for number, sheets in enumerate(reading.sheets):
        sample = sheets[0].path.resolve() if sheets else number
        if sample not in names:
            name = sheets[0].path.name if sheets else reading.accounts.entry[number]
            names[sample] = f"{name}, entry {number + 1}" if name in names.values() else name
        of_entries.append(names[sample])
    return of_entries


def _by_sheets(
    texts: pd.DataFrame, sheets: list[Sheet], drawing: bool
) -> tuple[pd.Series, pd.Series]:
    first, *others = sheets
    if different := [other.path.name for other in others if other.design != first.design]:
        raise InputError(
            f"{first.path.name} and {different[0]} are different samples. Join only the latest "
            "top-up, which holds the earlier rows, or each coder's own, topped up with the "
            "same --n."
        )
    texts = listing(texts, first.typed, first.found)
    design = Design(**first.design).following(texts, set(first.typed), first.path.name)
    drawn, stratum = design.drawn(texts), design.stratum(texts)
    design.check_strata(texts, stratum, first.path.name)
    if not drawing:
        check_whole(texts, drawn, first.path.name)
    return drawn, stratum
