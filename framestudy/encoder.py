"""Tokenising, windowing, batching and pooling for inference, on any back end."""

import json
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from tokenizers import Tokenizer

from framestudy import cache
from framestudy.checkpoints import Checkpoint
from framestudy.hardware import Hardware

Window = list[int]
GPU_BATCH = 64


def tokenizer_of(checkpoint: Checkpoint, tokens: int) -> str:
    """The checkpoint's tokenizer as JSON, set to cut texts into windows of so many tokens."""

    def convert() -> str:
        from transformers import AutoTokenizer

        loaded = AutoTokenizer.from_pretrained(checkpoint.folder, trust_remote_code=False)
        tokenizer = loaded.backend_tokenizer
        positions = checkpoint.config.get("max_position_embeddings", 0)
        tokenizer.no_padding()
        # RoBERTa and its kin spend two positions on an offset.
        tokenizer.enable_truncation(min(tokens, positions - 2) if positions > 0 else tokens)
        return tokenizer.to_str()

    name = cache.key("tokenizer", checkpoint.revision, tokens, cache.versions("transformers"))
    return cache.remember(name, convert)


@lru_cache(maxsize=4)
def _parsed(tokenizer: str) -> Tokenizer:
    parsed = Tokenizer.from_str(tokenizer)
    parsed.encode_special_tokens = True  # a "<s>" that someone typed is text
    return parsed


def windows(tokenizer: str, texts: Sequence[str]) -> list[list[Window]]:
    """Each text, whole, as consecutive windows of token ids."""
    encodings = _parsed(tokenizer).encode_batch_fast(list(texts))
    return [[first.ids, *(more.ids for more in first.overflowing)] for first in encodings]


def run(network: Any, inputs: Sequence[Any], on: Hardware) -> list[np.ndarray]:
    """A torch network's output for each window."""
    import torch

    from framestudy.networks import mixed_precision, pad

    # A CPU gains little from batches, and without them no text's result depends on another's.
    size = 1 if on.device == "cpu" else GPU_BATCH
    order = sorted(range(len(inputs)), key=lambda i: len(inputs[i]))
    outputs = {}
    network.to(on.device).eval()
    with torch.no_grad(), mixed_precision(on):
        for start in range(0, len(order), size):
            rows = order[start : start + size]
            result = network(*pad([torch.as_tensor(inputs[row]) for row in rows], on.device))
            outputs.update(zip(rows, result.float().cpu().numpy(), strict=True))
    return [outputs[row] for row in range(len(inputs))]
