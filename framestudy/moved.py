"""The modules that the notebooks of framestudy 0.1 import, and what to write in their place."""

from importlib.abc import MetaPathFinder

INSTEAD = {
    "adapt": "write `from framestudy import Adaptation`",
    "analysis": "its tables are now made in the cells of the notebooks",
    "apply": "write `labels = study.labels()` and `frame_shares(labels, by=...)`",
    "findings": "write `from framestudy import findings`",
    "page": "write `from framestudy import Page`",
    "plots": "write `from framestudy import plots`",
    "scores": "write `from framestudy import compare, score`",
    "sentence_rules": "write `from framestudy import summarise_splits`",
    "sentence_study": "write `from framestudy import SentenceStudy`",
    "shares": "write `from framestudy import share_differences, widths_with_more_coding`",
}
UPGRADE = (
    "For the notebooks that `init` wrote, run `framestudy init FOLDER --upgrade` on your study's "
    "folder. It keeps the old ones; CHANGELOG.md has the details."
)


def step(module: str) -> str:
    return f"framestudy.{module} is no longer a module: {INSTEAD[module]}."


class Explainer(MetaPathFinder):
    """The last that Python asks for a module. It finds none, and says why."""

    def find_spec(self, name: str, *_: object) -> None:  # type: ignore[override]
        package, _dot, module = name.partition(".")
        if package == "framestudy" and module in INSTEAD:
            raise ModuleNotFoundError(f"{step(module)} {UPGRADE}")
