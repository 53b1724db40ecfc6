"""Finding copies and near-copies, such as wire stories and retweets, in linear time."""

import re
from collections.abc import Iterable
from zlib import crc32

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

NOISE = re.compile(r"^\W*rt\s*@\s*\w+|https?\s*:\s*//\S+")
WORD = re.compile(r"[\u3040-\u9fff]|\w+")
# Copies share this much of the shorter text's three-word phrases, and of the longer one's. The
# second bound keeps a stock sentence from chaining together all the speeches that contain it.
OF_SHORTER, OF_LONGER = 0.6, 0.25
PAIRS_AT_ONCE = 20_000


def copy_groups(texts: Iterable[str]) -> np.ndarray:
    """A number for each text, which copies of one another share."""
    plain = [" ".join(WORD.findall(NOISE.sub(" ", text.casefold()))) or text for text in texts]
    if not plain:
        return np.zeros(0, dtype=int)
    which, distinct = pd.factorize(np.array(plain, dtype=object))
    phrases = [_phrases(text) for text in distinct]
    # Sorting by the least hash puts copies side by side, even where their phrases are common.
    order = np.argsort([hashes[0] for hashes in phrases], kind="stable")
    sizes = np.array([len(phrases[i]) for i in order])
    columns, _ = pd.factorize(np.concatenate([phrases[i] for i in order]))
    holds = sparse.csr_array((np.ones_like(columns, np.int32), columns, np.r_[0, sizes.cumsum()]))
    holds.sort_indices()
    a, b = _candidates(holds, sizes)
    shared = np.zeros(len(a))
    for start in range(0, len(a), PAIRS_AT_ONCE):
        part = slice(start, start + PAIRS_AT_ONCE)
        shared[part] = (holds[a[part]] * holds[b[part]]).sum(axis=1)
    shorter, longer = np.sort([sizes[a], sizes[b]], axis=0)
    same = (shared >= OF_SHORTER * shorter) & (shared >= OF_LONGER * longer)
    links = sparse.coo_array((shared[same], (order[a[same]], order[b[same]])), (len(order),) * 2)
    return pd.factorize(connected_components(links, directed=False)[1][which])[0]


def _phrases(text: str) -> np.ndarray:
    words = np.array([crc32(word) for word in text.encode().split()] or [0], dtype=np.uint64)
    words = np.pad(words, (0, max(0, 3 - len(words))))
    mix = np.uint64(0x9E3779B97F4A7C15)
    return np.unique(((words[:-2] * mix + words[1:-1]) * mix + words[2:]) * mix)


def _candidates(holds: sparse.csr_array, sizes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Pairs worth comparing. A phrase links a text to the first and the last one that held it."""
    by_phrase = holds.tocsc()
    texts, starts = by_phrase.indices, by_phrase.indptr
    first = np.repeat(texts[starts[:-1]], np.diff(starts))
    later = np.flatnonzero(texts != first)
    ends = (np.r_[texts[later - 1], first[later]], np.tile(texts[later], 2))
    votes = sparse.csr_array((np.ones(2 * len(later)), ends), (len(sizes),) * 2).tocoo()
    likely = votes.data >= 0.2 * np.minimum(sizes[votes.row], sizes[votes.col])
    return votes.row[likely], votes.col[likely]
