"""Files that hold one text each: plain text and Word."""

from pathlib import Path

from framestudy.corpus.formats.cells import MOST_CHARACTERS
from framestudy.corpus.formats.textfiles import open_text
from framestudy.errors import InputError

# Word also keeps what was deleted or moved away, prompts to type, and each text box a second time.
SHOWN = (
    "not(ancestor::w:del or ancestor::w:moveFrom or ancestor::w:sdt[w:sdtPr/w:showingPlcHdr] "
    "or ancestor::*[local-name()='Fallback'])"
)


def read_plain_text(path: Path) -> str:
    with open_text(path) as file:
        return file.read(MOST_CHARACTERS + 1)


def read_word_document(path: Path) -> str:
    import docx
    from docx.oxml.ns import qn

    try:
        body = docx.Document(str(path)).element.body
    except Exception as error:  # a damaged zip, a missing part and bad XML each have a class
        raise InputError(f"{path.name} is not a whole Word document. Save it again.") from error
    # Runs stand at any depth: in links, tracked insertions, smart tags, fields, content controls.
    paragraphs: dict[object, list[str]] = {p: [] for p in body.xpath(f".//w:p[{SHOWN}]")}
    for run in body.xpath(f".//w:p//w:r[{SHOWN}]"):
        paragraphs[next(run.iterancestors(qn("w:p")))].append(run.text)
    return "\n".join(map("".join, paragraphs.values()))
