"""Which device does the arithmetic, and in what precision."""

import os
import platform
import shutil
from typing import NamedTuple

from framestudy import cache


class Hardware(NamedTuple):
    device: str
    precision: str


def hardware() -> Hardware:
    """The best that is here. It is remembered, so that a cached run need not import torch."""
    machine = (
        platform.uname()[:5],
        shutil.which("nvidia-smi"),
        os.environ.get("CUDA_VISIBLE_DEVICES"),
        cache.versions("torch"),
    )
    return Hardware(*cache.remember(cache.key("hardware", machine), _probe))


def _probe() -> tuple[str, str]:
    import torch

    if torch.cuda.is_available():
        native = torch.cuda.is_bf16_supported(including_emulation=False)
        return "cuda", "bfloat16" if native else "float16"
    if torch.backends.mps.is_available():
        return "mps", "bfloat16" if torch.backends.mps.is_macos_or_newer(14, 0) else "float32"
    abilities = torch.cpu.get_capabilities()
    native = abilities.get("avx512_bf16") or abilities.get("amx_bf16")
    return "cpu", "bfloat16" if native else "float32"
