"""Frames, groups and dates as people type them; keep, join, recode; several coders."""

import pandas as pd
import pytest

from framestudy import InputError, analysis, load_codebook, read_corpus


def table(**columns):
    n = len(next(iter(columns.values())))
    return pd.DataFrame({"text": [f"text {i}" for i in range(n)]} | columns)


def test_frames_as_typed():
    typed = [13, 13.0, 13.2, "13,2", " political ", "13. Political", "013"]
    assert set(read_corpus(table(frame=typed), "mfc").frame) == {"Political"}
    typed = ["Legality, constitutionality and jurisprudence", "Crime & punishment", "16.2", " "]
    frames = read_corpus(table(frame=typed), "mfc").frame
    assert frames.fillna("").tolist() == ["Legality", "Crime", "irrelevant", ""]


@pytest.mark.parametrize("typed", ["17", "13.7", "0", "7. Political"])
def test_a_wrong_code_is_refused(typed):
    with pytest.raises(InputError, match="row 1"):
        read_corpus(table(frame=[typed]), "mfc")


OWN = pd.DataFrame(
    {
        "Code": ["1", "1.1", "2", "3"],
        "Name": ["Money", "Tax", "Fear", "Anger"],
        "Parent": ["", "1", "Feeling", "feeling"],
    }
)


def test_an_own_codebook_merges_by_parent():
    assert load_codebook(OWN).frames == ["Money", "Feeling"]
    frames = read_corpus(table(frame=["1,1", "2.0", "anger", "Feeling"]), OWN).frame
    assert frames.tolist() == ["Money", "Feeling", "Feeling", "Feeling"]
    with pytest.raises(InputError, match="not a frame"):
        read_corpus(table(frame=["2.2"]), OWN)
    assert load_codebook(OWN.assign(Parent=["NA", "1.0", "NA", "-"])).frames == [
        "Money",
        "Fear",
        "Anger",
    ]
    with pytest.raises(InputError, match="no frame's code"):
        load_codebook(OWN.assign(Parent=["", "9", "", ""]))
    with pytest.raises(InputError, match="circle"):
        load_codebook(OWN.assign(Parent=["Tax", "Money", "", ""]))


def test_groups_that_differ_in_case_or_spaces_are_one():
    corpus = read_corpus(table(issue=["same sex", "Same  Sex ", "samesex", "same sex"]))
    assert set(corpus.issue) == {"same sex"}


@pytest.mark.parametrize(
    "typed",
    [
        ["2017-12-07", "2017-01-30T10:00:00+11:00"],
        ["7/12/2017", "30/1/2017"],
        ["12/7/17", "1/30/17"],
        ["7 December 2017", "Jan 30, 2017"],
        ["07.12.2017 09:30", "30.01.2017"],
        ["2017/12/07", "20170130"],
        [43076, 42765],
    ],
)
def test_dates(typed):
    assert read_corpus(table(date=typed)).date.astype(str).tolist() == ["2017-12-07", "2017-01-30"]


def test_a_date_format_settles_doubt():
    corpus = read_corpus(table(date=["01/02/2020", ""]), date_format="%d/%m/%Y")
    assert corpus.date[0] == pd.Timestamp("2020-02-01") and pd.isna(corpus.date[1])
    with pytest.raises(InputError, match="told apart"):
        read_corpus(table(date=["13/02/2020", "02/13/2020"]))


@pytest.mark.parametrize(
    ("keep", "ids"),
    [
        ({"party": "lp"}, "13"),
        ({"party": {"is": ["LP", "ALP"]}}, "2"),
        ({"date": {"from": 2005, "to": 2010}}, "23"),
        ({"keyword": ["marri*", "wed"]}, "13"),
        ({"min_words": 3, "Party": "LP"}, "3"),
    ],
)
def test_keep(keep, ids):
    rows = {
        "text": ["Marriage matters", "On Wednesday", "They wed today"],
        "party": ["LP (Vic)", "ALP", "LP (NSW)"],
        "date": ["2004-12-31", "2005-01-01", "2010-12-31"],
    }
    corpus = read_corpus(pd.DataFrame(rows), keep=keep)
    assert "".join(corpus["id"]) == ids
    assert corpus.attrs["accounts"]["not kept"] == 3 - len(ids)


def test_recode_and_columns():
    rows = pd.DataFrame({"Rede": ["a", "b"], "Partei": ["lp ", "NATS"], "Code": ["law", "Crime"]})
    corpus = read_corpus(
        rows,
        columns={"text": "Rede", "party": "Partei", "frame": "Code"},
        recode={"party": {"LP": "Coalition", "Nats": "Coalition"}, "frame": {"Law": "Legality"}},
    )
    assert corpus.party.tolist() == ["Coalition"] * 2
    assert corpus.frame.tolist() == ["Legality", "Crime"]
    with pytest.raises(InputError, match='no column "cod". Did you mean "code"'):
        read_corpus(rows, columns={"text": "Rede", "frame": "Cod"})


