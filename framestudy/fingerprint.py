"""What a cached result depends on besides its inputs: our own code, and the libraries'."""

import ast
from functools import cache
from importlib.metadata import version
from pathlib import Path

from framestudy.cache import key

PACKAGE = Path(__file__).parent
# These only fetch, check or store values, and a key holds those values themselves.
PLUMBING = {
    "framestudy.cache",
    "framestudy.disk",
    "framestudy.errors",
    "framestudy.fingerprint",
    "framestudy.settings",
    "framestudy.snapshot",
    "framestudy.corpus.codebooks",
    "framestudy.study.scheduler",
}


@cache
def code_checksum(*modules: str) -> str:
    """Changes with the code of these modules and of those that they import, but not with prose."""
    code: dict[str, str] = {}
    waiting = list(modules)
    while waiting:
        module = waiting.pop()
        if module not in code and module not in PLUMBING:
            code[module], imported = _read(_path(module))
            waiting += imported
    return key(code)


def _path(module: str) -> Path:
    return PACKAGE.parent / f"{module.replace('.', '/')}.py"


@cache
def _read(path: Path) -> tuple[str, list[str]]:
    """A module's code without comments and docstrings, and the modules of ours that it imports."""
    tree = ast.parse(path.read_bytes())
    imported = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef):
            if ast.get_docstring(node) is not None:
                del node.body[0]
        elif isinstance(node, ast.ImportFrom) and str(node.module).startswith("framestudy"):
            imported += [str(node.module), *(f"{node.module}.{n.name}" for n in node.names)]
    return ast.unparse(tree), [module for module in imported if _path(module).is_file()]


@cache
def versions(*libraries: str) -> dict[str, str]:
    return {library: version(library) for library in libraries}
