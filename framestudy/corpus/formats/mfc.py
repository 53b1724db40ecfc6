"""The Media Frames Corpus in its own JSON, versions 2 and 4."""

import re
from collections.abc import Iterator
from pathlib import Path

from framestudy.codebook import mfc
from framestudy.corpus.formats.cells import LEFT_OUT
from framestudy.corpus.formats.textfiles import open_text
from framestudy.errors import InputError, parse_json
from framestudy.frames import IRRELEVANT, settle

HEADER = re.compile(r"\s*\S+[ \t]*(?:\r?\n)+primary[ \t]*(?:\r?\n){1,2}", re.IGNORECASE)
IRRELEVANT_CODE = 16


def read_json(path: Path) -> Iterator[dict[str, object]]:
    """The MFC maps ids to records. A plain list of records is read as the table that it is."""
    with open_text(path) as file:
        records = parse_json(file.read(), path.name)
    if isinstance(records, list) and all(isinstance(record, dict) for record in records):
        yield from records
        return
    issue = re.sub(r"_labell?ed$", "", path.stem)
    for name, record in (records if isinstance(records, dict) else {"1": records}).items():
        try:
            yield {"id": name, "issue": issue, **_article(record)}
        except (KeyError, TypeError, AttributeError, ValueError) as error:
            raise InputError(
                f'{path.name}, record "{name}": this is not in the MFC\'s format ({error}). '
                "Other JSON must be a list of records, or JSON Lines."
            ) from error


def _article(record: dict) -> dict[str, object]:
    name = mfc().parse
    header = HEADER.match(record["text"])
    shift = header.end() if header else 0
    spans, coders = [], {}
    for coder, marks in (record.get("annotations") or {}).get("framing", {}).items():
        for mark in marks:
            code, role = divmod(round(float(mark["code"]) * 10), 10)
            if role == 0 and code < IRRELEVANT_CODE and mark["end"] > shift:
                spans.append([max(mark["start"] - shift, 0), mark["end"] - shift, name(str(code))])
            elif role == 2 and code <= IRRELEVANT_CODE:
                coders[coder] = name(str(code))
    votes, frame = list(coders.values()), ""
    if record.get("primary_frame"):
        frame = name(str(record["primary_frame"]))
    elif len(set(votes)) > 1 or (votes and "primary_frame" not in record):
        frame = settle(votes)
    day = [record.get(part) for part in ("year", "month", "day")]
    return {
        "text": record["text"][shift:],
        "context": "news",
        "frame": frame,
        "spans": spans,
        "coders": coders,
        "date": "-".join(f"{int(part or 1):02}" for part in day) if day[0] else "",
        "outlet": record.get("source"),
        LEFT_OUT: "marked irrelevant in the MFC"
        if record.get("irrelevant") or frame == IRRELEVANT
        else "",
    }
