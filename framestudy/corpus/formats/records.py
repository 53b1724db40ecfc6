"""Files of records: JSON Lines and Parquet."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from framestudy.corpus.formats.cells import Rows
from framestudy.corpus.formats.textfiles import open_text
from framestudy.errors import InputError, parse_json
from framestudy.spelling import cell


def read_json_lines(path: Path) -> tuple[list[str], Rows]:
    def records() -> Iterator[tuple[int, dict]]:
        with open_text(path) as file:
            for number, line in enumerate(file, 1):
                record = parse_json(line, f"{path.name}, row {number}") if line.strip() else {}
                if not isinstance(record, dict):
                    raise InputError(
                        f'{path.name}, row {number}: write {{"text": ...}} on each line.'
                    )
                yield number, record

    header = list(dict.fromkeys(chain.from_iterable(record for _, record in records())))
    return list(map(cell, header)), (
        (n, [cell(record.get(key)) for key in header]) for n, record in records()
    )


def read_parquet(path: Path) -> tuple[list[str], Rows]:
    from pyarrow import ArrowException, parquet

    try:
        file = parquet.ParquetFile(path, buffer_size=1 << 20, pre_buffer=False)
    except ArrowException as error:
        raise InputError(f"{path.name} is not a whole Parquet file. Was it cut off?") from error
    header = [name for name in file.schema_arrow.names if not name.startswith("__index_level")]
    records = chain.from_iterable(b.to_pylist() for b in file.iter_batches(1000))
    return header, enumerate(([cell(record[key]) for key in header] for record in records), 1)
