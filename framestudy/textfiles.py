"""From bytes to text. chardet names the encoding, and where it is unsure we stop."""

from itertools import islice
from pathlib import Path
from typing import IO

from framestudy.cells import SURROGATE
from framestudy.errors import InputError

# As Mac Roman these are ë, í, ì and the like. Alone in a file, they are Windows' quotes and dashes.
WINDOWS_MARKS = set(b"\x85\x91\x92\x93\x94\x96\x97")
RARE_MACS = ["mac-iceland", "mac-turkish", "mac-greek", "mac-latin2", "mac-cyrillic"]
CONFIDENT, ENOUGH_BYTES = 0.1, 8
SAVE_AS_UTF8 = 'Save it as UTF-8; Excel calls that "CSV UTF-8".'


def open_text(path: Path, newline: str | None = None) -> IO[str]:
    import chardet

    with path.open("rb") as file:
        # Plain ASCII says nothing about an encoding, and may go on for gigabytes.
        opening = file.read(4096) + file.readline()
        sample = opening + b"".join(islice((line for line in file if not line.isascii()), 1000))
    high = sample.translate(None, bytes(range(128)))
    guesses = chardet.detect_all(
        sample,
        ignore_threshold=True,
        encoding_era=chardet.EncodingEra.MODERN_WEB | chardet.EncodingEra.LEGACY_MAC,
        exclude_encodings=[*RARE_MACS, "mac-roman"] if set(high) <= WINDOWS_MARKS else RARE_MACS,
        max_bytes=len(sample) + 1,
        prefer_superset=True,
    )
    best = guesses[0]["encoding"] or "utf-8"
    if high and not best.lower().startswith("utf"):
        _refuse_broken_utf8(path, sample)
        if not _sure({g["encoding"]: g["confidence"] for g in guesses}, best, sample, len(high)):
            raise InputError(
                f"{path.name} is not UTF-8, and its encoding is unsure. {SAVE_AS_UTF8}"
            )
    return path.open(encoding=best, newline=newline)


def _sure(confidence: dict[str | None, float], best: str, sample: bytes, high: int) -> bool:
    """chardet's confidence is low for any Western text, though its first choice is then good."""
    if high >= ENOUGH_BYTES:
        return best in ("Windows-1252", "MacRoman") or confidence[best] >= CONFIDENT
    # A few bytes are taken only for the commonest encoding, and only where it has no close rival.
    rival = confidence.get("MacRoman", 0) > 0.99 * confidence[best]
    return best == "Windows-1252" and (
        not rival or sample.decode(best) == sample.decode("mac-roman")
    )


def _refuse_broken_utf8(path: Path, sample: bytes) -> None:
    """Other encodings seldom form a character of UTF-8 by chance."""
    text = sample.decode(errors="replace")
    broken = text.count("\ufffd")
    if 0 < broken <= (len(text) - len(text.encode("ascii", "ignore")) - broken):
        raise not_utf8(path)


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
