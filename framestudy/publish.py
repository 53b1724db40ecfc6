"""Putting a finished report into the user's folder, without harm to anything else there."""

import json
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from framestudy import cache
from framestudy.errors import InputError, refuse

DRAFT, MANIFEST = ".framestudy-draft", ".framestudy-files"


def _written(out: Path) -> dict[str, list[str]]:
    """The files that earlier runs wrote here, with the checksums that they had."""
    if not (out / MANIFEST).exists():
        return {}
    listed = json.loads((out / MANIFEST).read_bytes())
    return {
        name: sums
        for name, sums in listed.items()
        if (out / name).resolve().is_relative_to(out.resolve())
    }


def check_free(out: Path, names: Iterable[str]) -> None:
    if out.is_file():
        raise InputError(f"{out} is a file. --out names a folder.")
    ours = _written(out)
    refuse(
        [
            f"{out / name} is not from an earlier run, and the report would replace it. "
            "Move it, or choose another --out."
            for name in names
            if (out / name).exists() and name not in ours
        ]
    )


@contextmanager
def drafting(out: Path) -> Iterator[Path]:
    """A folder to build the report in. Only if that succeeds do its files replace the old ones."""
    out.mkdir(parents=True, exist_ok=True)
    draft = out / DRAFT
    with cache.lock(out):
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir()
        try:
            yield draft
            _publish(draft, out)
        finally:
            shutil.rmtree(draft, ignore_errors=True)


def _publish(draft: Path, out: Path) -> None:
    files = (path for path in draft.rglob("*") if path.is_file())
    new = {path.relative_to(draft).as_posix(): [cache.file_checksum(path)] for path in files}
    old = _written(out)
    check_free(out, new)
    # Both sets are listed while files move, so a run that is killed here is mended by the next.
    _list(out, {name: old.get(name, []) + new.get(name, []) for name in old | new})
    for name, checksums in old.items():
        path = out / name
        if path.is_file() and (now := cache.file_checksum(path)) not in checksums:
            path.replace(path.with_stem(f"{path.stem} (edited {now[:6]})"))
    for name in sorted(new, key=lambda name: name == "index.html"):
        (out / name).parent.mkdir(parents=True, exist_ok=True)
        (draft / name).replace(out / name)
    for name in old.keys() - new.keys():
        (out / name).unlink(missing_ok=True)
    _list(out, new)


def _list(out: Path, files: dict[str, list[str]]) -> None:
    with cache.replacing(out / MANIFEST) as draft:
        draft.write_text(json.dumps(files), encoding="utf-8")
