"""Tables as people save them give the clean file's corpus, or a message that names the cause."""

import json

import docx
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from framestudy import InputError, read_corpus
from framestudy.tables import MOST_CHARACTERS, to_csv

CLEAN = pd.DataFrame(
    {
        "id": ["007", "8", "9", "10"],
        "text": ['The café’s "rent", it rose;\nagain.', "NA", "None", "Señora paid £5 — twice."],
        "frame": ["Economic", "Crime", "", "Quality of life"],
        "party": ["NA", "Left", "Right", "Left"],
    }
)


def xlsx(table, path, **options):
    with pd.ExcelWriter(path, engine="xlsxwriter") as writer:
        page = writer.book.add_worksheet()
        for r, row in enumerate([*options.get("above", []), table.columns, *table.to_numpy()]):
            for c, value in enumerate(row):
                page.write_string(r, c, value)


def titled(table, path):
    body = table.to_csv(index=False, sep=";").replace("\n8;", "\n;;;\n\n8;")
    path.write_text("My coding, final version\n\n" + body, encoding="utf-8")


FORMS = {
    "a.csv": lambda t, p: t.to_csv(p, index=False),
    "semicolons.csv": lambda t, p: t.to_csv(p, index=False, sep=";", lineterminator="\r\n"),
    "bom.csv": lambda t, p: t.to_csv(p, index=False, encoding="utf-8-sig"),
    "utf16.tsv": lambda t, p: t.to_csv(p, index=False, sep="\t", encoding="utf-16"),
    "headers.csv": lambda t, p: t.rename(columns=lambda c: f" {c.upper()} ").to_csv(p, index=False),
    "titled.csv": titled,
    "a.jsonl": lambda t, p: t.to_json(p, orient="records", lines=True),
    "a.json": lambda t, p: t.to_json(p, orient="records"),
    "a.parquet": lambda t, p: t.to_parquet(p),
    "a.xlsx": xlsx,
    "titled.xlsx": lambda t, p: xlsx(t, p, above=[["Coding"], []]),
}
WINDOWS = {"windows.csv": lambda t, p: t.to_csv(p, index=False, encoding="cp1252")}


@pytest.mark.parametrize("name", FORMS | WINDOWS)
def test_every_form_gives_the_clean_corpus(name, tmp_path):
    (FORMS | WINDOWS)[name](CLEAN, tmp_path / name)
    corpus = read_corpus(tmp_path / name)
    pd.testing.assert_frame_equal(corpus, read_corpus(CLEAN))
    assert corpus[["id", "text", "party"]].equals(CLEAN[["id", "text", "party"]])
    assert corpus.frame.isna().tolist() == [False, False, True, False]


words = st.text("abcXYZ019 ,;\t\n\"'=|éß中😀\\", min_size=1, max_size=40).filter(str.strip)
rows = st.lists(st.tuples(words, st.sampled_from(["Crime", "Policy", ""])), min_size=1, max_size=6)


@settings(max_examples=60, deadline=None, derandomize=True, database=None)
@given(rows, st.sampled_from(sorted(FORMS)))
def test_any_corpus_in_any_form_reads_back(tmp_path_factory, rows, name):
    table = pd.DataFrame(rows, columns=["text", "frame"]).assign(
        id=lambda t: t.index.map("0{}".format)
    )
    path = tmp_path_factory.mktemp("form") / name
    FORMS[name](table, path)
    corpus = read_corpus(path)
    assert corpus[list(table)].fillna("").to_numpy().tolist() == table.to_numpy().tolist()


def test_a_long_field_and_a_late_accent(tmp_path):
    texts = ["word " * 40_000] * 3 + ["naïve café"]
    pd.DataFrame({"text": texts}).to_csv(tmp_path / "a.csv", index=False)
    corpus = read_corpus(tmp_path / "a.csv")
    assert corpus.text.tolist() == texts
    assert corpus["id"].tolist() == ["1", "2", "3", "4"]
    assert corpus.issue.nunique() == corpus.context.nunique() == 1


def test_a_folder_of_documents_joined_by_file_name(tmp_path):
    (tmp_path / "one.txt").write_text("Rents rose.", encoding="utf-8")
    (tmp_path / "~$lock.docx").write_bytes(b"x")
    document = docx.Document()
    document.add_paragraph("Police came.")
    document.add_table(1, 1).cell(0, 0).text = "They left."
    document.save(tmp_path / "two.docx")
    (tmp_path / "coded.csv").write_text("File,Frame,Party\none.txt,economic,L\ntwo,Crime,R\n")
    corpus = read_corpus(tmp_path, join=tmp_path / "coded.csv")
    assert corpus[["id", "text", "frame", "party"]].to_numpy().tolist() == [
        ["one", "Rents rose.", "Economic", "L"],
        ["two", "Police came.\nThey left.", "Crime", "R"],
    ]


