"""Results that are computed once, and kept in the user's cache folder."""

import hashlib
import json
import os
import pickle
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any, TypeVar

from filelock import FileLock
from platformdirs import user_cache_path

T = TypeVar("T")
DIGEST_BYTES = 32


def folder() -> Path:
    return Path(os.environ.get("FRAMESTUDY_CACHE") or user_cache_path("framestudy")).absolute()


def key(*parts: object) -> str:
    """A name for a result, from everything that it depends on."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode()).hexdigest()


def file_checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@cache
def code_checksum(*patterns: str) -> str:
    """Changes when the package's files that match the patterns do."""
    found = {pattern: sorted(Path(__file__).parent.glob(pattern)) for pattern in patterns}
    if gone := [pattern for pattern in patterns if not found[pattern]]:
        raise FileNotFoundError(f"The package has no {gone[0]}, on which cached results depend.")
    return key([file_checksum(path) for paths in found.values() for path in paths])


@cache
def versions(*libraries: str) -> dict[str, str]:
    return {library: version(library) for library in libraries}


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


def _entry(name: str) -> Path:
    return folder() / name[:2] / name


def load(name: str) -> Any:
    """The stored value; None where the entry is absent or damaged."""
    try:
        stored = memoryview(_entry(name).read_bytes())
    except FileNotFoundError:
        return None
    digest, payload = stored[:DIGEST_BYTES], stored[DIGEST_BYTES:]
    return pickle.loads(payload) if hashlib.sha256(payload).digest() == digest else None


def store(name: str, value: T) -> T:
    payload = pickle.dumps(value)
    with replacing(_entry(name)) as draft:
        draft.write_bytes(hashlib.sha256(payload).digest() + payload)
    return value


def remember(name: str, compute: Callable[[], T]) -> T:
    found: T | None = load(name)
    return store(name, compute()) if found is None else found
