"""A file of labels that grows batch by batch, goes on after a stop, and appears only when whole."""

import json
import os
import shutil
from dataclasses import asdict, dataclass
from pathlib import Path

import pandas as pd

from framestudy import disk
from framestudy.corpus import outputs
from framestudy.corpus.writing import to_csv
from framestudy.errors import InputError


@dataclass
class Progress:
    """How much of a task is safely on disk."""

    task: str
    batches: int = 0
    rows: int = 0
    bytes: int = 0


def check_replaceable(out: Path) -> None:
    """Only labels that nobody has edited since they were written may be replaced."""
    if out.exists() and out.stat().st_size and not outputs.is_unchanged_labels(out):
        raise InputError(
            f"{out} exists, and is not an unchanged file of labels: it may hold someone's coding. "
            "Choose another --out, or delete it."
        )


class Output:
    """Takes up what an earlier try at the same `task` left. The caller holds the lock on `out`."""

    def __init__(self, out: Path, task: str) -> None:
        check_replaceable(out)  # another process may have written it while we waited
        self.out, self.done = out, Progress(task)
        self.body = out.with_name(f".{out.name}.partial")
        self.record = out.with_name(f".{out.name}.progress")
        if self.record.exists() and self.body.exists():
            earlier = Progress(**json.loads(self.record.read_bytes()))
            if earlier.task == task and earlier.bytes <= self.body.stat().st_size:
                self.done = earlier
        with self.body.open("ab") as file:
            file.truncate(self.done.bytes)

    def add(self, rows: int, lines: bytes) -> None:
        with self.body.open("ab") as file:
            file.write(lines)
            file.flush()
            os.fsync(file.fileno())
        self.done.batches += 1
        self.done.rows += rows
        self.done.bytes += len(lines)
        with disk.replacing(self.record) as draft:
            draft.write_text(json.dumps(asdict(self.done)), encoding="ascii")

    def finish(self, columns: list[str]) -> None:
        with self.body.open("rb") as lines, disk.replacing(self.out) as draft:
            plain = all(line.isascii() for line in lines)
            lines.seek(0)
            with draft.open("wb") as file:
                file.write(to_csv(pd.DataFrame(columns=columns), plain=plain))
                shutil.copyfileobj(lines, file)
            check_replaceable(self.out)
            outputs.note_labels(draft)
        self.record.unlink(missing_ok=True)
        self.body.unlink()
