"""The notebooks that `init` wrote in framestudy 0.1."""

import shutil
from pathlib import Path

import nbformat
import pandas as pd
import planted
import pytest
from nbformat.v4 import new_code_cell

from framestudy import cli
from framestudy.report.upgrade import read_current

OLD = Path(__file__).parent / "stored/notebooks-0.1"


@pytest.fixture
def folder(tmp_path):
    shutil.copytree(OLD, tmp_path / "notebooks")
    planted.study_file(tmp_path, planted.corpus(30, ["farms"], ["news"]), apply={"model": "svm"})
    return tmp_path


def edit(path, place, code):
    notebook = nbformat.read(path, 4)
    notebook.cells.insert(place, new_code_cell(code))
    nbformat.write(notebook, path)


def run(folder):
    return cli.main(["run", str(folder / "study.yml"), "--out", str(folder / "out")])


def test_they_still_run_with_the_cells_added_at_their_end(folder):
    edit(folder / "notebooks/06_apply.ipynb", 99, "page.say([f'I have {len(labels)} labels'])")
    before = (folder / "notebooks/06_apply.ipynb").read_bytes()
    assert run(folder) == 0
    assert "I have 30 labels" in (folder / "out/06_apply.html").read_text("utf-8")
    assert len(pd.read_csv(folder / "out/labels.csv")) == 30
    assert (folder / "notebooks/06_apply.ipynb").read_bytes() == before


@pytest.mark.parametrize(
    ("place", "code"), [(5, "shares = shares[:9]"), (99, "analysis.fits(study)")]
)
def test_any_other_edit_is_never_passed_over_or_lost(folder, place, code, capsys, empty_cache):
    path = folder / "notebooks/06_apply.ipynb"
    edit(path, place, code)
    before = path.read_bytes()
    assert run(folder) == 2 and not empty_cache.exists()
    said = capsys.readouterr().err
    assert (
        "06_apply.ipynb" in said and "from framestudy import Page" in said and "--upgrade" in said
    )
    shutil.copy(path, folder / "notebooks/08_mine.ipynb")
    assert cli.main(["init", str(folder), "--upgrade"]) == 0
    said = capsys.readouterr().out
    assert "Copy your edits" in said and "08_mine.ipynb is your own" in said
    assert (folder / "notebooks/before-upgrade/06_apply.ipynb").read_bytes() == before
    assert (folder / "notebooks/08_mine.ipynb").read_bytes() == before
    assert read_current(path) == nbformat.read(path, 4) and "../study.yml" in path.read_text(
        "utf-8"
    )


@pytest.mark.parametrize(
    ("line", "step"),
    [
        ("from framestudy import analysis, findings", "cells of the notebooks"),
        ("from framestudy.page import Page", "from framestudy import Page"),
        ("import framestudy.apply", r"study.labels\(\)"),
    ],
)
def test_an_import_that_has_moved_names_the_step(line, step):
    with pytest.raises(ImportError, match=f"{step}.*--upgrade"):
        exec(line, {})
