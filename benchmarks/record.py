"""What the benchmarks share: slow results kept for reuse, and writing into docs/results.md."""

import pickle
import re
from pathlib import Path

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
    page.write_text(block.sub(lambda _: f"\n{text}\n\n", page.read_text("utf-8")), "utf-8")
