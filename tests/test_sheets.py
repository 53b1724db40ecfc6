"""A code stays with the text that its coder saw, whatever then happens to the files."""

import json
import shutil
import textwrap
import zipfile

import docx
import pandas as pd
import planted
import pytest
from test_labelling import ROWS, STORED, overall_shares, rewrite

from framestudy import InputError, load_study
from framestudy.coding.sheet import read_design
from framestudy.corpus.formats.spreadsheets import read_sheets
from framestudy.study.drawing import draw_sample

OPENING = "Madam Speaker, I ask unanimous consent to address the House for one minute. "
TEXTS = planted.corpus(90, ["farms"], ["news"]).assign(party=["big", "big", "small"] * 30)
TEXTS["text"] = OPENING + TEXTS.text
TRUTH = dict(zip(TEXTS.text, TEXTS.frame, strict=True))
NUMBERED, NAMED = TEXTS[["text", "party"]], TEXTS[["id", "text", "party"]]
NEW = planted.corpus(90, ["roads"], ["news"], seed=1).assign(party="big")


def study(folder, table, *others, **entry):
    table.to_csv(folder / "texts.csv", index=False)
    corpora = [{"path": folder / "texts.csv", **entry}, *others]
    return load_study({"corpora": corpora, "apply": {"by": "party"}})


def code(sheets):
    for row in sheets["coding"][1:]:
        row[1] = TRUTH.get(row[2], "Policy")


def to_format_1(sheets):
    record = json.loads(sheets["design"][2][0])
    kept = {key: record[key] for key in ("seed", "strata", "limits", "population", "keep")}
    sheets["design"][2][0] = json.dumps(kept | {"format": 1})


def drawn(folder, table, version=2, strata=("party",)):
    """A coded sheet of 24. Format 1 drew by id, even where that was a row's number."""
    if version == 1 and "id" not in table:
        table = table.assign(id=range(1, len(table) + 1))
    draw_sample(study(folder, table), 24, folder / "coded.xlsx", list(strata))
    return rewrite(folder / "coded.xlsx", code, *[to_format_1] * (version == 1))


def sampled(study):
    """The sample's texts, once each is seen to have its own frame and no other text has one."""
    corpus, design = study.corpus, study.reading.design
    assert corpus.frame[design.sampled].tolist() == [
        TRUTH.get(text, "Policy") for text in corpus.text[design.sampled]
    ]
    assert corpus.frame[~design.sampled & corpus.party.ne("")].isna().all()
    return sorted(zip(corpus.text[design.sampled], corpus.party[design.sampled], strict=True))


def shuffled(table):
    return table.sample(frac=1, random_state=0)


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize("table", [NUMBERED, NAMED], ids=["no ids", "own ids"])
@pytest.mark.parametrize("change", ["sorted", "second entry", "prefix", "all three"])
def test_a_sheet_outlasts_changes_to_the_study_and_can_be_topped_up(
    version, table, change, tmp_path
):
    sheet = drawn(tmp_path, table, version)
    before = sampled(study(tmp_path, table, join=sheet))
    table = shuffled(table) if change in ("sorted", "all three") else table
    others = [ROWS[["text", "frame"]]] if change in ("second entry", "all three") else []
    entry = {"id_prefix": "a:"} if change in ("prefix", "all three") else {}
    changed = study(tmp_path, table, *others, join=sheet, **entry)
    assert sampled(changed) == before and len(before) == 24
    assert draw_sample(changed, 50, tmp_path / "more.xlsx", earlier=sheet) == 50
    more = rewrite(tmp_path / "more.xlsx", code)
    after = sampled(study(tmp_path, shuffled(table), *others, join=more, **entry))
    assert set(before) < set(after) and [party for _, party in after].count("big") == 25


def test_copies_keep_their_own_rows_when_sorted(tmp_path):
    table = pd.concat([NUMBERED[:30].assign(party=party) for party in ("big", "small", "third")])
    sheet = drawn(tmp_path, table)
    before = sampled(study(tmp_path, table, join=sheet))
    assert sampled(study(tmp_path, shuffled(table), join=sheet)) == before and len(before) == 24


def without_texts(sheets):
    sheets["coding"] = [row[:2] for row in sheets["coding"]]