@pytest.mark.parametrize(
    ("name", "contents", "message"),
    [
        ("a.csv", "id,words\n1,x\n", 'no column "text"; it has id, words'),
        ("a.csv", "type,words\nspeech,We act\ntweet,Hi\n", "it has type, words"),
        ("a.csv", "body,content\nx,y\n", "body or content"),
        ("a.csv", "text,Text \nx,y\n", 'two columns named "text"'),
        ("a.csv", "id,text\n1,x\n1,y\n", 'row 3: the id "1" already belongs'),
        ("a.csv", "id,text\n1,one, two\n", "row 2: .* beyond the header"),
        ("a.csv", 'id,text\n1,ok\n2,"cut off\n3,x\n', "row 3: .*quote mark"),
        ("a.csv", "text,frame\nx,3\n", 'row 2: "3" is a number, and no codebook'),
        ("a.csv", "text,date\nx,01/02/2020\n", "day and month cannot be told apart"),
        ("a.csv", "", "no column"),
        ("a.csv", "text\n", "holds no text"),
        ("a.jsonl", '{"text": "x"}\n{"text": "cu', "row 2 is not whole JSON"),
        ("a.json", '{"a": {"text": "cu', "not whole JSON"),
        ("a.xml", "<hansard version='2.2'><speech>", "not whole XML"),
        ("a.xml", '<!DOCTYPE a [<!ENTITY e "x">]><hansard>&e;</hansard>', "entities"),
        ("a.xlsx", "not a zip", "not a whole workbook"),
        ("a.docx", "not a zip", "not a whole Word"),
        ("a.parquet", "PAR1", "not a whole Parquet"),
        ("a.pdf", "%PDF", "cannot be read"),
    ],
)
def test_bad_files_name_the_cause(name, contents, message, tmp_path):
    (tmp_path / name).write_text(contents)
    with pytest.raises(InputError, match=message) as caught:
        read_corpus(tmp_path / name)
    assert name in str(caught.value)


def test_missing_and_oversized_files(tmp_path):
    (tmp_path / "news.txt").write_text("x" * (MOST_CHARACTERS + 1))
    with pytest.raises(InputError, match='Did you mean "news.txt"'):
        read_corpus(tmp_path / "new.txt")
    with pytest.raises(InputError, match="10,000,000 characters"):
        read_corpus(tmp_path / "news.txt")


def test_all_faults_are_listed_at_once(tmp_path):
    (tmp_path / "a.csv").write_text("Title\nid,text,frame,spans\n1,x,Econmic,\n2,y,Crim,\n")
    spans = json.dumps([[0, 9, "Crime"]]).replace('"', '""')
    (tmp_path / "j.csv").write_text(f'id,spans\n1,"{spans}"\n77,\n')
    with pytest.raises(InputError) as caught:
        read_corpus(tmp_path / "a.csv", join=tmp_path / "j.csv")
    first, second, span, lost = caught.value.faults
    assert first == 'a.csv, row 3: "Econmic" is not a frame. Did you mean "Economic"?'
    assert second.startswith("a.csv, row 4")
    assert "j.csv, row 2: the span 0 to 9 lies outside" in span
    assert 'j.csv, row 3: no text has the id "77"' in lost


def test_written_text_is_never_a_formula():
    table = pd.DataFrame({"=x": ["=1+1", "@a", " -b", "-1.5", "fine"], "n": [-1] * 5})
    lines = to_csv(table).decode("utf-8-sig").splitlines()
    assert lines == ["'=x,n", "'=1+1,-1", "'@a,-1", "' -b,-1", "-1.5,-1", "fine,-1"]


def test_a_folder_never_passes_over_a_document(tmp_path):
    for name in ("a.txt", "README.md"):
        (tmp_path / name).write_bytes("We don’t.".encode("cp1252"))
    assert read_corpus(tmp_path).text.tolist() == ["We don’t."]
    (tmp_path / "b.pdf").write_text("x")
    with pytest.raises(InputError, match="b.pdf"):
        read_corpus(tmp_path)
