"""What the benchmarks share: slow results kept for reuse, and writing into docs/results.md."""

import json
import os
import pickle
import re
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

ROOT = Path(__file__).parents[1]
WORK = ROOT / "benchmarks" / "work"


def once(name, compute):
    """Delete the file in benchmarks/work to measure it again."""
    path = WORK / f"{name}.pkl"
    if not path.exists():
        result = compute()
        WORK.mkdir(exist_ok=True)
        path.write_bytes(pickle.dumps(result))
    return pickle.loads(path.read_bytes())


def write(name, table):
    """Put a table between the markers of this name."""
    rows = [list(table.columns), ["---"] * table.shape[1], *table.fillna("").to_numpy().tolist()]
    text = "\n".join("| " + " | ".join(map(str, row)) + " |" for row in rows)
    print(f"\n{name}\n{text}", flush=True)
    page = ROOT / "docs" / "results.md"
    block = re.compile(rf"(?<=<!-- {name} -->\n).*?(?=<!-- end -->)", re.DOTALL)
    page.write_text(block.sub(lambda _: f"\n{text}\n\n", page.read_text("utf-8"), count=1), "utf-8")


def peer(task, **given):
    """Run a function of peers.py in the peers' own environment."""
    command = [ROOT / ".venv-peers/bin/python", ROOT / "benchmarks/peers.py", task]
    # CI turns OpenVINO's telemetry off.
    done = subprocess.run(
        command,
        input=json.dumps(given),
        capture_output=True,
        text=True,
        env=os.environ | {"CI": "true"},
    )
    if done.returncode:
        raise RuntimeError(done.stderr[-2000:])
    return json.loads(done.stdout.splitlines()[-1])


def timed(work):
    start = time.perf_counter()
    return work(), time.perf_counter() - start


@contextmanager
def cold_cache():
    with (
        tempfile.TemporaryDirectory() as folder,
        mock.patch.dict(os.environ, FRAMESTUDY_CACHE=folder),
    ):
        yield


# A child's peak memory starts at its parent's, so a small process stands between.
STOPWATCH = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, capture_output=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def measure(command, **options):
    """Seconds, and the peak memory in MB of the command's largest process."""
    printed = subprocess.check_output([sys.executable, "-c", STOPWATCH, *command], **options)
    seconds, peak = map(float, printed.split())
    return seconds, peak / (2**20 if sys.platform == "darwin" else 2**10)
