"""A run reads its inputs once. Its notebooks get that reading, whatever is saved meanwhile."""

import os
import pickle
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from framestudy.cache import replacing

T = TypeVar("T")
FOLDER = "FRAMESTUDY_SNAPSHOT"  # the notebooks' kernels inherit it


@contextmanager
def holding() -> Iterator[None]:
    """Within this, and in the processes started from it, `once` gives the first result again."""
    with tempfile.TemporaryDirectory(prefix="framestudy-") as folder:
        os.environ[FOLDER] = folder
        try:
            yield
        finally:
            os.environ.pop(FOLDER, None)


def once(name: str, read: Callable[[], T]) -> T:
    if FOLDER not in os.environ:
        return read()
    path = Path(os.environ[FOLDER], name)
    if path.exists():
        return pickle.loads(path.read_bytes())
    value = read()
    with replacing(path) as draft:
        draft.write_bytes(pickle.dumps(value))
    return value
