"""Which device does the arithmetic, and in what precision."""

import functools
import os
import platform
import re
from importlib.metadata import distribution
from typing import NamedTuple

import numpy as np

from framestudy import cache
from framestudy.errors import InputError


class Hardware(NamedTuple):
    device: str
    precision: str

    @property
    def kind(self) -> str:
        """The device without its number."""
        return self.device.partition(":")[0]


def hardware() -> Hardware:
    """The device that FRAMESTUDY_DEVICE names, or else the best that is here now."""
    wanted = os.environ.get("FRAMESTUDY_DEVICE", "").strip().lower() or "auto"
    if not re.fullmatch(r"auto|cpu|mps|cuda(:\d+)?", wanted):
        raise InputError(f'FRAMESTUDY_DEVICE is "{wanted}". Choose from: cpu, cuda, cuda:1, mps.')
    # Only what cannot change is remembered. It spares a cached run on a CPU from importing torch.
    knows_gpus, precision = cache.remember(cache.key("processor", _machine()), _abilities)
    if wanted == "cpu" or (wanted == "auto" and not knows_gpus):
        return Hardware("cpu", precision)
    gpu = _gpu(wanted)
    if not gpu and wanted != "auto":
        raise InputError(
            f'FRAMESTUDY_DEVICE is "{wanted}", but torch finds no such device. Check the driver '
            "and torch's build, or set it to cpu."
        )
    return gpu or Hardware("cpu", precision)


@functools.cache
def _machine() -> tuple:
    """The processor's instructions, and torch's build, which its version does not always show."""
    instructions = np.show_config(mode="dicts")["SIMD Extensions"]
    return (
        platform.uname()[:5],
        instructions,
        cache.key(distribution("torch").read_text("RECORD")),
    )


def _abilities() -> tuple[bool, str]:
    """Whether this build of torch can use any GPU, and the processor's best precision."""
    import torch

    abilities = torch.cpu.get_capabilities()
    native = abilities.get("avx512_bf16") or abilities.get("amx_bf16")
    knows_gpus = torch.backends.cuda.is_built() or torch.backends.mps.is_built()
    return knows_gpus, "bfloat16" if native else "float32"


def _gpu(wanted: str) -> Hardware | None:
    import torch

    kind, _, number = wanted.partition(":")
    if kind != "mps" and torch.cuda.is_available() and int(number or 0) < torch.cuda.device_count():
        with torch.cuda.device(int(number or 0)):
            native = torch.cuda.is_bf16_supported(including_emulation=False)
        return Hardware(wanted if number else "cuda", "bfloat16" if native else "float16")
    if kind != "cuda" and torch.backends.mps.is_available():
        native = torch.backends.mps.is_macos_or_newer(14, 0)
        return Hardware("mps", "bfloat16" if native else "float32")
    return None
