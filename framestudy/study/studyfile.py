"""Reading a study file. Values stay as they were typed, and a key stands once."""

import re
from collections.abc import Mapping
from pathlib import Path

import yaml

from framestudy.corpus.formats.textfiles import open_text
from framestudy.errors import InputError

TAG = "tag:yaml.org,2002:"


class AsTyped(yaml.SafeLoader):
    """YAML's own rules would read NO as false, 010 as 8 and 1.10 as 1.1."""

    yaml_implicit_resolvers: dict = {}

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict:
        lines: dict[str, int] = {}
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode):
                line = key.start_mark.line + 1
                if key.value in lines:
                    raise InputError(
                        f'"{key.value}" stands on line {lines[key.value]} and again on line '
                        f"{line}. Put both under one key."
                    )
                lines[key.value] = line
                key.tag = key.tag if key.value == "<<" else TAG + "str"
        return super().construct_mapping(node, deep)


for kind, pattern in {"null": "~|null|Null|NULL|", "int": r"0|-?[1-9]\d*", "merge": "<<"}.items():
    AsTyped.add_implicit_resolver(TAG + kind, re.compile(rf"(?:{pattern})\Z"), None)


def read_study(path: Path) -> object:
    """What stands under `study:`."""
    if not path.is_file():
        raise InputError(f"{path}: there is no such study file. `framestudy init` writes one.")
    try:
        with open_text(path) as file:
            contents = yaml.load(file.read(), AsTyped)
    except (yaml.YAMLError, ValueError) as error:
        raise InputError(f"{path.name} is not valid YAML: {error}") from error
    if not isinstance(contents, Mapping) or list(contents) != ["study"]:
        raise InputError(
            f"{path.name} must have one top-level key, `study:`, with the rest under it."
        )
    return contents["study"]
