"""Putting a finished report into the user's folder, without harm to anything else there."""

import json
import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from framestudy import disk
from framestudy.corpus.outputs import EDITED, MANIFEST, edited_name, report_files
from framestudy.errors import InputError, refuse

DRAFT = ".framestudy-draft"
NEVER_TEXT = re.compile(r"figures/|(scores|predictions|comparisons|shares|run)\b")


def check_free(out: Path, names: Iterable[str], include_text: bool = True) -> None:
    if out.is_file():
        raise InputError(f"{out} is a file. --out names a folder.")
    ours = report_files(out)
    faults = [
        f"{out / name} is not from an earlier run, and the report would replace it. "
        "Move it, or choose another --out."
        for name in names
        if (out / name).exists() and name not in ours
    ]
    if not include_text:
        earlier = [*out.glob("*"), *out.glob("tables/*")]
        kept = _edited(out, ours) + [path for path in earlier if EDITED.search(path.name)]
        faults += [
            f"{path} has your edits and may hold texts, which `include_text: false` keeps out of "
            "this folder. Move it elsewhere."
            for path in kept
            if not NEVER_TEXT.match(path.relative_to(out).as_posix())
        ]
    refuse(faults)


def _edited(out: Path, ours: dict[str, list[str]]) -> list[Path]:
    paths = {out / name: checksums for name, checksums in ours.items()}
    return [p for p, sums in paths.items() if p.is_file() and disk.file_checksum(p) not in sums]


@contextmanager
def drafting(out: Path, include_text: bool = True) -> Iterator[Path]:
    """A folder to build the report in. Only if that succeeds do its files replace the old ones."""
    with disk.lock(out / "framestudy"):
        shutil.rmtree(out / DRAFT, ignore_errors=True)
        draft = out / DRAFT / "new"
        draft.mkdir(parents=True)
        try:
            yield draft
            _publish(draft, out, include_text)
        finally:
            shutil.rmtree(out / DRAFT, ignore_errors=True)


def _publish(draft: Path, out: Path, include_text: bool) -> None:
    files = (path for path in draft.rglob("*") if path.is_file())
    new = {path.relative_to(draft).as_posix(): [disk.file_checksum(path)] for path in files}
    old = report_files(out)
    check_free(out, new, include_text)
    # Both sets are listed while files move, so a run that is killed here is mended by the next.
    _list(out, {name: old.get(name, []) + new.get(name, []) for name in old | new})
    changes: dict[Path, Path | None] = {}
    for number, path in enumerate(_edited(out, old)):
        changes[edited_name(path)] = Path(shutil.copy2(path, out / DRAFT / f"edited-{number}"))
    changes |= {out / name: None for name in old.keys() - new.keys()}
    changes |= {
        out / name: draft / name for name in sorted(new, key=lambda name: name == "index.html")
    }
    try:
        _all_or_none(changes, out / DRAFT)
    except InputError:
        _list(out, old)
        raise
    _list(out, new)


def _all_or_none(changes: dict[Path, Path | None], spare: Path) -> None:
    """Put each new file in its place, or delete the old. If one fails, undo the others."""
    before: dict[Path, Path | None] = {}
    for number, (path, new) in enumerate(changes.items()):
        try:
            copy = Path(shutil.copy2(path, spare / str(number))) if path.is_file() else None
            _put(new, path)
            before[path] = copy
        except BaseException as error:
            for changed, copy in reversed(before.items()):
                _put(copy, changed)
            if isinstance(error, PermissionError):
                raise InputError(
                    f"{path} cannot be replaced, so the earlier report is left as it was. If it is "
                    "open in another program, close it, and run again."
                ) from error
            raise


def _put(new: Path | None, path: Path) -> None:
    if new:
        path.parent.mkdir(parents=True, exist_ok=True)
        new.replace(path)
    else:
        path.unlink(missing_ok=True)


def _list(out: Path, files: dict[str, list[str]]) -> None:
    with disk.replacing(out / MANIFEST) as draft:
        draft.write_text(json.dumps(files), encoding="utf-8")
