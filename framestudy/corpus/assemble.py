"""From entries to one corpus, with an account of every row that was read."""

import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from framestudy import snapshot
from framestudy.codebook import Codebook, load_codebook
from framestudy.corpus import values
from framestudy.corpus.entries import EntryReader, id_faults
from framestudy.errors import InputError, refuse
from framestudy.settings import Apply, Entry, check

FIRST_COLUMNS = ["id", "text", "issue", "context", "frame", "spans"]


@dataclass
class Reading:
    """`design` has a row for each text: its entry, whether it was sampled, and its stratum."""

    corpus: pd.DataFrame
    design: pd.DataFrame
    accounts: pd.DataFrame
    files: list[Path]
    remarks: list[str] = field(default_factory=list)

    def remark(self, words: str) -> None:
        """Something that may be meant, and that the user should know of. The report repeats it."""
        if words not in self.remarks:
            self.remarks.append(words)
            print(words, file=sys.stderr)


def read_corpus(path: Any, codebook: Any = None, **options: Any) -> pd.DataFrame:
    """A file, folder, glob, DataFrame or list of these, as a corpus.

    The options are the keys of an item of `corpora`. `corpus.attrs["accounts"]` says what became
    of the rows that were read.
    """
    entry = check(Entry, {"path": path, **options}, "read_corpus")
    reading = read_entries([entry], None if codebook is None else load_codebook(codebook), Path())
    reading.corpus.attrs["accounts"] = reading.accounts.iloc[0].drop("entry").to_dict()
    return reading.corpus


def read_entries(
    entries: list[Entry],
    codebook: Codebook | None,
    base: Path,
    drawing: bool = False,
    apply: Apply | None = None,
) -> Reading:
    """`drawing` gives texts their tickets, and lets a sheet lack some that its design draws."""
    apply = apply or Apply()
    inputs = entries, codebook, base.resolve(), drawing, apply.time, apply.keep
    return snapshot.once(inputs, lambda: _read(entries, codebook, base, drawing, apply))


def _read(
    entries: list[Entry], codebook: Codebook | None, base: Path, drawing: bool, apply: Apply
) -> Reading:
    readers, parts, faults = [], [], []
    for entry in entries:
        try:
            readers.append(EntryReader(entry, codebook, base, len(entries) > 1, drawing))
        except InputError as error:
            faults += error.faults
    for reader in readers:
        try:
            reader.join(readers, complete=len(readers) == len(entries))
            parts.append(reader.finish(apply))
        except InputError as error:
            reader.faults += error.faults
        faults += reader.faults
    refuse(faults)
    corpus = pd.concat([texts for texts, _ in parts])
    refuse(id_faults(corpus, "Make the ids distinct, or give one entry an `id_prefix:`.", True))
    corpus = corpus.reset_index(drop=True)
    if "coders" in corpus:
        corpus["coders"] = [votes if isinstance(votes, dict) else {} for votes in corpus.coders]
    for column in {"issue", "context", "party"} & set(corpus):
        corpus[column] = values.unify(corpus[column])
    own = [c for c in corpus if c not in FIRST_COLUMNS]
    corpus = corpus.fillna({c: "" for c in own if corpus[c].dtype == "str"})[FIRST_COLUMNS + own]
    reading = Reading(
        corpus,
        _design(readers, [design for _, design in parts]),
        pd.DataFrame([reader.account for reader in readers]).fillna(0).convert_dtypes(),
        list(dict.fromkeys(path for reader in readers for path in reader.paths)),
    )
    for remark in (remark for reader in readers for remark in reader.remarks):
        reading.remark(remark)
    return reading


def _design(readers: list[EntryReader], designs: list[pd.DataFrame]) -> pd.DataFrame:
    """Each sheet has strata of its own, and so has each entry without one, whatever their names."""
    names: dict[Path | int, str] = {}
    for number, (reader, design) in enumerate(zip(readers, designs, strict=True), 1):
        sample = reader.sheet.resolve() if reader.sheet else number
        if sample not in names:
            name = reader.sheet.name if reader.sheet else reader.name
            names[sample] = f"{name}, entry {number}" if name in names.values() else name
        design["stratum"] = (
            design.stratum + f" ({names[sample]})" if reader.sheet else names[sample]
        )
        design["entry"] = number
    return pd.concat(designs, ignore_index=True)
