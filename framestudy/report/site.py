"""The report's pages: one for each executed notebook, and the first page with the findings."""

import re
from collections import defaultdict
from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import Any
from urllib.parse import quote

import jinja2
import pandas as pd

from framestudy.codebook import DATA
from framestudy.report import analysis, findings
from framestudy.report.page import as_html, as_list
from framestudy.stats.agreement import agreement
from framestudy.study.study import Study


@dataclass
class Run:
    """One notebook, in one regime if it runs for each."""

    notebook: Path
    regime: str | None = None

    @property
    def name(self) -> str:
        return "-".join(filter(None, [self.notebook.stem, self.regime]))

    @property
    def heading(self) -> str:
        return re.sub(r"^\d+_", "", self.notebook.stem).replace("_", " ").capitalize()


@dataclass
class Report:
    study: Study
    folder: Path
    runs: list[Run]

    def _write(self, name: str, heading: str, blocks: list[str]) -> None:
        pages = defaultdict(list)
        for run in self.runs:
            pages[run.heading].append(run)
        template = jinja2.Template((DATA / "page.html").read_text("utf-8"), autoescape=True)
        page = template.render(
            title=self.study.settings.title,
            heading=heading,
            current=name,
            pages=pages,
            blocks=blocks,
        )
        (self.folder / f"{name}.html").write_bytes(page.encode(errors="replace"))

    def _note(self) -> str:
        note = self.study.settings.note
        return f'<p class="note">{escape(note)}</p>' * bool(note)

    def add(self, run: Run, notebook: Any, study_file: str) -> None:
        """Write the executed notebook and its page, without this machine's paths or warnings."""
        import nbformat
        from nbconvert.filters import markdown2html

        notebook.metadata.pop("papermill", None)
        blocks = []
        for cell in notebook.cells:
            cell.metadata.pop("papermill", None)
            tags = cell.metadata.get("tags", [])
            if "injected-parameters" in tags:
                cell.source = f"study = {study_file!r}\nregime = {run.regime!r}\nout = '.'"
            elif cell.cell_type == "markdown":
                blocks.append(
                    re.sub(r'<a class="anchor-link".*?</a>', "", markdown2html(cell.source))
                )
            elif cell.cell_type == "code" and "parameters" not in tags:
                cell.outputs = [output for output in cell.outputs if output.get("name") != "stderr"]
                blocks.append(
                    f"<details><summary>code</summary><pre>{escape(cell.source)}</pre></details>"
                )
                blocks += map(self._output, cell.outputs)
        nbformat.write(notebook, self.folder / f"{run.name}.ipynb")
        self._write(run.name, run.heading, [*blocks[:1], self._note(), *blocks[1:]])

    def _output(self, output: Any) -> str:
        from nbconvert.filters import markdown2html

        data, about = output.get("data", {}), output.get("metadata", {})
        if table := about.pop("table", None):
            (self.folder / "tables").mkdir(exist_ok=True)
            for kind in ("csv", "tex"):
                (self.folder / "tables" / f"{table['name']}.{kind}").write_bytes(
                    table[kind].encode(errors="replace")
                )
            return data["text/html"] + _links(
                f"tables/{table['name']}", {"csv": "CSV", "tex": "LaTeX"}
            )
        if "image/png" in data:
            image = about.get("image/png", {})
            links = (
                _links(f"figures/{about['figure']}", {"png": "PNG", "pdf": "PDF"})
                if "figure" in about
                else ""
            )
            return (
                _figure(
                    f"data:image/png;base64,{data['image/png']}",
                    image.get("alt", "A figure"),
                    image.get("width"),
                )
                + links
            )
        if "text/markdown" in data:
            return markdown2html(data["text/markdown"])
        return (
            data.get("text/html")
            or f"<pre>{escape(data.get('text/plain') or output.get('text', ''))}</pre>"
        )

    def index(
        self, tables: dict[str, pd.DataFrame], failures: dict[str, str], more: list[str]
    ) -> None:
        """`more` holds findings on what was labelled, and with which model."""
        study, scores = self.study, tables["scores"]
        fits = analysis.fits(study)
        sections = {
            "Models that failed": [
                f"{name} failed, and is left out: {why}" for name, why in failures.items()
            ],
            "Check these": study.reading.remarks,
            "How is the issue framed?": findings.on_shares(tables["shares"]) + more
            if "shares" in tables
            else [],
            "Which model predicts the frames best?": findings.on_scores(scores) * (len(scores) > 0),
            "Are the differences real?": findings.on_differences(tables["comparisons"]),
            "Does it carry over?": findings.on_drops(analysis.drops(scores), study.reference),
            "What is in the data?": findings.on_accounts(study.reading.accounts)
            + findings.on_copies(study.coded, fits)
            + findings.on_agreement(agreement(study.corpus), analysis.disputes(study.corpus)),
            "What the data could not support": findings.on_plan(
                fits, study.skipped, study.settings.folds
            ),
        }
        blocks = [f"<h1>{escape(study.settings.title)}</h1>", self._note()]
        for heading, sentences in sections.items():
            blocks += [f"<h2>{heading}</h2>{as_list(sentences)}"] * bool(sentences)
            picture = "figures/05_cross_context-scores.png"
            if heading.startswith("Which") and (self.folder / picture).exists():
                blocks.append(
                    _figure(
                        picture, "Accuracy with 95% intervals, by model, regime and target.", 860
                    )
                )
        if len(scores):
            blocks += [
                "<h2>Accuracy, in percent</h2>",
                as_html(analysis.paper_table(scores, list(scores.regime))),
            ]
        files = [f"{name}.csv" for name in tables] + ["run.json"]
        blocks += [
            f"<h2>Methods</h2><p>{escape(methods(study, tables))}</p>",
            "<h2>Files</h2><p>"
            + ", ".join(f'<a href="{name}">{name}</a>' for name in files)
            + "</p>",
        ]
        self._write("index", "Findings", blocks)


