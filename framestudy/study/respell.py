"""The frames of a table that a user hands to the statistics, in one spelling each."""

from collections import Counter

import pandas as pd

from framestudy.codebook import DISPUTE, IRRELEVANT, NUMBER, Codebook, mfc, written_frames
from framestudy.errors import InputError, refuse
from framestudy.spelling import cell, sameness, slip_of

COLUMNS = ["predicted", "frame"]


def respell(table: pd.DataFrame, codebook: Codebook | None) -> pd.DataFrame:
    """The table with `predicted` and `frame` parsed alike, and "" where either is missing.

    Without a codebook the table's own names are the frames. Slips among them are refused.
    """
    typed = {column: table[column].map(cell) for column in COLUMNS}
    counts = Counter(pd.concat(typed.values()).value_counts(sort=False).to_dict())
    if codebook:
        spelt, faults = {}, []
        for value in counts:
            try:
                spelt[value] = codebook.read(value)
            except InputError as error:
                faults += error.faults
        refuse(faults)
    else:
        names = _own_names(counts)
        spelt = {
            value: DISPUTE.join(names[name] for name in written_frames(value)) for value in counts
        }
    table = table.assign(**{column: typed[column].map(spelt).astype(str) for column in COLUMNS})
    if not codebook:
        refuse(_slips(table))
    return table


def _own_names(counts: Counter[str]) -> dict[str, str]:
    """Spellings of one name, or of one frame of `mfc`, become its proper or commonest one."""
    alike: dict[str, list[str]] = {IRRELEVANT: [IRRELEVANT]}
    for value, _ in counts.most_common():
        for name in written_frames(value):
            alike.setdefault(_in_mfc(name) or _key(name), []).append(name)
    return {
        name: key if key in names else names[0] for key, names in alike.items() for name in names
    }


def _key(name: str) -> str:
    return sameness(name.removesuffix(".0"))


def _in_mfc(name: str) -> str | None:
    try:
        return mfc().parse(name, numbers=False)
    except InputError:
        return None


def _slips(table: pd.DataFrame) -> list[str]:
    """Numbers among names, and names that are nearly a commoner one or a frame of `mfc`."""
    columns = [table[c].value_counts().rename(lambda v: v.split(DISPUTE)[0]) for c in COLUMNS]
    in_both = set(columns[0].index) & set(columns[1].index)
    counts = pd.concat(columns).groupby(level=0).sum().drop(["", IRRELEVANT], errors="ignore")
    names = list(counts.sort_values(ascending=False, kind="stable").index)
    numbers = [name for name in names if NUMBER.fullmatch(name)]
    if numbers and set(names) - {*numbers, "Other"}:
        return [f'"{numbers[0]}" is a number, and no codebook is named. Give it as `codebook`.']
    usual = [name for name in names if _in_mfc(name)]
    of_mfc = mfc().frames if 2 * len(usual) >= len(names) else []
    faults = []
    for place, name in enumerate(names):
        if name in usual:
            continue
        # A name that both the model and the coders use is no slip of the hand.
        known = of_mfc if name in in_both else [*of_mfc, *in_both, *names[:place]]
        if meant := slip_of(name, known):
            faults.append(
                f'"{name}" looks like a slip. Did you mean "{meant}"? If it is a frame of its '
                "own, give your `codebook`."
            )
    return faults
