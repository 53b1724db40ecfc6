"""Changing files safely: whole or not at all, one process at a time, and knowing if others did."""

import hashlib
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock


def file_checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A draft that takes the path's place once written, so a file appears whole or not at all."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid.uuid4().hex}{path.suffix}")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def lock(path: Path) -> Iterator[None]:
    """Held by one process at a time, and freed however that process ends.

    It lies beside the path, where processes with different caches all find it.
    """
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    held = path.with_name(f".{path.name}.lock")
    with FileLock(held):
        try:
            yield
        finally:
            with suppress(OSError):  # Windows keeps it until it is released
                held.unlink()
