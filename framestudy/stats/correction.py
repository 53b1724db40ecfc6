"""The corrected shares of one cell, and their intervals: prediction-powered inference on arrays."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import stats

FEWEST_SEEN = 10  # texts with a frame, and without it, before the classifier may help with it
TINY = 1e-12


@dataclass
class Cell:
    """`labels` has a row for each text, and `frames` and `weights` one for each that is `coded`.

    Both tables have a column for each frame. A weight is the part of the cell that a coded text
    stands for. `clusters` numbers each text's cluster from 0.
    """

    labels: np.ndarray
    frames: np.ndarray
    coded: np.ndarray
    weights: np.ndarray
    clusters: np.ndarray


def corrected(cell: Cell) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each frame's share, and the two ends of its 95% interval (Angelopoulos et al. 2023)."""
    # An irrelevant text is in neither part of the ratio, so it moves no share.
    relevant = cell.frames.sum(axis=1, keepdims=True)
    weights = cell.weights[:, None]
    relevant_part = (weights * relevant).sum()
    alone = (weights * cell.frames).sum(axis=0) / relevant_part
    frames = (cell.frames - alone * relevant) / relevant_part
    in_sample = (weights * cell.labels[cell.coded]).sum(axis=0)
    labels, in_cell = cell.labels[cell.coded] - in_sample, cell.labels.mean(axis=0)

    size = 1 / ((weights * relevant / relevant_part) ** 2).sum()  # Kish's effective size
    slope = _slope(frames, labels, weights).clip(0, 1 / relevant_part)
    slope[size * np.minimum(alone, 1 - alone) < FEWEST_SEEN - 1e-6] = 0
    share = (alone + slope * (in_cell - in_sample)).clip(0, 1)
    share /= share.sum()

    # What each text adds to the estimate: its label, and if it is coded, its label's error.
    influence = slope * (cell.labels - in_cell) / len(cell.labels)
    influence[cell.coded] += weights * (frames - slope * labels)
    variance = (influence**2).sum(axis=0)
    heaviest = weights.max() / relevant_part
    if cell.clusters.max() + 1 < len(cell.clusters):
        variance, heaviest = _clustered(cell, influence, share, heaviest)
    # How far off a text would be whose frame is missed, or is wrongly given.
    missed, wrongly_given = 1 - share + slope * in_cell, share + slope * (1 - in_cell)
    high = _upper_end(share, variance, heaviest, missed)
    low = 1 - _upper_end(1 - share, variance, heaviest, wrongly_given)
    return share, low, high


def _slope(frames: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """How well the labels track each frame: a weighted regression through centred columns."""
    return (weights * frames * labels).sum(axis=0) / ((weights * labels**2).sum(axis=0) + TINY)


def _upper_end(
    share: np.ndarray, variance: np.ndarray, heaviest: np.ndarray, error: np.ndarray
) -> np.ndarray:
    """The bound if one more coded text, of the heaviest weight, had the frame against its label.

    A sample that happens to show no such text does not show that there is none (after Fay and
    Feuer 1997). With equal weights and no classifier, this is Clopper and Pearson's bound.
    """
    mean = (share + heaviest) / (1 + heaviest)
    variance = (variance + (heaviest * error) ** 2 / (1 + heaviest)) / (1 + heaviest) ** 2
    size = mean * (1 - mean) / (variance + TINY)
    bound = stats.beta.ppf(0.975, mean * size, (1 - mean) * size)
    return np.where(share < 1 - 1e-9, np.maximum(bound, share), 1)


def _clustered(
    cell: Cell, influence: np.ndarray, share: np.ndarray, heaviest: float
) -> tuple[np.ndarray, np.ndarray]:
    """The variance and the heaviest weight, grown by how much the texts of a cluster are alike."""
    count, variance = cell.clusters.max() + 1, (influence**2).sum(axis=0)
    sums = pd.DataFrame(influence).groupby(cell.clusters).sum().to_numpy()
    effect = (sums**2).sum(axis=0) / (variance + TINY) * count / max(count - 1, 1)
    # Korn and Graubard: few clusters leave the variance itself unsure.
    unsure = (stats.t.ppf(0.975, max(count - 1, 1)) / stats.norm.ppf(0.975)) ** 2
    effect = np.maximum(effect, 1) * unsure
    # Where few clusters have a frame, or few have any other, we cannot tell how it bunches.
    # Each cluster then counts as one text.
    others = cell.frames.sum(axis=1, keepdims=True) - cell.frames
    with_it, without = (
        pd.DataFrame(texts > 0).groupby(cell.clusters[cell.coded]).any()
        for texts in (cell.frames, others)
    )
    few = np.minimum(with_it.sum(), without.sum()).to_numpy() < FEWEST_SEEN
    least = np.where(few, 1 / len(with_it), 0)
    return (
        np.maximum(variance * effect, least * share * (1 - share)),
        np.maximum(heaviest * effect, least),
    )
