"""Executed notebooks as linked pages, by nbconvert."""

from collections import defaultdict
from html import escape
from pathlib import Path

import nbformat
from nbconvert import HTMLExporter
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_notebook, new_output

from framestudy.codebook import DATA
from framestudy.report.notebooks import Run
from framestudy.report.upgrade import is_parameters
from framestudy.settings import Settings


class Site:
    def __init__(self, settings: Settings, folder: Path, runs: list[Run]) -> None:
        self.settings, self.folder = settings, folder
        self.pages: defaultdict[str, list[Run]] = defaultdict(list)
        for run in runs:
            self.pages[run.heading].append(run)
        self.exporter = HTMLExporter(
            template_name="basic",
            template_file=str(DATA / "page.html.j2"),
            extra_template_basedirs=[],
            exclude_input_prompt=True,
            exclude_output_prompt=True,
            exclude_anchor_links=True,
        )

    def add(self, run: Run, notebook: NotebookNode, study_file: str) -> None:
        """Write the executed notebook and its page, without this machine's paths or warnings."""
        notebook.metadata.pop("papermill", None)
        shown = []
        for cell in notebook.cells:
            cell.metadata.pop("papermill", None)
            tags = cell.metadata.get("tags", [])
            if "outputs" in cell:
                cell.outputs = [output for output in cell.outputs if output.get("name") != "stderr"]
            if "injected-parameters" in tags:
                cell.source = f"study = {study_file!r}\nregime = {run.regime!r}\nout = '.'"
            elif not is_parameters(cell):
                shown.append(cell)
        nbformat.write(notebook, self.folder / f"{run.name}.ipynb")
        self.write(run.name, run.heading, _with_silent_cells_joined(shown))

    def write(self, name: str, heading: str, cells: list[NotebookNode]) -> None:
        """The study's note goes under the first cell, which has the page's title."""
        if note := self.settings.note:
            cells = [*cells[:1], html_cell(f'<p class="note">{escape(note)}</p>'), *cells[1:]]
        title = self.settings.title
        about = {"title": title, "heading": heading, "current": name, "pages": self.pages}
        page, _ = self.exporter.from_notebook_node(new_notebook(cells=cells), about)
        (self.folder / f"{name}.html").write_bytes(page.encode(errors="replace"))


def html_cell(markup: str) -> NotebookNode:
    return new_code_cell(outputs=[new_output("display_data", {"text/html": markup})])


def _with_silent_cells_joined(cells: list[NotebookNode]) -> list[NotebookNode]:
    """Code that shows nothing is shown together with the code that follows it."""
    joined: list[NotebookNode] = []
    for cell in cells:
        if joined and joined[-1].get("outputs") == [] and cell.cell_type == "code":
            cell = new_code_cell(f"{joined.pop().source}\n\n{cell.source}", outputs=cell.outputs)
        joined.append(cell)
    return joined
