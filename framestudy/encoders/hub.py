"""Downloading from the Hugging Face hub, and saying why that failed."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from framestudy.errors import InputError


def fetch(name: str, revision: str | None, patterns: list[str]) -> Path:
    """The folder into which these files of the checkpoint have been downloaded."""
    from huggingface_hub import snapshot_download

    with _from_hub(name):
        return Path(snapshot_download(name, revision=revision, allow_patterns=patterns))


def has_file(name: str, revision: str, file: str) -> bool:
    """Whether the hub has it, which a copy on disk need not show. The hub's cache keeps a no."""
    from huggingface_hub import errors, hf_hub_download, try_to_load_from_cache

    if known := try_to_load_from_cache(name, file, revision=revision):
        return isinstance(known, str)
    with _from_hub(name), suppress(errors.RemoteEntryNotFoundError):
        return bool(hf_hub_download(name, file, revision=revision))
    return False


@contextmanager
def _from_hub(name: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # the hub's HTTP client raises classes of its own
        if getattr(error, "errno", None) in (errno.ENOSPC, errno.EACCES, errno.EROFS):
            raise
        raise InputError(
            f'The checkpoint "{name}" is not a folder and could not be downloaded. {_why(error)} '
            "Or download it elsewhere, and give its folder as `checkpoint:`."
        ) from error


def _why(error: BaseException) -> str:
    from huggingface_hub import errors

    if isinstance(error, errors.LocalEntryNotFoundError) and error.__cause__:
        return _why(error.__cause__)
    status = getattr(getattr(error, "response", None), "status_code", 0)
    if isinstance(error, errors.GatedRepoError):
        return "It is gated: accept its terms on its page, then log in with `hf auth login`."
    if isinstance(error, errors.RevisionNotFoundError):
        return "The hub no longer has the revision that the model was trained on."
    if isinstance(error, errors.RepositoryNotFoundError | errors.HFValidationError):
        return "The hub has no public model of that name. Check it, or log in if it is private."
    if isinstance(error, errors.OfflineModeIsEnabled):
        return "HF_HUB_OFFLINE is set. Unset it for one run."
    if status in (401, 403):
        return f"The hub refused (status {status}). Check your token, and any proxy's rules."
    if status == 429 or status >= 500:
        return f"The hub is busy or down (status {status}). Try again later."
    kinds = " ".join(kind.__name__ for kind in type(error).__mro__)
    if any(word in kinds for word in ("Connect", "Timeout", "Network", "Proxy")):
        return f"The hub could not be reached ({error}). Check your connection."
    return f"{type(error).__name__}: {error}."
