"""`framestudy run`: check the study, fill the cache, write the tables and build the report."""

import errno
import json
import re
from contextlib import closing
from pathlib import Path
from typing import Any

from tqdm import tqdm

from framestudy import cache, disk
from framestudy.corpus import snapshot
from framestudy.corpus.writing import to_csv
from framestudy.errors import InputError, refuse
from framestudy.fingerprint import versions
from framestudy.models.base import Model
from framestudy.report import kernels, publish
from framestudy.report.site import Report, Run
from framestudy.settings import REGIMES, Apply
from framestudy.stats.scores import compare, score
from framestudy.stats.shares import COLUMNS
from framestudy.study import jobs
from framestudy.study.adapt import Adaptation
from framestudy.study.labels import Application
from framestudy.study.sentences import SentenceStudy
from framestudy.study.starter import shipped
from framestudy.study.study import PREDICTIONS, Study, load_study

PER_REGIME = ["lexicons", "baselines", "finetune"]
TABLES = ["scores", "predictions", "comparisons"]


class NotebookFailed(RuntimeError):
    pass


def run(study: Any = None, out: str | Path = "report") -> dict[str, str]:
    """Write the study's report to `out`. Returns the models that failed, each with its error."""
    study_file = Path(study).name if isinstance(study, str | Path) else "study.yml"
    study, out = load_study(study), Path(out).absolute()
    sources = [source for entry in study.settings.corpora for source in [entry.path, *entry.join]]
    if any(hasattr(source, "columns") for source in [*sources, study.settings.codebook]):
        raise InputError("The notebooks cannot be handed a DataFrame. Save it, and name the file.")
    tables = TABLES + ["labels", "shares"] * bool(study.settings.apply)
    names = ["index.html", "run.json", *(f"{name}.csv" for name in tables)]
    publish.check_free(out, names, study.settings.include_text)
    with snapshot.holding():
        return _run(Study(study.settings.model_copy(), study.base), out, study_file)


def _run(study: Study, out: Path, study_file: str) -> dict[str, str]:
    if study.coded.empty and not study.settings.apply:
        study.settings.apply = Apply()  # with nothing coded, labelling is all there is to do
    inputs = _inputs(study)  # before anything slow, so that these are the files as they were read
    work = _work(study)
    record = _record(study, {job.name: job.model for job in work}) | {"inputs": inputs}
    failures = _fill_cache(study, work)
    with publish.drafting(out, study.settings.include_text) as draft:
        _write_report(_without(study, failures) if failures else study, draft, study_file, failures)
        (draft / "run.json").write_text(
            json.dumps(record | {"failures": failures}, indent=1), "utf-8"
        )
    return failures


def _work(study: Study) -> list[jobs.Job]:
    """Every job of the run. Listing them checks the files, then the checkpoints."""
    if not (study.fits or study.settings.apply or study.settings.sentences):
        raise InputError(
            "No regime can be run.",
            *(f"{r.regime}: {r.reason}." for r in study.skipped.itertuples()),
        )
    faults = []
    for model in study.models.values():
        try:
            model.provenance()
        except InputError as error:
            faults += error.faults
    refuse(faults)
    work = [job for _, _, job in study.work()] + Adaptation(study).work
    work += Application(study).work if study.settings.apply else []
    return work + (SentenceStudy(study).work if study.settings.sentences else [])


def _fill_cache(study: Study, work: list[jobs.Job]) -> dict[str, str]:
    scheduler = study.settings.cluster
    work = list({job.key: job for job in work}.values())
    missing = [job for job in work if jobs.cached(job, scheduler) is None]
    seconds = jobs.rough_seconds(missing)
    estimate = f"{seconds / 3600:.1f} h" if seconds > 5400 else f"{max(round(seconds / 60), 1)} min"
    print(
        f"Plan: {len(work)} fits, {len(work) - len(missing)} cached, {len(missing)} to do"
        + f", in roughly {estimate}" * bool(missing)
        + ".",
        flush=True,
    )
    failures = {}
    for name in dict.fromkeys(job.name for job in missing):
        own = [job for job in missing if job.name == name]
        with closing(jobs.compute(own, scheduler)) as outcomes:
            for outcome in tqdm(outcomes, name, len(own), unit="fit"):
                if isinstance(outcome, OSError) and outcome.errno == errno.ENOSPC:
                    raise outcome
                if isinstance(outcome, Exception):
                    failures[name] = _private(f"{type(outcome).__name__}: {outcome}", study)
                    break
    return failures


