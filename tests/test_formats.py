"""The MFC and Hansard, on made-up files in their formats."""

import json

import pytest

from framestudy import InputError, load_study, read_corpus
from framestudy.study.starter import shipped

BODY = "RENTS RISE\n\nRents rose again. Police were called."


def record(header="FAR-1\n\nPRIMARY\n\n", primaries=(1.2, 1.2), **more):
    at = len(header)
    marks = [
        {"code": 1.1, "start": at, "end": at + 10},
        {"code": 1.0, "start": at + 12, "end": at + 29},
        {"code": 7.0, "start": at + 30, "end": at + 49},
    ]
    framing = {
        f"c{i}": [{"code": p, "start": 7, "end": 14}, *marks] for i, p in enumerate(primaries)
    }
    dated = {"year": 1999, "month": 2, "day": 3, "source": "the daily"}
    return {"text": header + BODY, "annotations": {"framing": framing}, **dated, **more}


def test_mfc(tmp_path):
    records = {
        "v4": record(primary_frame=7.2),
        "v2": record("Farms1.0-2\n\nPrimary\n\n"),
        "none": record(primaries=(), primary_frame=None),
        "split": record(primaries=(1.2, 7.2), primary_frame=0),
        "off": record(primary_frame=1.2, irrelevant=1),
    }
    (tmp_path / "farms_labeled.json").write_text(json.dumps(records))
    (tmp_path / "codes.json").write_text('{"1.0": "Economic"}')
    corpus = read_corpus(tmp_path)
    assert corpus.frame.fillna("").tolist() == ["Crime", "Economic", "", "Crime | Economic"]
    assert set(corpus.text) == {BODY}
    for spans in corpus.spans[:2]:
        cut = [(BODY[start:end], frame) for start, end, frame in spans]
        assert cut == [("Rents rose again.", "Economic"), ("Police were called.", "Crime")] * 2
    first = corpus.iloc[0]
    assert (first.issue, first.context, first.outlet) == ("farms", "news", "the daily")
    assert str(first.date.date()) == "1999-02-03"
    assert corpus.attrs["accounts"]["marked irrelevant in the MFC"] == 1


def test_the_papers_study_needs_only_its_two_paths(tmp_path):
    import planted

    rows = planted.corpus(12, ["samesex", "immigration", "tobacco"], ["news"])
    codes = {"Economic": 1.2, "Crime": 7.2, "Health": 9.2}
    for issue, part in rows.groupby("issue"):
        records = {
            r.id: {"text": f"X-1\n\nPRIMARY\n\n{r.text}", "primary_frame": codes[r.frame]}
            for r in part.itertuples()
        }
        (tmp_path / "mfc" / issue).mkdir(parents=True)
        (tmp_path / "mfc" / issue / f"{issue}_labeled.json").write_text(json.dumps(records))
    planted.corpus(9, ["x"], ["y"], seed=1)[["text", "frame"]].to_csv(
        tmp_path / "aps.csv", index=False
    )
    filled = (shipped("params") / "paper.yml").read_text()
    filled = filled.replace("PATH/TO/MFC", "mfc").replace("PATH/TO/SPEECHES", "aps.csv")
    (tmp_path / "paper.yml").write_text(filled)
    predictions = load_study(tmp_path / "paper.yml").predict(models="svm")
    assert len(predictions.groupby(["regime", "issue", "context"])) == 6


def talker(member, party="Nats"):
    name = f'<name role="metadata">Member {member}</name><name.id>{member}</name.id>'
    return f"<talker>{name}<party>{party}</party></talker>"


def turn(tag, member, words):
    return f"<{tag}><talk.start>{talker(member)}<para>—{words}</para></talk.start></{tag}>"


def line(words, kind="", member="", name="NAME:"):
    label = f'<span class="HPS-{kind}">{name}</span> ' if kind else ""
    label = f'<a href="{member}" type="{kind}">{label}</a>' if member else label
    return f'<p class="HPS-Normal"><span>{label}{words}</span></p>'


