"""Learn frames from coded text, test whether they travel, and estimate frame shares."""

from importlib import import_module
from typing import Any

# Each name is imported when first used, so that `import framestudy` is instant.
_HOMES = {
    "InputError": "errors",
    "load_codebook": "corpus.codebooks",
    "read_corpus": "study.reading",
    "make_model": "models.registry",
    "save_model": "models.store",
    "load_model": "models.store",
    "agreement": "stats.agreement",
    "score": "stats.scores",
    "compare": "stats.scores",
    "frame_shares": "study.shares",
    "share_differences": "stats.shares",
    "load_study": "study.study",
    "train": "archive.train",
    "label": "archive.label",
    "run": "report.runner",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'framestudy' has no attribute '{name}'")
    return getattr(import_module(f"framestudy.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
