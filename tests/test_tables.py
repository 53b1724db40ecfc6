"""Tables as people save them give the clean file's corpus, or a message that names the cause."""

import json
import re
import zipfile

import docx
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from framestudy import InputError, read_corpus
from framestudy.corpus.formats.cells import MOST_CHARACTERS
from framestudy.corpus.writing import to_csv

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


def texts_of(path, contents, **options):
    path.write_bytes(contents if isinstance(contents, bytes) else contents.encode())
    return read_corpus(path, **options).text.tolist()


GERMAN = ["Die Mieten in München sind höher als je zuvor", "Grüße aus Köln – „schön“ wär’s"]


@pytest.mark.parametrize(
    ("texts", "encoding"),
    [
        (GERMAN, "cp1252"),
        *((["Rents rose."] * 60 + [word], "cp1252") for word in ["café", "Müller", "€5", "25°C"]),
        (["It costs\xa0more now – €5."] * 300, "cp1252"),
        (["It costs £5."], "cp1252"),
        (["Цены на жильё выросли вдвое за год", "Полиция так и не приехала"], "cp1251"),
        (["房租翻了一番，工资却没有增长", "警察一直没有来"], "gbk"),
    ],
)
def test_older_encodings(texts, encoding, tmp_path):
    assert texts_of(tmp_path / "a.csv", "\r".join(["text", *texts]).encode(encoding)) == texts


@pytest.mark.parametrize("stray", [b"\x92", b"\xe9", b"\xf0\x9f"])
@pytest.mark.parametrize("rows", [1, 40, 2000])
def test_a_stray_byte_in_utf8_is_named_by_its_line(stray, rows, tmp_path):
    contents = ("text\n" + "We don’t.\n" * rows).encode() + b"Rents " + stray + b" rose\n"
    with pytest.raises(InputError, match=f'a.csv, line {rows + 2}: a byte after "Rents "'):
        texts_of(tmp_path / "a.csv", contents)


@pytest.mark.parametrize("text", ["We don’t.", "A café.", " ".join(GERMAN * 30)], ids=len)
def test_mac_roman_is_not_misread(text, tmp_path):
    with pytest.raises(InputError, match="encoding is unsure"):
        texts_of(tmp_path / "a.txt", text.encode("mac-roman"))


def test_a_file_in_two_encodings_is_refused(tmp_path):
    with pytest.raises(InputError, match="line 22"):
        texts_of(tmp_path / "a.csv", ("text\n" + "Mühe\n" * 20).encode() + b"M\xfche\n" * 40)


def test_a_cut_emoji_costs_only_itself(tmp_path):
    record = '{"text": "Rents \\ud83d\\ude21\\ud83d", "tags": ["\\ud83d"]}'
    for name, contents in {"a.jsonl": record, "a.json": f"[{record}]"}.items():
        assert texts_of(tmp_path / name, contents) == ["Rents 😡\ufffd"]


def test_line_ends_inside_a_cell_are_counted_by_spans(tmp_path):
    contents = 'text,spans\r\n"One.\r\n\r\nRents rose.","[[8, 13, ""Economic""]]"\r\n'
    [text] = texts_of(tmp_path / "a.csv", contents)
    [(start, end, _)] = read_corpus(tmp_path / "a.csv").spans[0]
    assert text[start:end] == "Rents"


def test_a_lone_quotation_mark_loses_no_row(tmp_path):
    texts = ['"Rents rose', "Wages fell", 'by 5"', '"No," she said', '"']
    lines = [f"{number}\t{text}\n" for number, text in enumerate(texts, 1)]
    assert texts_of(tmp_path / "a.tsv", "id\ttext\n" + "".join(lines)) == texts
    for name, contents in {
        "ragged.tsv": "id\ttext\tframe\n" + "".join(lines[:3]),
        "a.csv": "id,text\n" + "".join(lines[:3]).replace("\t", ","),
    }.items():
        with pytest.raises(InputError, match="row 2: a quote mark joins 3 lines"):
            texts_of(tmp_path / name, contents)


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize("row_names", ['"",', ""], ids=["write.csv", "write.table"])
def test_tables_from_r(separator, row_names, tmp_path):
    contents = row_names + '"id","text","party"\n"1",1,"Rents",NA\n"2",2,NA,"L"\n"3",3,"NA","NA"\n'
    assert texts_of(tmp_path / "a.csv", contents.replace(",", separator)) == ["Rents", "NA"]
    assert read_corpus(tmp_path / "a.csv").party.tolist() == ["", "NA"]


@pytest.mark.parametrize(
    "more",
    [
        'Response ID,Why?\n"{""ImportId"":""_recordId""}","{""ImportId"":""QID4_TEXT""}"\n',
        "Response ID,Why?\n",
        ",Open-Ended Response\n",
        "ResponseId,Q4\n",
    ],
    ids=["Qualtrics", "Qualtrics for Excel", "SurveyMonkey", "files run together"],
)
def test_further_header_rows_are_no_texts(more, tmp_path):
    contents = f"ResponseId,Q4\n{more}R_1,It costs too much\n"
    columns = {"text": "Q4", "id": "ResponseId"}
    assert texts_of(tmp_path / "a.csv", contents, columns=columns) == ["It costs too much"]


