"""Australian Hansard XML, versions 2.0 to 2.2: a record for each speech, question and answer."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException, ElementTree

from framestudy.corpus.formats.cells import LEFT_OUT
from framestudy.errors import InputError

CHAIR = "10000"
KINDS = ("speech", "question", "answer")
NOT_A_SPEECH = "questions and answers in Hansard"
OF_1981_TO_1997 = re.compile(rb"PARLINFO//DTD HANSARD|<HANSARD[\s>]")
# The elements whose titles are the bill and the stage.
HEADINGS = {
    "2.0": ("debate", "subdebate.1"),
    "2.1": ("debate", "subdebate.1"),
    "2.2": ("subdebate.1", "subdebate.2"),
}
TURN = re.compile(r"HPS-(Member|Office|General)(Speech|Question|Answer|Continuation|Interjecting)")
NAME_AND_TIME = re.compile(r"(?:\d ?: ?\d|[^:]){0,400}+:")
RECORD_OF_EVENTS = re.compile(
    r"[^.:]{0,80} interjecting ?—?|(?:Original )?Question (?:agreed to|negatived|put)[^.]*\."
    r"|(?:Debate|House|Senate) (?:\(on motion[^)]*\) )?(?:adjourned|interrupted)[^.]*\.?"
    r"|(?:Sitting|Proceedings) suspended from .{0,40}"
    r"|Bills? read a \w+ time\.|Leave (?:not )?granted\."
)


def read_hansard(path: Path) -> Iterator[dict[str, str]]:
    with path.open("rb") as file:
        if OF_1981_TO_1997.search(file.read(4096)):
            raise InputError(
                f"{path.name} is in the SGML format that Hansard has for 1981 to 1997, which "
                "cannot be read. Leave out those years, or put their speeches into a table."
            )
    try:
        root = ElementTree.parse(path).getroot()
    except ParseError as error:
        raise InputError(f"{path.name} is not whole XML ({error}). Download it again.") from error
    except DefusedXmlException as error:
        raise InputError(f"{path.name} declares XML entities, which Hansard never does.") from error
    version = root.get("version")
    if root.tag != "hansard" or version not in HEADINGS:
        raise InputError(
            f"{path.name} holds <{root.tag}>, version {version}. The XML that can be read is "
            "Australian Hansard, versions 2.0 to 2.2."
        )
    date = _words(root.find("session.header/date"))
    senate = "senate" in _words(root.find("session.header/chamber")).lower()
    chamber = "Senate" if senate else "House"
    parents = {child: parent for parent in root.iter() for child in parent}
    counts: Counter[str] = Counter()
    for speech in (element for element in root.iter() if element.tag in KINDS):
        kind = speech.tag
        counts[kind] += 1
        number = counts[kind] if kind == "speech" else f"{kind}-{counts[kind]}"
        titles, above = {}, speech
        while above in parents:
            above = parents[above]
            titles[above.tag] = _words(above.find("*/title"))
        talker = "talk.start/talker/"
        member = _words(speech.find(talker + "name.id"))
        party = _words(speech.find(talker + "party")).upper().rstrip(".")
        spoken = (
            _inline_turns(speech, member) if version == "2.2" else _nested_turns(speech, member)
        )
        paragraphs = (p.replace("(Time expired)", "").strip() for p in spoken)
        yield {
            "id": f"{chamber.lower()}-{date}-{number}",
            "text": "\n\n".join(p for p in paragraphs if p and not RECORD_OF_EVENTS.fullmatch(p)),
            "context": "speeches",
            "speaker": _words(speech.find(talker + "name[@role='metadata']")),
            "speaker_id": member,
            "party": "" if member == CHAIR or party == "N/A" else party,
            "chamber": chamber,
            "date": date,
            "bill": titles.get(HEADINGS[version][0], ""),
            "stage": titles.get(HEADINGS[version][1], ""),
            "kind": kind,
            LEFT_OUT: "" if kind == "speech" else NOT_A_SPEECH,
        }


def _words(element: Element | None) -> str:
    return "" if element is None else " ".join("".join(element.itertext()).split())


def _nested_turns(speech: Element, member: str) -> Iterator[str]:
    for part in speech:
        talker = _words(part.find("talk.start/talker/name.id"))
        if part.tag != "interjection" and talker in ("", member):
            yield from (_words(paragraph).lstrip("—") for paragraph in part.iter("para"))


def _inline_turns(speech: Element, member: str) -> Iterator[str]:
    """A paragraph that opens with a name starts that person's turn, which lasts until the next."""
    speaking = True
    for paragraph in speech.iterfind("talk.text//p"):
        words = _words(paragraph)
        styles = " ".join(span.get("class", "") for span in paragraph.iter("span"))
        link = paragraph.find(".//a[@type]")
        turn = TURN.search(styles if link is None else f"{styles} HPS-{link.get('type')}")
        if "IInterjecting" in styles or RECORD_OF_EVENTS.fullmatch(words):
            continue
        if turn:
            if link is not None and link.get("href"):
                speaking = link.get("href") == member or turn[2].lower() in KINDS
            elif turn[1] == "Office":
                speaking = member == CHAIR
            else:
                speaking = turn[2] != "Interjecting"
            name = NAME_AND_TIME.match(words)
            words = words[name.end() if name else 0 :]
        if speaking:
            yield words
