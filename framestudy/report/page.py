"""What a notebook shows: sentences, tables, texts and figures. Users' text is always escaped."""

import base64
import io
import re
import warnings
from html import escape
from pathlib import Path
from typing import Any

import pandas as pd
from IPython.display import display

from framestudy.corpus.writing import to_csv
from framestudy.disk import replacing
from framestudy.spelling import cell
from framestudy.study.study import Study

FRACTIONS = re.compile(
    r"accuracy.*|commonest|share|raw|low|high|difference|relative|unanimous|width|confidence|.*right"
)
MOST_ROWS, MOST_CHARACTERS = 200, 400
LONG = ' class="long"'
WITHHELD = "The texts are left out of this report."
LATEX = {c: rf"\{c}" for c in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",
    "\n": " ",
}


def readable(table: pd.DataFrame) -> pd.DataFrame:
    """The table as strings, with fractions in percent."""

    def written(column: str, value: Any) -> str:
        if not isinstance(value, float) or pd.isna(value):
            return cell(value)
        if FRACTIONS.fullmatch(column):
            return f"{value:.1%}"
        if column in ("p", "p_adjusted"):
            return f"{value:.3f}" if value >= 0.001 else "<0.001"
        return f"{value:.1f}" if column == "points" else f"{value:.2f}".removesuffix(".00")

    rows = [
        [written(str(c), v) for c, v in zip(table, row, strict=True)]
        for row in table.itertuples(index=False)
    ]
    return pd.DataFrame(
        rows, columns=[str(column).replace("_", " ") for column in table], dtype=str
    )


def as_html(table: pd.DataFrame) -> str:
    shown = readable(table.head(MOST_ROWS))
    head = "".join(f"<th>{escape(column)}</th>" for column in shown)
    body = "".join(
        "<tr>" + "".join(f"<td{LONG * (len(v) > 40)}>{escape(v)}</td>" for v in row) + "</tr>"
        for row in shown.itertuples(index=False)
    )
    more = f"<p>The first {MOST_ROWS} of {len(table):,} rows.</p>" * (len(table) > MOST_ROWS)
    # The class keeps JupyterLab from reading what stands between two dollar signs as mathematics.
    markup = f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"
    return f'<div class="table mathjax_ignore">{markup}</div>{more}'


def as_list(sentences: list[str]) -> str:
    items = "".join(f"<li>{escape(sentence)}</li>" for sentence in sentences)
    return f'<ul class="findings mathjax_ignore">{items}</ul>'


def as_latex(table: pd.DataFrame) -> str:
    shown = readable(table)
    head, *body = (
        " & ".join(value.translate(str.maketrans(LATEX)) for value in row) + r" \\"
        for row in [shown.columns, *shown.to_numpy()]
    )
    rules = [rf"\begin{{tabular}}{{{'l' * shown.shape[1]}}}", r"\toprule", head, r"\midrule"]
    return "\n".join([*rules, *body, r"\bottomrule", r"\end{tabular}", ""])


class Page:
    """One run of a notebook. Its figures go to OUT/figures, named after it."""

    def __init__(self, study: Study, out: str | Path, *name: str) -> None:
        self.figures, self.name = Path(out) / "figures", "-".join(name)
        self.include_text = study.settings.include_text

    def html(self, markup: str) -> None:
        display({"text/html": markup}, raw=True)

    def say(self, sentences: list[str]) -> None:
        if sentences:
            self.html(as_list(sentences))

    def table(self, table: pd.DataFrame, name: str) -> None:
        """The report also offers it as CSV and LaTeX."""
        if table.empty:
            return self.html('<p class="none">Nothing to show.</p>')
        files = {
            "name": f"{self.name}-{name}",
            "csv": to_csv(table).decode(),
            "tex": as_latex(table),
        }
        display({"text/html": as_html(table)}, metadata={"table": files}, raw=True)

    def texts(self, table: pd.DataFrame, name: str) -> None:
        """A table with a `text` column, which is cut short, or left out if the study says so."""
        if self.include_text:
            short = [
                text[:MOST_CHARACTERS] + "…" * (len(text) > MOST_CHARACTERS) for text in table.text
            ]
            return self.table(table.assign(text=short), name)
        self.table(table.drop(columns="text"), name)
        self.say([WITHHELD] * (len(table) > 0))

    def highlight(self, sentences: pd.DataFrame, colours: dict[str, str]) -> None:
        """Each text with its sentences' frames named, and coloured by the first."""
        if not self.include_text:
            return self.say([WITHHELD])
        for name, text in sentences.groupby("id", sort=False):
            marked = [
                '<span style="background: '
                f'{colours.get(row.predicted, "#ffffff")}44">{escape(row.text)} '
                f"<small><b>[{escape(f'{row.predicted}, {row.second}'.removesuffix(', '))}]"
                "</b></small></span>"
                for row in text.itertuples()
            ]
            self.html(
                f'<p class="mathjax_ignore"><small>{escape(name)}</small><br>{" ".join(marked)}</p>'
            )

    def figure(self, figure: Any, name: str) -> None:
        import matplotlib

        from framestudy.report.plots import STYLE

        if figure is None:
            return self.html('<p class="none">Nothing to draw.</p>')
        for kind in ("pdf", "png"):
            drawn = io.BytesIO()
            with matplotlib.rc_context(STYLE), warnings.catch_warnings(action="ignore"):
                figure.savefig(drawn, format=kind, dpi=200)
            figure.set_layout_engine("none")  # one layout serves both files
            with replacing(self.figures / f"{self.name}-{name}.{kind}") as draft:
                draft.write_bytes(drawn.getvalue())
        about = {"alt": figure.get_label(), "width": round(120 * figure.get_figwidth())}
        display(
            {"image/png": base64.b64encode(drawn.getvalue()).decode()},
            metadata={"image/png": about, "figure": f"{self.name}-{name}"},
            raw=True,
        )
