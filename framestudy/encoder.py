"""Tokenising, windowing, batching and pooling for inference, on any back end."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import asdict, dataclass
from functools import lru_cache
from itertools import islice
from typing import Any

import numpy as np
from tokenizers import Tokenizer, normalizers, processors

from framestudy import cache, quantised, snapshot
from framestudy.checkpoints import Checkpoint, Style
from framestudy.codebook import load_codebook
from framestudy.errors import InputError
from framestudy.hardware import Hardware, hardware

Window = list[int]
GPU_BATCH, TEXTS_AT_ONCE = 64, 500
_REMEMBER = ContextVar("remember", default=True)


def tokenizer_of(checkpoint: Checkpoint, tokens: int) -> str:
    """The checkpoint's tokenizer as JSON, set to cut texts into windows of so many tokens."""

    def convert() -> str:
        from transformers import AutoTokenizer

        try:
            loaded = AutoTokenizer.from_pretrained(checkpoint.folder, trust_remote_code=False)
            tokenizer = loaded.backend_tokenizer
        except Exception as error:  # the Rust library raises a plain Exception
            raise InputError(
                f'The tokenizer of "{checkpoint.name}" is unusable: {error}'
            ) from error
        if tokenizer.get_vocab_size() <= len(tokenizer.get_added_tokens_decoder()) + 1:
            raise InputError(f'The tokenizer of "{checkpoint.name}" knows no word. Copy it again.')
        tokenizer.no_padding()
        _apply_style(tokenizer, checkpoint.style)
        config = checkpoint.config
        positions = config.get("max_position_embeddings") or config.get("n_positions") or 0
        # RoBERTa and its kin spend two positions on an offset.
        limits = [tokens, positions - 2, checkpoint.style.longest]
        length = min(limit for limit in limits if limit > 0)
        if tokenizer.num_special_tokens_to_add(False) >= length:
            raise InputError(f'The prompt of "{checkpoint.name}" fills all {length} `tokens`.')
        tokenizer.enable_truncation(length)
        return tokenizer.to_str()

    return cache.remember(cache.key("tokenizer", quantised.origin(checkpoint), tokens), convert)


def _apply_style(tokenizer: Tokenizer, style: Style) -> None:
    if style.lower_case:
        steps = [normalizers.Lowercase(), tokenizer.normalizer]
        tokenizer.normalizer = normalizers.Sequence([step for step in steps if step])
    if style.prompt:
        # The prompt joins the special tokens that open a window, so that every window has it.
        prompt = tokenizer.encode(style.prompt.rstrip())
        end = max(place for place, part in enumerate(prompt.sequence_ids) if part is not None) + 1
        tokenizer.post_processor = processors.TemplateProcessing(
            single="opening $A closing",
            special_tokens=[
                {"id": "opening", "ids": prompt.ids[:end], "tokens": prompt.tokens[:end]},
                {"id": "closing", "ids": prompt.ids[end:], "tokens": prompt.tokens[end:]},
            ],
        )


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
    outputs: dict[int, np.ndarray] = {}
    network.to(on.device).eval()
    with torch.no_grad(), mixed_precision(on):
        for start in range(0, len(order), size):
            rows = order[start : start + size]
            result = network(*pad([torch.as_tensor(inputs[row]) for row in rows], on.device))
            outputs.update(zip(rows, result.float().cpu().numpy(), strict=True))
    return [outputs[row] for row in range(len(inputs))]


@contextmanager
def forgetting() -> Iterator[None]:
    """Within this, embeddings are not looked up in the cache or added to it."""
    token = _REMEMBER.set(False)
    try:
        yield
    finally:
        _REMEMBER.reset(token)


