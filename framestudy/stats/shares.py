"""Frame shares: a classifier's labels, corrected within each group by a random coded sample."""

from itertools import combinations

import numpy as np
import pandas as pd
from statsmodels.stats.proportion import proportion_confint

from framestudy.codebook import IRRELEVANT, parts
from framestudy.stats.correction import Cell, corrected

ALL, UNKNOWN = "all", "(blank)"
COLUMNS = ["group", "period", "frame", "n", "n_coded", "raw", "share", "low", "high"]
FEWEST_CODED = 20
NO_SAMPLE = "raw counts: no random coded sample"


def _as_numbers(values: pd.Series, frames: list[str]) -> np.ndarray:
    """Texts by frames. A text with no label has a row of zeros."""
    which, distinct = pd.factorize(values)
    return pd.DataFrame(map(parts, distinct), columns=frames).fillna(0).to_numpy(float)[which]


def cell_shares(rows: pd.DataFrame, frames: list[str], any_sample: bool) -> pd.DataFrame:
    coded = (rows.sampled & rows.frame.ne("")).to_numpy()
    x, y = _as_numbers(rows.predicted, frames), _as_numbers(rows.frame[coded], frames)
    relevant, n_coded = rows.frame.ne(IRRELEVANT).to_numpy(), int(y.any(axis=1).sum())
    table = pd.DataFrame({"frame": frames, "n": relevant.sum(), "n_coded": n_coded})
    table["raw"] = x[relevant].mean(axis=0)
    sizes, drawn = rows.stratum.value_counts(), rows.stratum[coded].value_counts()
    wanted = min(FEWEST_CODED - n_coded, len(rows) - coded.sum())
    if not any_sample:
        return table.assign(note=NO_SAMPLE)
    if wanted > 0:
        return table.assign(note=f"too few coded: code {wanted} more at random")
    if unreached := [name for name in sizes.index if drawn.get(name, 0) < min(2, sizes[name])]:
        return table.assign(
            note=f"no random sample of {', '.join(unreached)}: code at least 2 each"
        )
    weights = rows.stratum[coded].map(sizes / drawn).to_numpy() / len(rows)
    share, low, high = corrected(Cell(x, y, coded, weights, pd.factorize(rows.cluster)[0]))
    blanks = (rows.sampled & ~coded).sum()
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
