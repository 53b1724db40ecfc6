"""Figures. Each is made from a table, has its alt text as its label, and is None without data."""

import functools
import math
import textwrap
from collections.abc import Callable
from typing import Any

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from framestudy.report.tables import target_names
from framestudy.stats.marks import marks
from framestudy.stats.scores import SCORES
from framestudy.stats.shares import ALL

COLUMN, PAGE = 3.4, 7.2  # a journal's widths, in inches
INK, GREY = "#1f4e79", "#8a8a8a"
SERIES = [INK, "#d9822b", "#3d3d3d", "#5aa469", "#a05195", "#6baed6", "#b5651d", GREY]
MARKERS, DASHES = "osD^vPX*", ["-", "--", "-.", ":"]
MOST_GROUPS = len(MARKERS)
STYLE: Any = {
    "font.size": 8,
    "axes.titlesize": 8.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "figure.constrained_layout.use": True,
    "legend.frameon": False,
    "lines.markersize": 4,
    "lines.linewidth": 1.2,
    "pdf.fonttype": 42,
    "text.parse_math": False,  # a frame may be called "$ and ¢"
}


def frame_colours(frames: list[str]) -> dict[str, str]:
    """A frame's colour follows from its place in the codebook."""
    order = [*range(0, 20, 2), *range(1, 20, 2)]
    palette = mpl.colormaps["tab20"]
    return {frame: mpl.colors.to_hex(palette(order[i % 20])) for i, frame in enumerate(frames)}


def plot(draw: Callable[..., Figure | None]) -> Callable[..., Figure | None]:
    @functools.wraps(draw)
    def styled(table: pd.DataFrame, *args: object, **kwargs: object) -> Figure | None:
        with mpl.rc_context(STYLE):
            return None if table.empty else draw(table, *args, **kwargs)

    return styled


def _panels(
    table: pd.DataFrame,
    by: str | pd.Series,
    alt: str,
    height: float,
    across: int = 3,
    width: float = PAGE,
    sharex: bool = False,
    sharey: bool = False,
) -> tuple[Figure, list[tuple[Axes, pd.DataFrame]]]:
    """A figure, and a titled panel with its rows for each value of `by`."""
    parts = list(table.groupby(by, sort=False))
    columns = min(across, len(parts))
    rows = math.ceil(len(parts) / columns)
    figure = Figure((min(width, 1.2 + 3 * columns), rows * height + 0.5))
    figure.set_label(alt)
    grid = figure.subplots(rows, columns, squeeze=False, sharex=sharex, sharey=sharey).ravel()
    for spare in range(len(parts), len(grid)):
        grid[spare].remove()
        grid[spare - columns].tick_params(labelbottom=True)
    for axes, (name, _) in zip(grid, parts, strict=False):
        axes.set_title(textwrap.fill(str(name), 34), loc="left")
    return figure, [(axes, part) for axes, (_, part) in zip(grid, parts, strict=False)]


def _across(panels: int) -> int:
    return 2 if panels == 4 else 3


def _look(number: int) -> dict:
    return {"color": SERIES[number % 8], "marker": MARKERS[number % 8]}


def _legend(figure: Figure, ncols: int = 4, fontsize: int = 8) -> None:
    entries = {
        label: handle
        for axes in figure.axes
        for handle, label in zip(*axes.get_legend_handles_labels(), strict=True)
    }
    figure.legend(
        entries.values(), entries.keys(), loc="outside upper left", ncols=ncols, fontsize=fontsize
    )


def _dots(
    axes: Axes, value: pd.Series, low: pd.Series, high: pd.Series, y: pd.Series, **style: Any
) -> None:
    axes.errorbar(value, y, xerr=np.abs([value - low, high - value]), linestyle="", **style)


@plot
def plot_scores(scores: pd.DataFrame) -> Figure:
    scores = scores.assign(model=scores.get("model", "the model"))
    models = list(scores.model.unique())
    alt = f"Accuracy with 95% intervals of {', '.join(models)}, for each regime and target."
    groups = scores.drop(columns=["model", *SCORES]).to_numpy()
    names = pd.Series([" · ".join(map(str, group)) for group in groups], scores.index)
    reach = max(scores.accuracy_high.max(), scores.commonest.max())
    across = _across(names.nunique())
    figure, panels = _panels(
        scores, names, alt, 0.65 + 0.17 * len(models), across, sharex=True, sharey=True
    )
    for axes, part in panels:
        _dots(
            axes,
            part.accuracy,
            part.accuracy_low,
            part.accuracy_high,
            part.model.map(models.index),
            **_look(0),
        )
        axes.axvline(part.commonest.iloc[0], color=GREY, linestyle="--", label="commonest frame")
        axes.set_title(f"{axes.get_title('left')}\nn = {part.n.iloc[0]:,}", loc="left")
        axes.set_yticks(range(len(models)), models)
        axes.set(ylim=(len(models) - 0.5, -0.5), xlim=(0, min(reach + 0.05, 1.02)))
        axes.xaxis.set_major_formatter(PercentFormatter(1, 0))
        axes.grid(axis="x", color="#e8e8e8")
    figure.supxlabel("accuracy, with its 95% interval", size=8)
    _legend(figure)
    return figure