NESTED = f"""<debate><debateinfo><title>MARRIAGE BILL</title></debateinfo><subdebate.1>
<subdebateinfo><title>Second Reading</title></subdebateinfo><speech>
<talk.start>{talker("A1")}<para>—First: this.</para></talk.start>
<para>Second. <inline font-style="italic">(Time expired)</inline></para>
<para><inline font-style="italic">Opposition members interjecting—</inline></para>
<para>Third.</para>{turn("interjection", "10000", "Order!")}{turn("continue", "A1", "Fourth.")}
<para>Question agreed to.</para></speech></subdebate.1></debate>"""
INLINE = f"""<debate><debateinfo><title>BILLS</title></debateinfo><subdebate.1>
<subdebateinfo><title>MARRIAGE BILL</title></subdebateinfo><subdebate.2>
<subdebateinfo><title>Second Reading</title></subdebateinfo><speech>
<talk.start>{talker("A1")}</talk.start><talk.text><body>
{line("(Seat) (<span class='HPS-Time'>11:03</span>): First: this.", "MemberSpeech", "A1", "NAME")}
{line("Second.")}{line("", "GeneralIInterjecting", name="Members interjecting—")}{line("Third.")}
{line("Rubbish!", "MemberInterjecting", "B2")}{line("More rubbish!")}
{line("Order!", "OfficeInterjecting")}{line("Sit down.", "MemberContinuation", "10000")}
{line("Fourth.", "MemberContinuation", "A1")}</body></talk.text></speech>
</subdebate.2></subdebate.1></debate>"""


@pytest.mark.parametrize(("version", "debate"), [("2.0", NESTED), ("2.1", NESTED), ("2.2", INLINE)])
def test_hansard_holds_only_the_speakers_words(version, debate, tmp_path):
    header = "<session.header><date>2010-02-03</date><chamber>REPS</chamber></session.header>"
    other = debate.replace("MARRIAGE", "ROADS")
    day = f"<chamber.xscript>{other}{debate}</chamber.xscript>"
    xml = f'<hansard version="{version}">{header}{day}</hansard>'
    (tmp_path / "day.xml").write_text(xml, encoding="utf-8")
    keep = {"bill": "marriage", "stage": "second reading", "chamber": "House"}
    [speech] = read_corpus(tmp_path / "*.xml", keep=keep).itertuples()
    assert speech.text == "First: this.\n\nSecond.\n\nThird.\n\nFourth."
    assert (speech.id, speech.speaker, speech.party) == ("house-2010-02-03-2", "Member A1", "NATS")


def test_the_demo_is_the_stated_sample():
    from framestudy.corpus.formats import demo

    corpus = read_corpus("demo:paragraphs")
    coded = corpus[corpus.frame.notna()]
    assert set(coded["id"]) == set(demo.sample(demo.pool())["id"])
    assert len(coded) >= 700 and coded.issue.nunique() >= 3 and len(corpus) > len(coded)
    twice = demo.labels("paragraphs", demo.pool()).query("second_reading != ''")
    assert len(twice) == 100 and twice.frame.eq(twice.second_reading).sum() == 91


def test_questions_and_answers_are_counted_and_can_be_kept(tmp_path):
    header = "<session.header><date>2010-02-03</date></session.header>"
    turns = (
        turn("question", "A1", "Why?") + turn("answer", "B2", "So.") + turn("speech", "A1", "Hear.")
    )
    (tmp_path / "day.xml").write_text(f'<hansard version="2.0">{header}{turns}</hansard>', "utf-8")
    speeches = read_corpus(tmp_path)
    assert speeches["id"].tolist() == ["house-2010-02-03-1"]
    assert speeches.attrs["accounts"]["questions and answers in Hansard"] == 2
    assert read_corpus(tmp_path, keep={"kind": ["question", "answer"]}).text.tolist() == [
        "Why?",
        "So.",
    ]


def test_the_hansard_of_1981_to_1997_is_no_broken_download(tmp_path):
    doctype = '<!DOCTYPE hansard PUBLIC "-//PARLINFO//DTD HANSARD STORAGE//EN" []>'
    (tmp_path / "day.xml").write_text(f"{doctype}<HANSARD DATE='1/5/1990'><PARA>A &mdash; b<BREAK>")
    with pytest.raises(InputError, match="format that Hansard has for 1981 to 1997"):
        read_corpus(tmp_path)