def workbook(path, edit):
    with pd.ExcelWriter(path, engine="xlsxwriter") as writer:
        pd.DataFrame({"text": list("abcd"), "frame": ""}).to_excel(writer, index=False)
        edit(writer.book.worksheets()[0])
    return path


def test_a_frame_merged_over_rows_codes_them_all(tmp_path):
    merged = workbook(tmp_path / "a.xlsx", lambda page: page.merge_range("B2:B4", "Crime"))
    cell = '<t:table-cell o:value-type="string" {}><x:p>{}</x:p></t:table-cell>'.format
    spanning, covered = cell('t:number-rows-spanned="3"', "Crime"), "<t:covered-table-cell/>"
    frames = [cell("", "frame"), spanning, covered, covered, ""]
    rows = [
        f"<t:table-row>{cell('', a)}{b}</t:table-row>"
        for a, b in zip(["text", *"abcd"], frames, strict=True)
    ]
    spaces = " ".join(
        f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"'
        for n in ("office", "table", "text")
    )
    sheet = f'<t:table t:name="s">{"".join(rows)}</t:table>'
    xml = f"<o:document-content {spaces}>{sheet}</o:document-content>"
    with zipfile.ZipFile(tmp_path / "a.ods", "w") as ods:
        ods.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        ods.writestr("META-INF/manifest.xml", "<manifest/>")
        names = {"o": "office", "t": "table", "x": "text"}
        ods.writestr("content.xml", re.sub(r"\b([otx]):", lambda m: f"{names[m[1]]}:", xml))
    for path in (merged, tmp_path / "a.ods"):
        assert read_corpus(path).frame.fillna("").tolist() == ["Crime"] * 3 + [""]


def test_an_error_in_a_cell_is_not_a_blank(tmp_path):
    path = workbook(
        tmp_path / "a.xlsx", lambda page: page.write_formula("B3", "=NA()", None, "#N/A")
    )
    with pytest.raises(InputError, match='row 3: "#N/A" is not a frame'):
        read_corpus(path)


def test_word_gives_every_word_that_it_shows_once(tmp_path):
    def run(words):
        return f'<w:r><w:t xml:space="preserve">{words}</w:t></w:r>'

    box = f"<w:txbxContent><w:p>{run('A box.')}</w:p></w:txbxContent>"
    prompt = "<w:sdtPr><w:showingPlcHdr/></w:sdtPr>"
    inside = [
        run("Rents in "),
        f"<w:smartTag><w:smartTag>{run('Sydney')}</w:smartTag></w:smartTag>",
        f"<w:sdt><w:sdtContent>{run(' rose')}</w:sdtContent></w:sdt>",
        f"<w:sdt>{prompt}<w:sdtContent>{run('Type')}</w:sdtContent></w:sdt>",
        f"<w:moveFrom>{run(' gone')}</w:moveFrom><w:fldSimple>{run(' twice.')}</w:fldSimple>",
        f'<w:r xmlns:m="m"><m:Choice>{box}</m:Choice><m:Fallback>{box}</m:Fallback></w:r>',
    ]
    document = docx.Document()
    paragraph = docx.oxml.parse_xml(f"<w:p {docx.oxml.ns.nsdecls('w')}>{''.join(inside)}</w:p>")
    document.element.body.insert(0, paragraph)
    document.save(tmp_path / "a.docx")
    assert read_corpus(tmp_path / "a.docx").text[0] == "Rents in Sydney rose twice.\nA box."


@pytest.mark.parametrize(
    ("contents", "texts"),
    [
        ('"id","text","party"\n"1","Rents","Lab",\n"2","Theft","Con",\n', ["Rents", "Theft"]),
        ('id,text\n1,"Points:\n2,000 people came"\n', ["Points:\n2,000 people came"]),
    ],
)
def test_valid_files_that_look_like_others(contents, texts, tmp_path):
    assert texts_of(tmp_path / "a.csv", contents) == texts


def test_a_lone_quotation_mark_among_short_rows_is_refused(tmp_path):
    with pytest.raises(InputError, match="a quote mark joins 3 lines"):
        texts_of(tmp_path / "a.tsv", 'text\tframe\n"We win\tEconomic\nplain\nsaid he"\tCrime\n')


def test_a_table_inside_a_cell_makes_no_rows(tmp_path):
    with pytest.raises(InputError, match="a quote mark joins 3 lines"):
        texts_of(tmp_path / "a.tsv", 'id\ttext\n1\t"Results\nLabour\t40\nTory\t30"\n2\tx\n')


def test_further_header_rows_are_counted_and_move_no_row_number(tmp_path):
    (tmp_path / "a.csv").write_text("ResponseId,text\nResponse ID,Why?\nR_1,It costs too much\n")
    corpus = read_corpus(tmp_path / "a.csv")
    assert (
        corpus["id"].tolist() == ["2"]
        and corpus.attrs["accounts"]["further rows of the header"] == 1
    )


def test_a_whole_row_merged_over_rows_is_one_row(tmp_path):
    with pd.ExcelWriter(tmp_path / "a.xlsx", engine="xlsxwriter") as writer:
        page = writer.book.add_worksheet()
        page.write_row("A1", ["text", "frame"])
        page.merge_range("A2:A4", "Rents")
        page.merge_range("B2:B4", "Economic")
        page.write_row("A5", ["Theft", "Crime"])
    assert read_corpus(tmp_path / "a.xlsx").text.tolist() == ["Rents", "Theft"]
