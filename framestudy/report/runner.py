"""`framestudy run`: check the study, fit its models, execute its notebooks, and publish them."""

import errno
import json
from collections.abc import Iterator, Mapping
from contextlib import closing
from itertools import chain
from pathlib import Path

import pandas as pd
from nbformat import NotebookNode
from tqdm import tqdm

from framestudy import snapshot
from framestudy.corpus.writing import to_csv
from framestudy.errors import InputError
from framestudy.report import publish
from framestudy.report.fitting import fill_cache, list_work
from framestudy.report.gathering import Gathered
from framestudy.report.kernels import execute_all
from framestudy.report.notebooks import Notebook, Run, plan_runs, read_notebooks
from framestudy.report.record import input_checksums, run_record
from framestudy.report.site import Site
from framestudy.report.upgrade import is_parameters
from framestudy.settings import Apply
from framestudy.stats.comparisons import COMPARISONS
from framestudy.stats.scores import SCORES, TARGET
from framestudy.study.predictions import PREDICTIONS
from framestudy.study.study import Study, load_study

# A report always has these files. Where no notebook makes one, it has only its header.
ALWAYS = {
    "scores.csv": [*TARGET, "model", *SCORES],
    "predictions.csv": PREDICTIONS,
    "comparisons.csv": [*TARGET, *COMPARISONS],
}
UNTAGGED = (
    "It has no cell tagged `parameters`, so the run could not set its `study`. Start from a copy "
    "of another notebook, and keep its first two code cells."
)
WITH_APPLY = ["labels.csv", "shares.csv"]


class NotebookFailed(RuntimeError):
    pass


def run(
    study: Study | Mapping | Path | str | None = None, out: str | Path = "report"
) -> dict[str, str]:
    """Write the study's report to `out`. Returns the models that failed, each with its error."""
    study, out = study if isinstance(study, Study) else load_study(study), Path(out).absolute()
    settings = study.settings
    inputs = [data for entry in settings.corpora for data in [entry.path, *entry.join]]
    if any(isinstance(data, pd.DataFrame) for data in [*inputs, settings.codebook]):
        raise InputError("The notebooks cannot be handed a DataFrame. Save it, and name the file.")
    names = ["index.html", "run.json", *ALWAYS, *(WITH_APPLY if settings.apply else [])]
    publish.check_free(out, names, settings.include_text)
    notebooks = read_notebooks(study.base)
    with snapshot.holding():
        return _run(Study(settings.model_copy(), study.base, study.path), notebooks, out)


def _run(study: Study, notebooks: list[Notebook], out: Path) -> dict[str, str]:
    if study.coded.empty and not study.settings.apply:
        study.settings.apply = Apply()  # with nothing coded, labelling is all there is to do
    inputs = input_checksums(study)  # before anything slow, so that these are the files as read
    work = list_work(study)
    every_job = list(chain(*work.values()))
    record = run_record(study, {job.name: job.model for job in every_job})
    failures = fill_cache(study, every_job)
    _leave_out(study, failures)
    parts = {part for part in work if any(job.name not in failures for job in work[part])}
    with publish.drafting(out, study.settings.include_text) as draft:
        _write_report(study, plan_runs(notebooks, study, parts), draft, failures)
        record |= {"inputs": inputs, "failures": failures}
        (draft / "run.json").write_text(json.dumps(record, indent=1), "utf-8")
    return failures


def _leave_out(study: Study, failures: dict[str, str]) -> None:
    entries, settings = study.roster.entries, study.settings
    settings.models = [entry for name, entry in entries.items() if name not in failures]
    if settings.reference in failures:
        settings.reference = None


def _write_report(study: Study, runs: list[Run], draft: Path, failures: dict[str, str]) -> None:
    site, gathered = Site(study.settings, draft, runs), Gathered(draft)
    parameters = {"study": study.settings.model_dump(mode="json"), "out": str(draft)}
    with closing(execute_all(runs, parameters, study.base)) as executed:
        for page in tqdm(runs, "notebooks", unit="page"):
            notebook = _next_notebook(executed, page)
            site.add(page, notebook, study.path.name if study.path else "study.yml")
            gathered.take_from(notebook)
    for name in ALWAYS.keys() - gathered.files:
        (draft / name).write_bytes(to_csv(pd.DataFrame(columns=ALWAYS[name])))
    failed = [f"{name} failed, and is left out: {why}" for name, why in failures.items()]
    warnings = {"Models that failed": failed, "Check these": study.reading.remarks}
    site.write("index", "Findings", gathered.first_page(study.settings.title, warnings))


def _next_notebook(executed: Iterator[NotebookNode], page: Run) -> NotebookNode:
    from papermill import PapermillExecutionError

    try:
        return next(executed)
    except PapermillExecutionError as error:
        # Only the words of an error come back from a kernel.
        if f"[Errno {errno.ENOSPC}]" in str(error.evalue):
            raise OSError(errno.ENOSPC, error.evalue) from error
        told = [f"The notebook {page.name} failed, so the earlier report is left as it was."]
        told += [error.source, f"{error.ename}: {error.evalue}"]
        if not any(map(is_parameters, page.notebook.contents.cells)):
            told.append(UNTAGGED)
        raise NotebookFailed("\n".join(told)) from error
