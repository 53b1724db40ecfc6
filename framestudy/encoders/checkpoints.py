"""Finding a pretrained model, on the hub or in a folder, and naming its exact revision."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from framestudy.cache import key
from framestudy.disk import file_checksum
from framestudy.encoders.hub import fetch
from framestudy.errors import InputError, parse_json
from framestudy.fingerprint import code_checksum, versions

LIBRARIES = "torch", "transformers", "tokenizers", "onnxruntime"

SMALL_FILES = ["config.json", "token*.json", "*_tokens*.json", "vocab.*", "merges.txt", "*.model"]
WEIGHTS = ["model*.safetensors*", "pytorch_model*.bin*"]
STYLE_FILES = ["modules.json", "*sentence_*.json", "*_Pooling/config.json"]
TOKENIZERS = [["tokenizer.json"], ["vocab.txt"], ["vocab.json", "merges.txt"], ["*.model"]]


@dataclass(frozen=True)
class Style:
    """How a sentence encoder was trained to be used. `longest` is in tokens, and 0 is no limit."""

    pooling: str = "mean"
    prompt: str = ""
    longest: int = 0
    lower_case: bool = False


@dataclass(frozen=True)
class Checkpoint:
    name: str
    revision: str
    folder: Path
    style: Style = Style()

    @property
    def config(self) -> dict:
        return json.loads((self.folder / "config.json").read_bytes())

    def seconds_per_token(self) -> float:
        """A rough cost of reading one token on two cores, for plans."""
        width = self.config.get("hidden_size") or self.config.get("d_model") or 768
        layers = self.config.get("num_hidden_layers") or self.config.get("n_layer") or 12
        return 24 * width**2 * layers / 3e11


def locate(name: str, revision: str | None = None) -> Checkpoint:
    """The checkpoint, downloaded if need be. One that is on disk needs no network."""
    folder = Path(name)
    if not folder.is_dir():
        folder = _on_disk(name, revision) or _download(name, revision)
        return Checkpoint(name, folder.name, folder)
    if lacking := _lacking(folder):
        raise InputError(f"{name} is not a whole checkpoint: it lacks {lacking}. Copy it again.")
    files = sorted({path for pattern in SMALL_FILES + WEIGHTS for path in folder.glob(pattern)})
    found = _contents(tuple((path, path.stat().st_ctime_ns, path.stat().st_size) for path in files))
    if revision not in (None, found):
        raise InputError(f"The checkpoint in {name} has changed since the model was trained on it.")
    return Checkpoint(name, found, folder)


@cache
def _contents(files: tuple[tuple[Path, int, int], ...]) -> str:
    return key([(path.name, file_checksum(path)) for path, _, _ in files])


def _lacking(folder: Path) -> str | None:
    """transformers would make up an empty tokenizer, and say nothing."""
    if not (folder / "config.json").is_file():
        return "config.json"
    if not any(all(any(folder.glob(file)) for file in files) for files in TOKENIZERS):
        return "the tokenizer's files, such as tokenizer.json"
    for whole in ("model.safetensors", "pytorch_model.bin"):
        index = folder / f"{whole}.index.json"
        if (folder / whole).is_file():
            return None
        if index.is_file():
            shards = sorted(
                set(parse_json(index.read_text("utf-8"), str(index))["weight_map"].values())
            )
            return ", ".join(name for name in shards if not (folder / name).is_file()) or None
    return "the weights, such as model.safetensors"


def _on_disk(name: str, revision: str | None) -> Path | None:
    from huggingface_hub import try_to_load_from_cache

    try:
        config = try_to_load_from_cache(name, "config.json", revision=revision)
    except ValueError:
        return None
    folder = Path(config).parent if isinstance(config, str) else None
    return folder if folder and not _lacking(folder) else None


def _download(name: str, revision: str | None) -> Path:
    for weights in WEIGHTS:
        folder = fetch(name, revision, [*SMALL_FILES, *STYLE_FILES, weights])
        if not _lacking(folder):
            return folder
    raise InputError(f'The checkpoint "{name}" cannot be used: it lacks {_lacking(folder)}.')


def origin(checkpoint: Checkpoint) -> tuple:
    """All that an encoder's tokens and vectors depend on, besides the hardware."""
    return (
        checkpoint.revision,
        checkpoint.style,
        code_checksum("framestudy.encoders.frozen"),
        versions(*LIBRARIES),
    )
