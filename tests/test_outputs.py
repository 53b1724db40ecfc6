"""What framestudy writes is never mixed, lost, or read back as a corpus."""

import json
import os
import shutil
import subprocess
from functools import partial
from pathlib import Path

import pandas as pd
import planted
import pytest
from filelock import FileLock, Timeout
from nbconvert.filters import markdown2html
from test_faults import contents, quick_study
from test_labelling import MODEL, NEW, ROWS

from framestudy import InputError, cli, disk, label, load_study, read_corpus, train
from framestudy.report import publish, runner
from framestudy.study.drawing import draw_sample


def build(out, include_text=True, **files):
    with publish.drafting(out, include_text) as draft:
        for name, words in files.items():
            (draft / f"{name}.csv").write_text(words)


def test_processes_with_different_caches_take_turns(tmp_path):
    planted.corpus(3000).to_csv(tmp_path / "in.csv", index=False)
    command = planted.command(
        "label", tmp_path / "in.csv", "--out", tmp_path / "out.csv", "--model", MODEL
    )
    both = [
        subprocess.Popen(command, env=os.environ | {"FRAMESTUDY_CACHE": str(tmp_path / name)})
        for name in "ab"
    ]
    assert sorted(process.wait() for process in both) == [0, 2]
    assert pd.read_csv(tmp_path / "out.csv")["id"].equals(pd.read_csv(tmp_path / "in.csv")["id"])


def test_a_lock_holds_whatever_the_cache(tmp_path, monkeypatch):
    monkeypatch.setattr(disk, "FileLock", partial(FileLock, timeout=0))
    with publish.drafting(tmp_path / "out"):
        monkeypatch.setenv("FRAMESTUDY_CACHE", str(tmp_path / "other"))
        with pytest.raises(Timeout):
            build(tmp_path / "out")


def test_earlier_output_in_a_folder_is_no_corpus(tmp_path, monkeypatch):
    folder = tmp_path / "data"
    folder.mkdir()
    NEW.to_csv(folder / "texts.csv", index=False)
    assert (
        label(folder, folder / "one.csv", MODEL) == label(folder, folder / "two.csv", MODEL) == 24
    )
    assert label(sorted(folder.glob("*.csv")), tmp_path / "three.csv", MODEL) == 24
    train(folder, folder / "model", "svm")
    draw_sample(load_study({"corpora": [folder]}), 5, folder / "coded.xlsx")
    for out in (folder, folder / "report"):
        build(out, labels="text\nx\n")
        (out / "labels.csv").write_text("text\nedited\n")
        build(out, labels="text\nx\n")
    for path in (folder, folder / "**" / "*.csv"):
        assert read_corpus(path)["id"].tolist() == NEW["id"].tolist()
    assert len(read_corpus(folder / "one.csv")) == 24
    monkeypatch.setenv("FRAMESTUDY_CACHE", str(tmp_path / "other"))
    with pytest.raises(InputError, match="one.csv looks like labels"):
        read_corpus(folder)


def test_train_keeps_an_edited_card_and_only_that(tmp_path):
    train(ROWS, tmp_path / "m", "svm")
    train(NEW, tmp_path / "m", "svm")
    assert len(list((tmp_path / "m").glob("*.md"))) == 1
    older = Path(shutil.copytree(MODEL, tmp_path / "older"))
    for folder in (tmp_path / "m", older):
        (folder / "README.md").write_text("My notes")
        train(ROWS, folder, "svm")
        assert next(folder.glob("README (edited *).md")).read_text() == "My notes"


def test_names_in_a_card_stay_text(tmp_path):
    name = "<img src=x> ![a](http://b.c) *d* `e`\n\n# f"
    book = pd.DataFrame({"name": [name, "Crime", "Health"]})
    train(ROWS.replace("Economic", name).assign(issue=name), tmp_path / "m", "svm", book)
    page = markdown2html((tmp_path / "m/README.md").read_text("utf-8"))
    assert page.count("&lt;img src=x&gt; ![a](http://b.c) *d* `e` # f") == 2


@pytest.mark.parametrize("held", ["a", "b", "stale", "edited"])
def test_a_file_that_is_held_open_leaves_the_whole_earlier_report(held, tmp_path, monkeypatch):
    build(tmp_path, a="old", b="old", stale="old", edited="old")
    (tmp_path / "edited.csv").write_text("mine")
    before = contents(tmp_path)

    def refusing(action):
        def as_on_windows(*paths, **options):
            if tmp_path / f"{held}.csv" in paths:
                raise PermissionError(13, "in use by another process")
            return action(*paths, **options)

        return as_on_windows

    with monkeypatch.context() as patch, pytest.raises(InputError, match=f"{held}.csv cannot be"):
        patch.setattr(Path, "replace", refusing(Path.replace))
        patch.setattr(Path, "unlink", refusing(Path.unlink))
        build(tmp_path, a="new", b="new", added="new", edited="new")
    assert contents(tmp_path) == before


def test_a_report_without_text_keeps_no_edited_file_that_has_some(tmp_path):
    build(tmp_path, labels="texts", scores="numbers")
    for name in ("labels", "scores"):
        (tmp_path / f"{name}.csv").write_text("mine")
    with pytest.raises(InputError, match="labels.csv has your edits and may hold texts"):
        build(tmp_path, False, labels="no texts")
    build(tmp_path, labels="texts")
    with pytest.raises(InputError, match=r"labels \(edited .*Move it"):
        build(tmp_path, False, labels="no texts")
    next(tmp_path.glob("labels (*")).unlink()
    build(tmp_path, False, labels="no texts")
    assert (tmp_path / "labels.csv").read_text() == "no texts"


def test_files_that_are_saved_during_a_run_do_not_reach_its_pages(tmp_path, monkeypatch):
    cell = "import framestudy; s = framestudy.load_study(study); "
    cell += "print('N', len(s.corpus), len(s.codebook.frames))"
    run, fill = quick_study(tmp_path, cell, codebook="book.csv"), runner.fill_cache
    (tmp_path / "book.csv").write_text("name\nEconomic\nCrime\nHealth\n")
    checksum = disk.file_checksum(tmp_path / "texts.csv")

    def saving(*given):
        NEW.to_csv(tmp_path / "texts.csv", index=False)
        (tmp_path / "book.csv").write_text("name\nEconomic\nCrime\nHealth\nMore\n")
        return fill(*given)

    monkeypatch.setattr(runner, "fill_cache", saving)
    assert cli.main(run) == 0
    assert len(pd.read_csv(tmp_path / "out/predictions.csv")) == 40
    assert "No notebook saved scores.csv" in (tmp_path / "out/index.html").read_text("utf-8")
    assert "N 40 3" in (tmp_path / "out/01_explore.html").read_text("utf-8")
    assert json.loads((tmp_path / "out/run.json").read_text())["inputs"][0]["sha256"] == checksum
    assert len(load_study(run[1]).corpus) == 24


def test_a_reference_that_no_regime_can_run_gives_way(tmp_path):
    models = [{"model": "lexicon", "regimes": ["AIAC"]}, "svm", "majority"]
    run = quick_study(tmp_path, models=models)
    (tmp_path / "notebooks/05_cross_context.ipynb").unlink()
    assert cli.main(run) == 0
    assert set(pd.read_csv(tmp_path / "out/comparisons.csv").reference) == {"svm"}
