"""What goes wrong during a run, and what is left afterwards."""

import errno
import signal
import subprocess
import sys
import time
from pathlib import Path

import nbformat
import pandas as pd
import planted
import psutil
import pytest

from framestudy import cli, load_study
from framestudy.models.lexicon import Lexicon
from framestudy.report import publish
from framestudy.study.starter import shipped

posix = pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")


SCORES = """import framestudy as f
study = f.load_study(study)
page, predictions = f.Page(study, out), study.predict()
page.save(predictions, "predictions")
page.save(f.score(predictions), "scores")
page.save(f.compare(predictions), "comparisons")"""


def quick_study(folder, cell="1", **more):
    """A study whose notebooks have one cell."""
    (folder / "notebooks").mkdir(parents=True, exist_ok=True)
    for path in shipped("notebooks").glob("*.ipynb"):
        notebook = nbformat.read(path, 4)
        scoring = path.name.startswith("05") and cell == "1"
        notebook.cells[2:] = [nbformat.v4.new_code_cell(SCORES if scoring else cell)]
        nbformat.write(notebook, folder / "notebooks" / path.name)
    table = planted.corpus(40, ["farms"], ["news"])
    return ["run", str(planted.study_file(folder, table, **more)), "--out", str(folder / "out")]


def contents(folder):
    return {
        p.relative_to(folder).as_posix(): p.read_bytes() for p in folder.rglob("*") if p.is_file()
    }


def wait_for(condition):
    deadline = time.time() + 120
    while not condition():
        assert time.time() < deadline
        time.sleep(0.005)


def test_a_failed_model_leaves_the_others_and_no_stale_page(tmp_path, monkeypatch, empty_cache):
    run, out = quick_study(tmp_path, models=["lexicon", "svm"]), tmp_path / "out"
    assert cli.main(run) == 0 and (out / "02_lexicons-SISC.html").exists()
    (out / "notes.html").write_text("mine")
    monkeypatch.setattr(Lexicon, "_fit", lambda *_: 1 / 0)
    assert cli.main(quick_study(tmp_path, models=["lexicon", "svm"], seed=1)) == 1
    assert set(pd.read_csv(out / "scores.csv").model) == {"svm"}
    assert "lexicon failed, and is left out: ZeroDivisionError" in (out / "index.html").read_text(
        "utf-8"
    )
    assert not list(out.glob("02_*")) and (out / "notes.html").read_text() == "mine"


def test_a_failed_notebook_or_a_full_disk_leaves_the_last_report(tmp_path, monkeypatch, capsys):
    assert cli.main(quick_study(tmp_path)) == 0
    before = contents(tmp_path / "out")
    assert cli.main(quick_study(tmp_path, "1 / 0", seed=1)) == 1
    assert "ZeroDivisionError" in capsys.readouterr().err and contents(tmp_path / "out") == before
    cached, uncached, write = (
        quick_study(tmp_path),
        quick_study(tmp_path / "b", seed=77),
        Path.write_bytes,
    )

    def full(path, data):
        write(path, data[:10])
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(Path, "write_bytes", full)
        assert cli.main(cached) == cli.main(uncached) == 1
    assert capsys.readouterr().err.count("Free some space") == 2
    assert contents(tmp_path / "out") == before
    assert len(load_study(uncached[1]).predict()) == 40


def test_a_users_files_are_never_replaced(tmp_path, capsys):
    run = quick_study(tmp_path)
    (tmp_path / "out").mkdir()
    (tmp_path / "out/scores.csv").write_text("mine")
    assert cli.main(run) == 2 and "scores.csv is not from an earlier run" in capsys.readouterr().err
    for version in ("one", "two"):
        with publish.drafting(tmp_path / "out") as draft:
            (draft / "labels.csv").write_text(version)
        if version == "one":
            (tmp_path / "out/labels.csv").write_text("one, with my coding")
    assert {b"mine", b"one, with my coding", b"two"} < set(contents(tmp_path / "out").values())


def test_a_kill_while_files_move_is_mended_by_the_next_run(tmp_path, monkeypatch):
    def build(*names):
        with publish.drafting(tmp_path) as draft:
            for name in names:
                (draft / name).write_text(str(names))

    build("a", "old")
    replace = Path.replace
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(
            Path, "replace", lambda p, to: sys.exit() if p.name == "index.html" else replace(p, to)
        )
        build("a", "b", "index.html")
    build("a", "index.html")
    assert set(contents(tmp_path)) == {"a", "index.html", publish.MANIFEST}


@posix
def test_after_a_kill_finished_fits_are_kept_and_two_runs_share_a_cache(
    tmp_path, empty_cache, monkeypatch
):
    run = quick_study(tmp_path, models=["svm", "lexicon"], folds=10)
    process = subprocess.Popen(planted.command(*run), stderr=subprocess.DEVNULL)
    wait_for(lambda: len(list(empty_cache.glob("*/[0-9a-f]*"))) >= 3)
    process.kill()
    process.wait()
    finished = len(list(empty_cache.glob("*/[0-9a-f]*")))
    both = [
        subprocess.Popen(
            planted.command(*run[:-1], tmp_path / name), stdout=subprocess.PIPE, text=True
        )
        for name in ("out", "other")
    ]
    for process in both:
        plan = process.communicate()[0]
        assert process.returncode == 0 and int(plan.split()[3]) >= finished
    monkeypatch.setenv("FRAMESTUDY_CACHE", str(tmp_path / "fresh"))
    unbroken = load_study(run[1]).predict()
    for name in ("out", "other"):
        written = pd.read_csv(tmp_path / name / "predictions.csv")
        assert written[["id", "predicted"]].equals(unbroken[["id", "predicted"]].astype(str))


@posix
def test_ctrl_c_leaves_no_kernel(tmp_path):
    run = quick_study(tmp_path, "open('started', 'w').close(); import time; time.sleep(600)")
    process = psutil.Popen(
        planted.command(*run),
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    )
    wait_for((tmp_path / "started").exists)
    kernels = process.children(recursive=True)
    process.send_signal(signal.SIGINT)
    said = process.communicate(timeout=30)[1]
    assert process.returncode == 130 and "Traceback" not in said
    assert kernels and not psutil.wait_procs(kernels, timeout=5)[1]


def test_a_checkpoint_that_cannot_be_had_is_named_before_any_work(
    tmp_path, monkeypatch, capsys, empty_cache
):
    def offline(*_, **__):
        raise ConnectionError

    monkeypatch.setattr("huggingface_hub.snapshot_download", offline)
    assert (
        cli.main(quick_study(tmp_path, models=["svm", {"model": "bert", "checkpoint": "no/such"}]))
        == 2
    )
    said = capsys.readouterr().err
    assert '"no/such"' in said and "give its folder" in said and not list(empty_cache.glob("*/*"))


def test_one_setting_keeps_all_text_out(tmp_path, tiny):
    table = planted.corpus(12, ["farms"], ["news"])
    table["headline"] = table.text
    models = [{"model": "hybrid", "checkpoint": tiny}, "lexicon"]
    study = planted.study_file(
        tmp_path, table, models=models, include_text=False, apply={}, sentences={}
    )
    assert cli.main(["run", str(study), "--out", str(tmp_path / "out")]) == 0
    everything = b"".join(contents(tmp_path / "out").values()).decode(errors="ignore")
    for words in table.text.str.split():
        assert all(" ".join(words[i : i + 5]) not in everything for i in (0, 6, 12))
