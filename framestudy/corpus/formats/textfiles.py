"""From bytes to text. chardet names the encoding, and where it is unsure we stop."""

import re
from itertools import islice
from pathlib import Path
from typing import IO

from framestudy.errors import InputError
from framestudy.spelling import SURROGATE

CONFIDENT = 0.1  # asked only of other encodings: chardet is never sure of a short Western text
# Mac Roman's quotes, dashes and usual accents. Windows-1252 would have capitals and signs there.
MAC_ROMAN = re.compile(
    rb"[a-z.,!?][\xd2-\xd5]|[a-z][\x81\x87-\x8b\x8d-\x90\x9f\xd0\xd1]| [\xd0\xd1] "
)
SAVE_AS_UTF8 = 'Save it as UTF-8; Excel calls that "CSV UTF-8".'


def open_text(path: Path, newline: str | None = None) -> IO[str]:
    import chardet

    with path.open("rb") as file:
        # Plain ASCII says nothing about an encoding, and may go on for gigabytes.
        opening = file.read(4096) + file.readline()
        sample = opening + b"".join(islice((line for line in file if not line.isascii()), 1000))
    found = chardet.detect(
        sample,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        max_bytes=len(sample) + 1,
        prefer_superset=True,
    )
    encoding = found["encoding"] or "utf-8"
    if not sample.isascii() and not encoding.lower().startswith("utf"):
        _stop_if_unsure(path, sample, encoding, found["confidence"])
    return path.open(encoding=encoding, newline=newline)


def _stop_if_unsure(path: Path, sample: bytes, encoding: str, confidence: float) -> None:
    western = sample.decode(encoding, "replace") == sample.decode("cp1252", "replace")
    as_utf8 = sample.decode(errors="replace")
    broken = as_utf8.count("\ufffd")
    whole = len(as_utf8) - len(as_utf8.encode("ascii", "ignore")) - broken
    # Other encodings seldom form a character of UTF-8 by chance, and Western text hardly ever.
    if whole >= (broken / 10 if western else broken):
        raise not_utf8(path)
    # In other scripts, a lower-case letter beside such a byte may be half of a character.
    mac_roman = (western or confidence < 3 * CONFIDENT) and MAC_ROMAN.search(sample)
    if mac_roman or not (western or confidence >= CONFIDENT):
        raise InputError(f"{path.name} is not UTF-8, and its encoding is unsure. {SAVE_AS_UTF8}")


def not_utf8(path: Path) -> InputError:
    """The error for a file that does not decode, with its first line that is not UTF-8."""
    with path.open(encoding="utf-8", errors="surrogateescape") as file:
        for number, line in enumerate(file, 1):
            if broken := SURROGATE.search(line):
                before = line[max(broken.start() - 30, 0) : broken.start()]
                return InputError(
                    f'{path.name}, line {number}: a byte after "{before}" is not UTF-8. Mend or '
                    f"delete it. If the file is in another encoding: {SAVE_AS_UTF8}"
                )
    return InputError(f"{path.name} is not readable text. {SAVE_AS_UTF8}")