def test_a_sheet_without_its_texts_is_tied_by_its_design_or_refused(tmp_path):
    sheet = rewrite(drawn(tmp_path, NUMBERED), without_texts)
    assert len(sampled(study(tmp_path, shuffled(NUMBERED), join=sheet))) == 24
    sheet.unlink()
    sheet = rewrite(drawn(tmp_path, NUMBERED, 1), without_texts)
    with pytest.raises(InputError, match="give it a column `id`"):
        study(tmp_path, shuffled(NUMBERED), join=sheet).read()
    assert len(sampled(study(tmp_path, NUMBERED.assign(id=range(1, 91)), join=sheet))) == 24


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize("table", [NUMBERED, NAMED], ids=["no ids", "own ids"])
def test_a_text_that_changed_at_its_end_is_refused_until_the_coder_has_seen_it(
    version, table, tmp_path
):
    sheet = drawn(tmp_path, table, version)
    old = read_sheets(sheet)["coding"][1][2]
    changed = study(tmp_path, table.replace(old, f"{old} Or not."), join=sheet)
    with pytest.raises(InputError, match="row 2: .* not in the corpus word for word"):
        changed.read()

    def paste(sheets):
        sheets["coding"][1][2] += " Or not."

    rewrite(sheet, paste)
    assert changed.reading.design.sampled.sum() == changed.corpus.frame.count() == 24


def test_a_sheet_whose_columns_were_sorted_apart_is_refused(tmp_path):
    def swap(sheets):
        _, first, second, *_ = sheets["coding"]
        first[2], second[2] = second[2], first[2]

    sheet = rewrite(drawn(tmp_path, NUMBERED), swap)
    with pytest.raises(InputError, match="sorted without the rest"):
        study(tmp_path, NUMBERED, join=sheet).read()


@pytest.mark.parametrize("version", [1, 2])
def test_deleted_rows_are_noticed_in_a_sorted_corpus(version, tmp_path):
    sheet = rewrite(drawn(tmp_path, NUMBERED, version, []), lambda sheets: sheets["coding"].pop(3))
    with pytest.raises(InputError, match="lacks 1 of the texts drawn"):
        study(tmp_path, shuffled(NUMBERED), join=sheet).read()


def test_texts_that_are_added_in_front_get_their_chance(tmp_path):
    sheet, grown = drawn(tmp_path, NUMBERED), pd.concat([NEW[["text", "party"]], NUMBERED])
    with pytest.raises(InputError, match="corpus has grown. Draw them"):
        study(tmp_path, grown, join=sheet).read()
    draw_sample(study(tmp_path, grown, join=sheet), 24, tmp_path / "more.xlsx", earlier=sheet)
    after = sampled(study(tmp_path, grown, join=rewrite(tmp_path / "more.xlsx", code)))
    assert 8 < sum(text not in TRUTH for text, _ in after) < 30
    sheet.unlink()
    with pytest.raises(InputError, match="new texts cannot be found"):
        study(tmp_path, grown, join=drawn(tmp_path, NUMBERED, 1)).read()


def test_one_sheet_over_two_entries_that_share_texts_and_ids(tmp_path):
    entries = [{"path": NAMED}, {"path": NAMED.assign(party="other"), "id_prefix": "b:"}]
    draw_sample(load_study({"corpora": entries}), 40, tmp_path / "coded.xlsx")
    sheet = rewrite(tmp_path / "coded.xlsx", code)
    joined = load_study({"corpora": [entry | {"join": sheet} for entry in entries]})
    assert len(sampled(joined)) == 40 and joined.reading.design.stratum.nunique() == 1


def test_two_sheets_of_one_name_are_two_strata(tmp_path):
    entries = []
    for frame, n in {"Crime": 450, "Health": 50}.items():
        table = planted.corpus(n, [frame], ["news"], n).drop(columns="frame")
        sheet = tmp_path / frame / "coded.xlsx"
        draw_sample(load_study({"corpora": [table]}), 25, sheet)
        rewrite(sheet, lambda s, f=frame: [row.__setitem__(1, f) for row in s["coding"][1:]])
        entries.append({"path": table, "join": sheet})
    shares = overall_shares({"corpora": entries, "apply": {"model": "majority"}})
    assert shares.share["Crime"] == pytest.approx(0.9)


def test_a_sheet_in_format_1_opens_where_a_document_now_reads_longer(tmp_path):
    def documents(*words):
        document = docx.Document()
        document.add_paragraph(" ".join(words))
        document.save(tmp_path / "a.docx")

    documents("Rents in rose.")
    draw_sample(load_study({"corpora": [tmp_path / "a.docx"]}), 1, tmp_path / "coded.xlsx")
    sheet = rewrite(tmp_path / "coded.xlsx", code, to_format_1)
    documents("Rents in", "Sydney", "rose.")
    assert (
        load_study({"corpora": [{"path": tmp_path / "a.docx", "join": sheet}]}).corpus.frame[0]
        == "Policy"
    )


