"""Learn frames from coded text, test whether they travel, and estimate frame shares."""

from importlib import import_module
from typing import Any

# Each name is imported when first used, so that `import framestudy` is instant.
_HOMES = {
    "InputError": "errors",
    "load_codebook": "codebook",
    "read_corpus": "corpus.assemble",
    "make_model": "models.registry",
    "save_model": "models.store",
    "load_model": "models.store",
    "agreement": "analysis",
    "score": "scores",
    "compare": "scores",
    "frame_shares": "shares",
    "share_differences": "shares",
    "load_study": "study",
    "train": "labelling",
    "label": "labelling",
    "run": "runner",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'framestudy' has no attribute '{name}'")
    return getattr(import_module(f"framestudy.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