@plot
def plot_table(table: pd.DataFrame, what: str, digits: int = 0, signed: bool = False) -> Figure:
    """A heat map with its numbers written in. With `digits`, they run from 0 to 1."""
    import seaborn

    rows, columns = table.shape
    longest = max(len(str(column)) for column in table.columns)
    headings = (0.045 if columns > 4 else 0.01) * longest
    figure = Figure((min(PAGE, 2.6 + 0.6 * columns), 0.9 + 0.22 * rows + headings))
    figure.set_label(f"A heat map of {what}.")
    axes, reach = figure.subplots(), max(np.nan_to_num(table.abs().max().max()), 1e-9)
    form = f"+.{digits}f" if signed else f".{digits}f"
    numbers = table.map(lambda value: format(value, form) if digits or abs(value) >= 0.5 else "")
    seaborn.heatmap(
        table,
        ax=axes,
        annot=numbers,
        fmt="",
        annot_kws={"size": 7},
        cbar=False,
        linewidths=0.5,
        cmap="RdBu" if signed else "Blues",
        vmin=-reach if signed else 0,
        vmax=1 if digits else reach,
        xticklabels=False,
        yticklabels=False,
    )
    if columns > 4:
        axes.set_xticks(
            np.arange(columns) + 0.5, table.columns, rotation=40, ha="right", rotation_mode="anchor"
        )
    else:
        axes.set_xticks(
            np.arange(columns) + 0.5, [textwrap.fill(str(c), 14) for c in table.columns]
        )
    axes.set_yticks(np.arange(rows) + 0.5, table.index)
    axes.set(xlabel="", ylabel="")
    axes.tick_params(length=0)
    figure.suptitle(
        textwrap.fill(what[0].upper() + what[1:], int(figure.get_figwidth() * 14)), size=8.5
    )
    return figure


@plot
def plot_confusion(predictions: pd.DataFrame, frames: list[str]) -> Figure | None:
    counts = marks(predictions).confusion()
    order = [frame for frame in frames if frame in counts]
    what = f"texts by coded frame (rows) and the frame that {predictions.model.iloc[0]} predicts"
    return plot_table(counts.loc[order, order], what)


@plot
def plot_lengths(texts: pd.DataFrame, unit: str, limit: int) -> Figure:
    alt = f"Histograms of text length in {unit} for each context, against a limit of {limit}."
    figure, panels = _panels(texts, "context", alt, 1.5, sharex=True)
    bins = np.geomspace(max(texts.length.min(), 1), max(texts.length.max(), limit) * 1.1, 30)
    for axes, part in panels:
        axes.hist(part.length, bins.tolist(), color=INK)
        axes.axvline(limit, color=GREY, linestyle="--", label=f"{limit} {unit}")
        axes.set_title(
            f"{axes.get_title('left')}: {(part.length > limit).mean():.0%} are longer", loc="left"
        )
        axes.set(xscale="log", xlabel=unit, ylabel="texts")
        axes.xaxis.set_major_locator(mpl.ticker.LogLocator(subs=(1, 3)))
        axes.xaxis.set_major_formatter("{x:,.0f}")
        axes.xaxis.set_minor_formatter("")
    _legend(figure)
    return figure


