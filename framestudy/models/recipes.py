"""Calling the function that a study names as "mine:make", in the user's file mine.py."""

import inspect
import re
import sys
import traceback
from collections.abc import Callable
from pathlib import Path
from types import ModuleType

from framestudy import snapshot
from framestudy.corpus.codebooks import Book, load_codebook
from framestudy.errors import InputError
from framestudy.spelling import suggest

MODULE = "own_models"
DECIMAL = re.compile(r"[+-]?(\d*\.\d+|\d+\.\d*|\d+(?=e))(e[+-]?\d+)?", re.IGNORECASE)
SWITCHES = {"true": True, "false": False, "yes": True, "no": False, "on": True, "off": False}


def is_recipe(name: str) -> bool:
    return ":" in name


def recipe_file(name: str, folder: Path) -> Path:
    return folder.resolve() / f"{name.rpartition(':')[0].strip().removesuffix('.py')}.py"


def follow_recipe(name: str, folder: Path, codebook: Book, settings: dict[str, object]) -> object:
    """What the function returns for these settings. It gets the codebook if it asks for it."""
    path, function_name = recipe_file(name, folder), name.rpartition(":")[2].strip()
    try:
        names = _run(path)
        functions = {key: value for key, value in names.items() if callable(value)}
        if function_name not in functions:
            own = [key for key in functions if getattr(functions[key], "__module__", "") == MODULE]
            hint = suggest(function_name, own)
            raise InputError(f'{path.name} has no function "{function_name}". {hint}')
        function = functions[function_name]
        return function(**_arguments(function, settings, codebook))
    except InputError:
        raise
    except Exception as error:  # the user's code may raise anything
        steps = traceback.extract_tb(error.__traceback__)
        lines = [f", line {step.lineno}" for step in steps if step.filename == str(path)]
        where = path.name + (lines[-1] if lines else "")
        raise InputError(f"{where}: {type(error).__name__}: {error}") from error


def _arguments(function: Callable, settings: dict[str, object], codebook: Book) -> dict:
    """A study file keeps 0.5 and false as words. So does an argument whose default is a string."""
    parameters = inspect.signature(function).parameters
    words = {
        name for name, p in parameters.items() if isinstance(p.default, str) or p.annotation is str
    }
    arguments = {key: value if key in words else _meant(value) for key, value in settings.items()}
    if "codebook" in parameters:
        arguments["codebook"] = load_codebook(codebook)
    return arguments


def _meant(value: object) -> object:
    if isinstance(value, list):
        return [_meant(item) for item in value]
    if isinstance(value, dict):
        return {key: _meant(item) for key, item in value.items()}
    if not isinstance(value, str):
        return value
    if value == "None":
        return None
    return float(value) if DECIMAL.fullmatch(value) else SWITCHES.get(value.lower(), value)


def _run(path: Path) -> dict:
    """The names that the file defines. An import would not see it change, so it is run anew."""

    def read() -> bytes:
        if not path.is_file():
            hint = suggest(path.name, [other.name for other in path.parent.glob("*.py")])
            raise InputError(f"There is no {path.name} in {path.parent}. {hint}")
        return path.read_bytes()

    code = compile(snapshot.once(path, read), path, "exec")
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))  # for the files beside it that it imports
    module = sys.modules[MODULE] = ModuleType(MODULE)
    module.__file__ = str(path)
    try:
        exec(code, vars(module))
    finally:
        del sys.modules[MODULE]  # so that Dask's workers are sent the code itself
    return vars(module)