def _private(text: str, study: Study) -> str:
    """Without the folders of this machine."""
    for folder in (study.base, cache.folder(), Path.home()):
        text = text.replace(str(folder), "…") if len(folder.parts) > 1 else text
    return text


def _without(study: Study, failures: dict[str, str]) -> Study:
    settings = study.settings.model_copy()
    settings.models = [entry for name, entry in study.entries.items() if name not in failures]
    settings.reference = None if settings.reference in failures else settings.reference
    if settings.apply and Application(study).model in failures:
        settings.apply = None
    if settings.sentences and settings.sentences.model in failures:
        settings.sentences = None
    return Study(settings, study.base)


def _runs(study: Study) -> list[Run]:
    """The notebooks that have something to show. One beside the study file replaces ours."""
    found = {path.name: path for path in shipped("notebooks").glob("*.ipynb")}
    found |= {path.name: path for path in (study.base / "notebooks").glob("[0-9]*.ipynb")}
    wanted = {
        "cross_context": study.fits and study.models,
        "apply": study.settings.apply,
        "sentences": study.settings.sentences,
    }
    runs = []
    for _, path in sorted(found.items()):
        kind = re.sub(r"^\d+_", "", path.stem)
        if kind in PER_REGIME:
            runs += [Run(path, regime) for regime in REGIMES if study.models_in(kind, regime)]
        elif wanted.get(kind, True):
            runs.append(Run(path))
    return runs


def _write_report(study: Study, draft: Path, study_file: str, failures: dict[str, str]) -> None:
    from papermill import PapermillExecutionError

    predictions, more = study.predict(), []
    if study.reference not in set(predictions.model):  # the data supports none of its regimes
        study.reference = study.settings.reference = next(iter(predictions.model), None)
    tables = {
        "scores": score(predictions),
        "predictions": predictions[PREDICTIONS],
        "comparisons": compare(predictions, study.reference),
    }
    if study.settings.apply:
        application = Application(study)
        labels = application.labels()
        tables |= {"labels": application.for_sharing(labels), "shares": application.shares(labels)}
        more = application.about()
    for name, table in tables.items():
        (draft / f"{name}.csv").write_bytes(to_csv(table[COLUMNS] if name == "shares" else table))
    settings = study.settings.model_dump(mode="json")
    report = Report(study, draft, _runs(study))
    runs = [
        (r.notebook, {"study": settings, "regime": r.regime or "SISC", "out": str(draft)})
        for r in report.runs
    ]
    with closing(kernels.execute_all(runs, study.base)) as executed:
        for page in tqdm(report.runs, "notebooks", unit="page"):
            try:
                report.add(page, next(executed), study_file)
            except PapermillExecutionError as error:
                if "No space left" in str(error.evalue):
                    raise OSError(errno.ENOSPC, error.evalue) from error
                raise NotebookFailed(
                    f"The notebook {page.name} failed, so the earlier report is left as it was.\n"
                    f"{error.source}\n{error.ename}: {error.evalue}"
                ) from error
    report.index(tables, failures, more)


def _record(study: Study, models: dict[str, Model]) -> dict:
    def local(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: local(item) for key, item in value.items()}
        if isinstance(value, list):
            return [local(item) for item in value]
        return Path(value).name if isinstance(value, str) and Path(value).is_absolute() else value

    return {
        "settings": local(study.settings.model_dump(mode="json")),
        "versions": versions("framestudy", *jobs.LIBRARIES.split()),
        "models": {name: model.provenance() for name, model in models.items()},
    }


def _inputs(study: Study) -> list[dict[str, str]]:
    named = [study.settings.codebook, study.settings.sentences and study.settings.sentences.coded]
    paths = study.reading.files + [
        study.base / name for name in named if name and (study.base / name).is_file()
    ]
    return [{"file": path.name, "sha256": disk.file_checksum(path)} for path in paths]