def test_joined_passages_become_spans():
    rows = pd.DataFrame(
        {"id": ["a"], "text": ["It costs\na lot. It’s a crime."], "frame": ["Crime"]}
    )
    marks = pd.DataFrame({"id": "a", "passage": ["costs a lot", "it's a crime"], "frame": [1, 7]})
    corpus = read_corpus(rows, "mfc", join=marks)
    assert corpus.spans[0] == [(3, 14, "Economic"), (16, 28, "Crime")]
    assert corpus.frame[0] == "Crime"
    with pytest.raises(InputError, match="is not in the text"):
        read_corpus(rows, "mfc", join=marks.assign(passage="elsewhere"))


def test_a_join_whose_rows_have_shifted_is_refused():
    sheet = pd.DataFrame({"id": [1], "text": ["text 1"], "frame": ["Crime"]})
    with pytest.raises(InputError, match="not the text that has the id"):
        read_corpus(table(party=["a", "b"]), join=sheet)


def test_every_row_is_accounted_for():
    rows = pd.DataFrame(
        {
            "id": ["a", "b", "c", "d", "d", "e"],
            "text": ["x", " ", "y", "z", "z", "w"],
            "frame": ["Crime", "Crime", "", "Crime", "Policy", "Irrelevant"],
        }
    )
    corpus = read_corpus(rows)
    accounts = corpus.attrs["accounts"]
    assert corpus["id"].tolist() == ["a", "c", "d", "e"]
    assert accounts.pop("rows read") == sum(accounts.values()) == 6
    assert accounts["no text"] == accounts["disputed"] == accounts["irrelevant"] == 1


VOTES = {
    "a": ["Crime", "Crime", "Crime", "Crime"],
    "b": ["Crime", "Policy", "Policy", "Policy"],
    "c": ["Crime", "Policy", "", ""],
    "final": ["", "", "", "Health"],
}


def test_coders_as_columns_or_rows():
    wide = read_corpus(table(**VOTES), columns={"frame": ["A", "B", "C"]})
    rows = table(**VOTES).melt(["text", "final"], var_name="coder", value_name="frame")
    pd.testing.assert_frame_equal(read_corpus(rows), wide)
    assert wide.frame.tolist() == ["Crime", "Policy", "Crime | Policy", "Health"]
    assert analysis.disputes(wide).coders.tolist() == ["a: Crime, b: Policy"]
    assert analysis.confused_frames(wide).to_numpy().tolist() == [["Crime", "Policy", 3]]
    # Six Crime and four Policy votes; each of three texts adds 2 to the disagreeing pairs.
    assert analysis.agreement(wide).alpha[0] == pytest.approx(1 - 9 * 6 / (2 * 6 * 4))


def test_two_digit_years_and_weekdays():
    dates = read_corpus(table(date=["13/03/72", "Mon 03/04/2017", "3-Apr-70"])).date
    assert dates.astype(str).tolist() == ["1972-03-13", "2017-04-03", "1970-04-03"]


def test_an_exact_value_keeps_only_itself():
    parties = table(party=["Liberal", "Liberal Democrats", "liberal "])
    assert read_corpus(parties, keep={"party": "Liberal"})["id"].tolist() == ["1", "3"]


def test_a_passage_column_beside_each_texts_frame_loses_no_frame():
    sheet = pd.DataFrame({"id": [1, 2], "frame": ["Crime", "Policy"], "passage": ["text", ""]})
    corpus = read_corpus(table(party=["a", "b"]), join=sheet)
    assert corpus.frame.tolist() == ["Crime", "Policy"]
    assert corpus.spans.tolist() == [[(0, 4, "Crime")], []]


def test_a_repeated_row_is_not_a_second_coder():
    rows = pd.DataFrame({"id": "a", "text": "x", "frame": ["Crime", "Crime"]})
    assert "coders" not in read_corpus(rows)


@pytest.mark.parametrize(
    "typed",
    [
        ["Quality of life"],
        "['Quality of life']",
        'c("Quality of life")',
        {"choices": ["Quality of life"]},
        [10],
        "__label__quality-of-life",
        "Quality.of.life",
        "[10] Quality of life",
        "10 = Quality of life",
        "Quality of life (10)",
        "Quality of life primary",
        r"Nodes\\Frames\\Quality of life",
        "Frames > Quality of life",
        "10.00",
    ],
    ids=str,
)
def test_frames_as_other_programs_write_them(typed):
    blanks = [[], "[]", "NA", "nan", "<NA>", "NULL", ".", "character(0)"]
    frames = read_corpus(table(frame=[typed, *blanks]), "mfc").frame
    assert frames[0] == "Quality of life" and frames[1:].isna().all()


def test_a_list_is_recoded_and_several_frames_are_no_dispute():
    assert (
        read_corpus(table(frame=[["Law"]]), recode={"frame": {"law": "Crime"}}).frame[0] == "Crime"
    )
    with pytest.raises(InputError, match="row 1: .* lists several frames"):
        read_corpus(table(frame=[["Crime", "Policy"]]))
