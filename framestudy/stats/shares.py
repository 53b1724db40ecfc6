"""Frame shares: a classifier's labels, corrected within each group by a random coded sample."""

from itertools import combinations

import numpy as np
import pandas as pd
from statsmodels.stats.proportion import proportion_confint

from framestudy.frames import IRRELEVANT, is_coded, is_irrelevant
from framestudy.stats.correction import Cell, corrected

ALL, UNKNOWN = "all", "(blank)"
SHARES = ["group", "period", "frame", "n", "n_coded", "raw", "share", "low", "high"]
FEWEST_CODED = 20


def shares_by_cell(texts: pd.DataFrame, labels: pd.DataFrame, coding: pd.DataFrame) -> pd.DataFrame:
    """`texts` has group, period, sampled, stratum and cluster. The others are texts × frames."""
    texts = texts.assign(coded=texts.sampled & is_coded(coding), relevant=~is_irrelevant(coding))
    frames = labels.columns.drop(IRRELEVANT)
    given, coded = (table[frames].fillna(0).to_numpy() for table in (labels, coding))
    any_sample, cells = texts.sampled.any(), []
    for (group, period), rows in sorted(texts.groupby(["group", "period"]).indices.items()):
        if texts.relevant.iloc[rows].any():
            shares = _in_one_cell(texts.iloc[rows], given[rows], coded[rows], any_sample)
            cells.append(shares.assign(group=group, period=period, frame=frames))
    table = pd.concat(cells, ignore_index=True) if cells else pd.DataFrame()
    return table.reindex(columns=[*SHARES, "note"])


def _in_one_cell(
    texts: pd.DataFrame, labels: np.ndarray, coding: np.ndarray, any_sample: bool
) -> pd.DataFrame:
    coded, relevant = texts.coded.to_numpy(), texts.relevant.to_numpy()
    n_coded = (coded & relevant).sum()
    table = pd.DataFrame({"raw": labels[relevant].mean(axis=0), "n": relevant.sum()})
    table["n_coded"] = n_coded
    sizes, drawn = texts.stratum.value_counts(), texts.stratum[coded].value_counts()
    wanted = min(FEWEST_CODED - n_coded, len(texts) - coded.sum())
    if not any_sample:
        return table.assign(note="raw counts: no random coded sample")
    if wanted > 0:
        return table.assign(note=f"too few coded: code {wanted} more at random")
    if unreached := [name for name in sizes.index if drawn.get(name, 0) < min(2, sizes[name])]:
        return table.assign(
            note=f"no random sample of {', '.join(unreached)}: code at least 2 each"
        )
    weights = texts.stratum[coded].map(sizes / drawn).to_numpy() / len(texts)
    clusters = pd.factorize(texts.cluster)[0]
    share, low, high = corrected(Cell(labels, coding[coded], coded, weights, clusters))
    blanks = (texts.sampled & ~coded).sum()
    note = f"sampled texts left blank: {blanks}" if blanks else ""
    return table.assign(share=share, low=low, high=high, note=note)


def share_differences(shares: pd.DataFrame) -> pd.DataFrame:
    """Each group's share less each other's in the same period, with Newcombe's 95% interval."""
    rows = []
    for (period, frame), part in shares[shares.group != ALL].groupby(
        ["period", "frame"], sort=False
    ):
        for a, b in combinations(part.dropna(subset="share").itertuples(), 2):
            gap = a.share - b.share
            low = gap - np.hypot(a.share - a.low, b.high - b.share)
            high = gap + np.hypot(a.high - a.share, b.share - b.low)
            rows.append((a.group, b.group, period, frame, a.raw - b.raw, gap, low, high))
    columns = ["group", "other", "period", "frame", "raw", "difference", "low", "high"]
    return pd.DataFrame(rows, columns=columns)


def widths_with_more_coding(shares: pd.DataFrame) -> pd.DataFrame:
    """The projected width of each group's widest interval, if more of its texts were coded."""
    rows = []
    for group, part in (
        shares[shares.period == ALL].dropna(subset="share").groupby("group", sort=False)
    ):
        widest = part.loc[(part.high - part.low).idxmax()]
        # With every text coded, what is left is the interval of a plain proportion.
        floor = np.ptp(proportion_confint(widest.share * widest.n, widest.n, method="beta"))
        excess = max((widest.high - widest.low) ** 2 - floor**2, 0)
        for coded in sorted({min(widest.n_coded * times, widest.n) for times in (1, 2, 4, 8)}):
            left = (1 / coded - 1 / widest.n) / max(1 / widest.n_coded - 1 / widest.n, 1e-12)
            width = np.sqrt(floor**2 + excess * (left if coded > widest.n_coded else 1))
            rows.append((group, widest.frame, coded, width))
    return pd.DataFrame(rows, columns=["group", "frame", "n_coded", "width"])