@plot
def plot_loss(losses: pd.DataFrame) -> Figure:
    alt = "Training loss by epoch, with a line for each fit."
    figure, panels = _panels(losses, "model", alt, 2, sharey=True)
    sets = list(losses.trained_on.unique())
    for axes, part in panels:
        for (name, _), fit in part.groupby(["trained_on", "fold"]):
            smooth = fit.loss.rolling(max(len(fit) // 4, 1), center=True, min_periods=1).mean()
            number = sets.index(name)
            axes.plot(
                fit.epoch,
                smooth,
                DASHES[number % 4],
                color=SERIES[number % 8],
                label=f"trained on {name}",
            )
        axes.set(xlabel="epoch", ylabel="training loss (running mean)")
    _legend(figure, ncols=1)
    return figure


@plot
def plot_adaptation(curve: pd.DataFrame) -> Figure:
    alt = "Accuracy against the number of coded target texts, with and without the source's texts."
    figure, panels = _panels(curve, target_names(curve), alt, 1.9, sharey=True)
    for axes, part in panels:
        for number, (training, line) in enumerate(part.groupby("training")):
            x = line.n_coded + 0.02 * number * part.n_coded.max()
            reach = np.abs([line.accuracy - line.accuracy_low, line.accuracy_high - line.accuracy])
            axes.errorbar(
                x,
                line.accuracy,
                reach,
                linestyle=DASHES[number],
                elinewidth=0.7,
                label=training,
                **_look(number),
            )
        axes.set(xticks=part.n_coded.unique(), xlabel="coded target texts")
        axes.yaxis.set_major_formatter(PercentFormatter(1, 0))
    figure.supylabel("accuracy", size=8)
    _legend(figure)
    return figure


def _largest_groups(shares: pd.DataFrame) -> list[str]:
    sizes = shares.groupby("group").n.sum()
    return sorted(
        (sizes.drop(ALL, errors="ignore") if len(sizes) > 1 else sizes).nlargest(MOST_GROUPS).index
    )


def _commonest(shares: pd.DataFrame, most: int) -> list[str]:
    """In the table's order. They are those of the whole, where the table has it."""
    whole = shares[shares.group.eq(ALL) & shares.period.eq(ALL)]
    rows = whole if len(whole) else shares
    sizes = (rows.share.fillna(rows.raw) * rows.n).groupby(rows.frame, sort=False).sum()
    largest = sizes[sizes > 0].nlargest(most)
    return [frame for frame in sizes.index if frame in largest]


@plot
def plot_shares(
    shares: pd.DataFrame, frames: list[str] | None = None, width: float = COLUMN
) -> Figure | None:
    frames = frames or _commonest(shares, 8)
    shares = shares[shares.period.eq(ALL) & shares.frame.isin(frames)]
    if shares.empty:
        return None
    groups = _largest_groups(shares)
    figure = Figure((width, 1.1 + len(frames) * (0.1 + 0.11 * len(groups))))
    figure.set_label(
        "Each frame's share by group: raw counts, and corrected shares with 95% intervals."
    )
    axes = figure.subplots()
    for number, group in enumerate(groups):
        part = shares[shares.group == group]
        y = part.frame.map(frames.index) + 0.7 * ((number + 0.5) / len(groups) - 0.5)
        corrected = part.share.notna().any()
        axes.plot(
            part.raw,
            y,
            linestyle="",
            fillstyle="none",
            alpha=0.7,
            label=f"{group}, raw",
            **_look(number),
        )
        if corrected:
            _dots(
                axes,
                part.share,
                part.low,
                part.high,
                y,
                label=f"{group}, corrected",
                **_look(number),
            )
    for row in range(0, len(frames), 2):
        axes.axhspan(row - 0.5, row + 0.5, color="#f3f3f3", lw=0, zorder=0)
    axes.set_yticks(range(len(frames)), frames)
    axes.set(ylim=(len(frames) - 0.5, -0.5), xlabel="share of texts")
    axes.xaxis.set_major_formatter(PercentFormatter(1, 0))
    _legend(figure, ncols=2, fontsize=7)
    return figure


@plot
def plot_trends(
    shares: pd.DataFrame, frames: list[str] | None = None, width: float = PAGE
) -> Figure | None:
    frames = frames or _commonest(shares, 4)
    shares = shares[
        shares.period.str[0].str.isdigit() & shares.frame.isin(frames) & (shares.n >= 5)
    ]
    if shares.empty:
        return None
    groups, periods = _largest_groups(shares), sorted(shares.period.unique())
    alt = "Frame shares over time by group: raw counts, and corrected shares with 95% intervals."
    across = 1 if width < 5 else _across(len(frames))
    figure, panels = _panels(shares, "frame", alt, 1.6, across, width, sharex=True, sharey=True)
    ticks = range(0, len(periods), math.ceil(len(periods) / 8))
    for axes, part in panels:
        for number, group in enumerate(groups):
            line = part[part.group == group].set_index("period").reindex(periods)
            x = np.arange(len(periods)) + 0.3 * ((number + 0.5) / len(groups) - 0.5)
            axes.plot(
                x,
                line.raw,
                ":",
                fillstyle="none",
                alpha=0.7,
                label=f"{group}, raw",
                **_look(number),
            )
            if line.share.notna().any():
                reach = np.abs([line.share - line.low, line.high - line.share])
                axes.errorbar(
                    x, line.share, reach, linestyle="", label=f"{group}, corrected", **_look(number)
                )
        axes.set_xticks(ticks, [periods[tick] for tick in ticks], rotation=40, ha="right")
        axes.yaxis.set_major_formatter(PercentFormatter(1, 0))
    figure.supylabel("share of texts", size=8)
    _legend(figure, ncols=2 if figure.get_figwidth() < 5 else 4, fontsize=7)
    return figure


@plot
def plot_search(search: pd.DataFrame) -> Figure:
    """The best development score at each value of each threshold."""
    values = search.melt("score", var_name="threshold").replace([np.inf, -np.inf], np.nan).dropna()
    best = values.groupby(["threshold", "value"], sort=False).score.max().reset_index()
    alt = "The development score at each value of each threshold."
    figure, panels = _panels(best, "threshold", alt, 1.6, sharey=True)
    for axes, part in panels:
        axes.plot("value", "score", data=part.sort_values("value"), **_look(0))
    figure.supylabel("development score", size=8)
    return figure