@pytest.mark.parametrize("version", [1, 2])
def test_a_stored_sheet_still_opens(version, tmp_path):
    sheet = shutil.copy(STORED / f"sheet-format-{version}.xlsx", tmp_path / "coded.xlsx")
    table = ROWS.drop(columns=["frame", "id"] if version == 2 else "frame")
    reading = load_study({"corpora": [{"path": table, "join": sheet}]}).reading
    coded = reading.corpus.frame.notna()
    assert read_design(sheet).format == version and coded.sum() == 10
    assert reading.design.sampled.equals(coded)
    assert reading.corpus.frame[coded].equals(ROWS.frame[coded])


def test_every_line_of_a_text_shows_and_any_code_can_be_typed(tmp_path):
    texts = ["A sentence of a long speech. " * 500, "Yes.\r\n\r\n" * 99, "房租翻了一番" * 900]
    table = pd.DataFrame({"text": [*texts, "=_x000D_ \x0b'odd'\x00"]})
    draw_sample(load_study({"corpora": [table]}), 4, tmp_path / "a.xlsx")
    for row in read_sheets(tmp_path / "a.xlsx")["coding"][1:]:
        for part in row[2:]:
            width = 50 if "房" in part else 100
            assert sum(len(textwrap.wrap(line, width)) or 1 for line in part.split("\n")) <= 27
    joined = load_study({"corpora": [{"path": table, "join": tmp_path / "a.xlsx"}]})
    assert joined.reading.design.sampled.all() and "text, part 2" not in joined.corpus
    xml = zipfile.ZipFile(tmp_path / "a.xlsx").read("xl/worksheets/sheet1.xml")
    assert b"<dataValidation " in xml and b"showErrorMessage" not in xml and b"goes on" in xml
    assert xml.count(b'ht="390" customHeight') == 3


def test_format_1_cannot_place_copies_in_their_strata_once_sorted(tmp_path):
    table = NUMBERED.assign(text=[NUMBERED.text[0]] * 60 + list(NUMBERED.text[60:]))
    sheet = drawn(tmp_path, table, 1)
    assert len(sampled(study(tmp_path, table, ROWS[["text", "frame"]], join=sheet))) == 24
    with pytest.raises(InputError, match="copies in several strata"):
        study(tmp_path, table.sort_values("party"), join=sheet).read()


def test_format_1_opens_though_it_drew_rows_that_are_no_texts(tmp_path):
    drew = pd.DataFrame({"id": [1, 2, 3], "text": ["Why?", "NA", "Rents"], "party": "big"})
    draw_sample(study(tmp_path, drew), 3, tmp_path / "coded.xlsx")
    sheet = rewrite(tmp_path / "coded.xlsx", code, to_format_1)
    (tmp_path / "r.csv").write_text('"key","text"\n"Response ID","Why?"\n"a",NA\n"b","Rents"\n')
    reading = load_study({"corpora": [{"path": tmp_path / "r.csv", "join": sheet}]}).reading
    assert reading.corpus.text.tolist() == ["Rents"] and reading.design.sampled.all()


def test_mending_uncoded_texts_draws_no_more_and_gives_them_no_second_chance(tmp_path):
    sheet = drawn(tmp_path, NUMBERED)
    before = sampled(study(tmp_path, NUMBERED, join=sheet))
    mend = ~NUMBERED.text.isin([text for text, _ in before]) & (NUMBERED.index % 2 == 0)
    mended = NUMBERED.assign(text=NUMBERED.text.mask(mend, NUMBERED.text + " Mended."))
    assert sampled(study(tmp_path, mended, join=sheet)) == before
    draw_sample(study(tmp_path, mended, join=sheet), 44, tmp_path / "more.xlsx", earlier=sheet)
    after = sampled(study(tmp_path, mended, join=rewrite(tmp_path / "more.xlsx", code)))
    assert len(after) == 44 and 5 <= sum("Mended" in text for text, _ in after) <= 15


@pytest.mark.parametrize("version", [1, 2])
def test_a_row_may_be_deleted_with_its_text(version, tmp_path):
    sheet = drawn(tmp_path, NUMBERED, version)
    fewer = NUMBERED[NUMBERED.text != read_sheets(sheet)["coding"][1][2]]
    with pytest.raises(InputError, match="row 2: .* If you removed it, delete this row"):
        study(tmp_path, fewer, join=sheet).read()
    rewrite(sheet, lambda sheets: sheets["coding"].pop(1))
    assert len(sampled(study(tmp_path, fewer, join=sheet))) == 23
    for n in (30, 40):
        earlier, sheet = sheet, tmp_path / f"{n}.xlsx"
        draw_sample(study(tmp_path, fewer, join=earlier), n, sheet, earlier=earlier)
        fewer = fewer[fewer.text != read_sheets(sheet)["coding"][1][2]]
        rewrite(sheet, code, lambda sheets: sheets["coding"].pop(1))
        assert len(sampled(study(tmp_path, fewer, join=sheet))) == n - 1
