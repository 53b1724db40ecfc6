"""The corrected shares of one cell, and their intervals: prediction-powered inference on arrays."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import stats

FEWEST_SEEN = 10  # texts with a frame, and without it, before the classifier may help with it
TINY = 1e-12


@dataclass
class Cell:
    """`labels` has a row for each text, and `coding` and `weights` one for each that is `coded`.

    Both tables have a column for each frame. A weight is the part of the cell that a coded text
    stands for. `clusters` numbers each text's cluster from 0.
    """

    labels: np.ndarray
    coding: np.ndarray
    coded: np.ndarray
    weights: np.ndarray
    clusters: np.ndarray

    def mean(self, values: np.ndarray) -> np.ndarray:
        """Over the whole cell, as estimated from values of the coded texts."""
        return (self.weights[:, None] * values).sum(axis=0)

    @property
    def relevant(self) -> np.ndarray:
        """How much of each coded text has a frame, as a column."""
        return self.coding.sum(axis=1, keepdims=True)


def corrected(cell: Cell) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each frame's share, and the two ends of its 95% interval (Angelopoulos et al. 2023)."""
    sample_share, coding_residuals = _ratio(cell)
    in_sample, in_cell = cell.mean(cell.labels[cell.coded]), cell.labels.mean(axis=0)
    label_residuals = cell.labels[cell.coded] - in_sample
    slope = _slope(cell, coding_residuals, label_residuals)
    rarer_side = np.minimum(sample_share, 1 - sample_share)
    slope[_effective_size(cell) * rarer_side < FEWEST_SEEN - 1e-6] = 0
    share = (sample_share + slope * (in_cell - in_sample)).clip(0, 1)
    share /= share.sum()

    influence = _influence(cell, slope, errors=coding_residuals - slope * label_residuals)
    variance = (influence**2).sum(axis=0)
    heaviest = cell.weights.max() / cell.mean(cell.relevant).item()
    if cell.clusters.max() + 1 < len(cell.clusters):
        variance, heaviest = _clustered(cell, influence, share, heaviest)
    # How far off a text would be whose frame is missed, or is wrongly given.
    missed, wrongly_given = 1 - share + slope * in_cell, share + slope * (1 - in_cell)
    high = _upper_end(share, variance, heaviest, missed)
    low = 1 - _upper_end(1 - share, variance, heaviest, wrongly_given)
    return share, low, high


def _ratio(cell: Cell) -> tuple[np.ndarray, np.ndarray]:
    """The sample's own shares among relevant texts, and each coded text's linearised residual.

    An irrelevant text is in neither part of the ratio, so it moves no share.
    """
    relevant_part = cell.mean(cell.relevant)
    share = cell.mean(cell.coding) / relevant_part
    return share, (cell.coding - share * cell.relevant) / relevant_part


def _slope(cell: Cell, coding: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """How well the labels track each frame: a weighted regression through centred columns."""
    slope = cell.mean(coding * labels) / (cell.mean(labels**2) + TINY)
    return slope.clip(0, 1 / cell.mean(cell.relevant))


def _effective_size(cell: Cell) -> float:
    """Kish's, of the relevant coded texts."""
    weights = cell.weights[:, None] * cell.relevant
    return 1 / ((weights / weights.sum()) ** 2).sum()


def _influence(cell: Cell, slope: np.ndarray, errors: np.ndarray) -> np.ndarray:
    """What each text adds to the estimate: its label, and if it is coded, its label's error."""
    influence = slope * (cell.labels - cell.labels.mean(axis=0)) / len(cell.labels)
    influence[cell.coded] += cell.weights[:, None] * errors
    return influence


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
    others = cell.relevant - cell.coding
    with_it, without = (
        pd.DataFrame(texts > 0).groupby(cell.clusters[cell.coded]).any()
        for texts in (cell.coding, others)
    )
    few = np.minimum(with_it.sum(), without.sum()).to_numpy() < FEWEST_SEEN
    least = np.where(few, 1 / len(with_it), 0)
    return (
        np.maximum(variance * effect, least * share * (1 - share)),
        np.maximum(heaviest * effect, least),
    )
