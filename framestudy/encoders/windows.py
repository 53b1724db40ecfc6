"""Tokenising a text into the windows that a network can read."""

from collections.abc import Sequence
from functools import lru_cache

from tokenizers import Tokenizer, normalizers, processors

from framestudy import cache
from framestudy.encoders.checkpoints import Checkpoint, Style, origin
from framestudy.errors import InputError

Window = list[int]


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

    return cache.remember(cache.key("tokenizer", origin(checkpoint), tokens), convert)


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


def cut_into_windows(tokenizer: str, texts: Sequence[str]) -> list[list[Window]]:
    """Each text, whole, as consecutive windows of token ids."""
    encodings = _parsed(tokenizer).encode_batch_fast(list(texts))
    return [[first.ids, *(more.ids for more in first.overflowing)] for first in encodings]
