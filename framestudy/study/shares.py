"""`frame_shares`: from a table of labels, as people write one, to the statistics."""

import pandas as pd

from framestudy.corpus.codebooks import Book, load_codebook
from framestudy.corpus.dates import parse_dates
from framestudy.errors import InputError
from framestudy.settings import listed
from framestudy.spelling import caseless, cell, need_column, sameness, suggest, unify
from framestudy.stats.shares import ALL, UNKNOWN, shares_by_cell
from framestudy.study.respell import read_frames

TRUTH = dict.fromkeys(["true", "t", "1", "1.0", "yes"], True)
TRUTH |= dict.fromkeys(["false", "f", "0", "0.0", "no", "na", ""], False)
PERIODS = {"decade": "Y", "year": "Y", "quarter": "Q", "month": "M"}


def frame_shares(
    labels: pd.DataFrame,
    by: str | list[str] | None = None,
    time: str | None = None,
    period: str = "year",
    cluster: str | None = None,
    codebook: Book = None,
) -> pd.DataFrame:
    """Each frame's share with a 95% interval, for each group of `by` and each period of `time`.

    `labels` has `predicted`, and for a correction `frame`, `sampled` and perhaps `stratum`.
    `raw` counts the labels. Where there is no corrected `share`, `note` says why. With a
    `codebook`, both columns may hold its codes, and every frame gets a row.
    """
    labels = labels.rename(columns=caseless).reset_index(drop=True)
    blank = pd.Series("", labels.index)
    texts = pd.DataFrame(
        {
            "sampled": labels.get("sampled", blank).map(sameness).map(TRUTH),
            "stratum": labels.get("stratum", blank).map(cell),
            "group": _groups(labels, by, "by") if by else ALL,
            "period": periods(need_column(labels, caseless(time), "time"), period) if time else ALL,
            "cluster": _groups(labels, cluster, "cluster") if cluster else labels.index,
        }
    )
    if texts.sampled.isna().any():
        raise InputError('The column "sampled" may hold only true and false.')
    given, coding = read_frames(
        need_column(labels, "predicted", "frame_shares"),
        labels.get("frame", blank),
        None if codebook is None else load_codebook(codebook),
    )
    return shares_by_cell(texts.astype({"sampled": bool}), given, coding)


def _groups(labels: pd.DataFrame, columns: str | list[str], key: str) -> pd.Series:
    """Each text's group. The values of several columns are joined, as in "Labor / housing"."""
    first, *others = (
        unify(need_column(labels, caseless(column), key)).replace("", UNKNOWN)
        for column in listed(columns)
    )
    names = first.str.cat(others, sep=" / ") if others else first
    return names.replace(ALL, f'"{ALL}"')


def periods(dates: pd.Series, period: str) -> pd.Series:
    if period not in PERIODS:
        raise InputError(f'"{period}" is not a period. {suggest(period, PERIODS)}')
    names = (
        parse_dates(dates.rename(lambda row: f"row {row}"))
        .dt.to_period(PERIODS[period])
        .astype(str)
    )
    return (
        (names.str[:3] + "0s" if period == "decade" else names)
        .fillna(UNKNOWN)
        .set_axis(dates.index)
    )