@dataclass
class Embedded:
    """A row of `vectors` for each window. Each text's windows begin at its place in `starts`."""

    vectors: np.ndarray
    sizes: np.ndarray
    weights: np.ndarray
    starts: np.ndarray

    def pooled(self) -> np.ndarray:
        """For each text, the weighted mean of its windows."""
        totals = np.add.reduceat(self.weights, self.starts)
        parts = self.weights / np.repeat(totals, np.diff([*self.starts, len(self.weights)]))
        return np.add.reduceat(self.vectors * parts.astype(np.float32)[:, None, None], self.starts)

    def heaviest(self) -> list[float]:
        """For each text, how far into it the middle of its weightiest window lies, from 0 to 1."""
        texts = zip(
            *(np.split(v, self.starts[1:]) for v in (self.sizes, self.weights)), strict=True
        )
        return [(sizes.cumsum() - sizes / 2)[w.argmax()] / sizes.sum() for sizes, w in texts]


@dataclass(frozen=True)
class Frozen:
    """A sentence encoder. `backend` "auto" is int8 on a CPU and mixed precision on a GPU."""

    checkpoint: Checkpoint
    tokens: int
    backend: str

    def provenance(self) -> dict[str, Any]:
        device, precision = hardware()
        if device == "cpu":
            precision = (
                "int8" if self.backend == "auto" and _in_int8(self.checkpoint) else "float32"
            )
        made = {"revision": self.checkpoint.revision, "device": device, "precision": precision}
        return made | asdict(self.checkpoint.style)

    def embed(self, texts: Sequence[str]) -> Embedded:
        """For each window of each text, the two vectors of `networks.Pooled`."""
        setting = cache.key(self.provenance(), quantised.origin(self.checkpoint), self.tokens)
        keys = {text: cache.key(setting, text) for text in texts} if _REMEMBER.get() else {}
        found = {text: entry for text, key in keys.items() if (entry := cache.load(key))}
        missing = [text for text in dict.fromkeys(texts) if text not in found]
        for start in range(0, len(missing), TEXTS_AT_ONCE):
            part = missing[start : start + TEXTS_AT_ONCE]
            cut = windows(tokenizer_of(self.checkpoint, self.tokens), part)
            outputs = iter(self._run([window for text in cut for window in text]))
            for text, own in zip(part, cut, strict=True):
                found[text] = (
                    np.array(list(islice(outputs, len(own))), np.float16),
                    list(map(len, own)),
                )
                if keys:
                    cache.store(keys[text], found[text])
        vectors, sizes = (np.concatenate([found[text][i] for text in texts]) for i in (0, 1))
        starts = np.cumsum([0, *(len(found[text][1]) for text in texts[:-1])])
        return Embedded(vectors.astype(np.float32), sizes, sizes, starts)

    def _run(self, cut: list[Window]) -> list[np.ndarray]:
        made = self.provenance()
        if made["precision"] != "int8":
            return run(_pooled(self.checkpoint), cut, Hardware(made["device"], made["precision"]))
        if not (session := _int8(self.checkpoint)):
            raise RuntimeError("the encoder could not be converted to int8 again; try once more")
        return quantised.run(session, cut)


def _in_int8(checkpoint: Checkpoint) -> bool:
    """A conversion that worked is remembered. One that failed is tried again by the next run."""
    name = cache.key("converts", quantised.origin(checkpoint))
    if cache.load(name):
        return True
    return snapshot.once(name, lambda: bool(_int8(checkpoint)) and cache.store(name, True))


@lru_cache(maxsize=2)
def _int8(checkpoint: Checkpoint) -> Any:
    # int8 is fitted to the codebook's examples, so no user's text has a part in it.
    examples = [row.examples[:5] for row in load_codebook("mfc").rows if row.examples]
    texts = [own[0] for own in examples] + [
        " ".join(own[i] for own in examples[i % 2 :: 2]) for i in range(1, 5)
    ]
    return quantised.session(
        checkpoint, [text[0] for text in windows(tokenizer_of(checkpoint, 256), texts)]
    )


@lru_cache(maxsize=2)
def _pooled(checkpoint: Checkpoint) -> Any:
    from framestudy.networks import Pooled, load_body

    return Pooled(load_body(checkpoint), checkpoint.style.pooling)
