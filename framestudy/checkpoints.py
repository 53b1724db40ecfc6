"""Finding a pretrained model, on the hub or in a folder, and naming its exact revision."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from framestudy.cache import file_checksum, key
from framestudy.errors import InputError

SMALL_FILES = ["config.json", "token*.json", "*_tokens*.json", "vocab.*", "merges.txt", "*.model"]
WEIGHTS = ["model*.safetensors*", "pytorch_model*.bin*"]


@dataclass(frozen=True)
class Checkpoint:
    name: str
    revision: str
    folder: Path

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
    if not _complete(folder):
        raise InputError(f"{name} is not a checkpoint: it needs config.json and the weights.")
    files = sorted({path for pattern in SMALL_FILES + WEIGHTS for path in folder.glob(pattern)})
    found = _contents(tuple((path, path.stat().st_ctime_ns, path.stat().st_size) for path in files))
    if revision not in (None, found):
        raise InputError(f"The checkpoint in {name} has changed since the model was trained on it.")
    return Checkpoint(name, found, folder)


@cache
def _contents(files: tuple[tuple[Path, int, int], ...]) -> str:
    return key([(path.name, file_checksum(path)) for path, _, _ in files])


def _complete(folder: Path) -> bool:
    return (folder / "config.json").exists() and any(any(folder.glob(w)) for w in WEIGHTS)


def _on_disk(name: str, revision: str | None) -> Path | None:
    from huggingface_hub import try_to_load_from_cache

    try:
        config = try_to_load_from_cache(name, "config.json", revision=revision)
    except ValueError:
        return None
    folder = Path(config).parent if isinstance(config, str) else None
    return folder if folder and _complete(folder) else None


def _download(name: str, revision: str | None) -> Path:
    from huggingface_hub import snapshot_download

    reason = "it has no PyTorch weights"
    try:
        # The weights come last, so that a download which was cut short never looks complete.
        for patterns in [SMALL_FILES, *([weights] for weights in WEIGHTS)]:
            folder = Path(snapshot_download(name, revision=revision, allow_patterns=patterns))
            if _complete(folder):
                return folder
    except Exception as error:  # the hub's HTTP client raises classes of its own
        reason = type(error).__name__
    raise InputError(
        f'The checkpoint "{name}" is not a folder and could not be downloaded ({reason}). '
        "Check the name and your connection, or download it elsewhere and give its folder as "
        "`checkpoint:`."
    )