def _figure(source: str, alt: str, width: int | None) -> str:
    size = f' width="{int(width)}"' if width else ""
    return f'<figure><img src="{escape(source)}" alt="{escape(alt)}"{size}></figure>'


def _links(stem: str, kinds: dict[str, str]) -> str:
    links = (f'<a href="{quote(stem)}.{kind}">{words}</a>' for kind, words in kinds.items())
    return f'<p class="files">{" · ".join(links)}</p>'


def methods(study: Study, tables: dict[str, pd.DataFrame]) -> str:
    """A paragraph on what was run, for a paper's methods section."""
    scores, settings = tables["scores"], study.settings
    told = [
        f"The corpus has {findings.texts(len(study.corpus))}, of which "
        f"{len(study.coded):,} are coded and relevant, "
        f"with a codebook of {len(study.codebook.frames)} frames."
    ]
    if len(scores):
        names = [
            name
            + (
                f" ({Path(checkpoint).name})"
                if (checkpoint := study.models[name].get_params().get("checkpoint"))
                else ""
            )
            for name in scores.model.unique()
        ]
        told.append(
            f"Following Khanehzar, Turpin and Mikolajczak (2019), we trained {', '.join(names)}"
            f"{f' on {study.source}' * (study.source != findings.ONLY)} and tested in the regimes "
            f"{', '.join(scores.regime.unique())}, with seed "
            f"{settings.seed}. Copies and near-copies of a test text were kept out of training. "
            "In scores and tests, each text was weighted by one over its number of copies. "
            "Accuracy has a Wilson interval, and macro-F1, over the target's frames, a Bayesian "
            "bootstrap one."
        )
    if "SISC" in set(scores.regime):
        told.append(
            f"SISC used up to {settings.folds} stratified folds; its intervals pool them "
            "and are approximate."
        )
    if len(tables["comparisons"]):
        told.append(
            f"Models were compared with {' or '.join(tables['comparisons'].reference.unique())}: "
            "across folds by the Nadeau–Bengio "
            "corrected t-test, on one test set by McNemar's exact test, with Holm's adjustment "
            "of tests and intervals within each target and regime."
        )
    if "shares" in tables and tables["shares"].share.notna().any():
        cluster = settings.apply and settings.apply.cluster
        told.append(
            "Frame shares are prediction-powered estimates, corrected within each group and period "
            "with a random coded sample whose predictions came from fits that had not seen it. "
            "Their intervals extend Clopper and Pearson's to weighted "
            f"samples{f', clustered by {cluster}' if cluster else ''}."
        )
    return " ".join(told)
