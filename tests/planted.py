"""Made-up corpora with a known truth, and tiny transformers to read them."""

import subprocess
import sys

import numpy as np
import pandas as pd
import yaml

SMALL = "sentence-transformers/all-MiniLM-L6-v2"
CUES = {
    "Economic": ["cost", "budget", "wages", "taxes"],
    "Crime": ["police", "arrest", "prison", "theft"],
    "Health": ["doctor", "disease", "injury", "nurse"],
}
FILLER = [a + b + c for a in "bdfklm" for b in "aeiou" for c in ("na", "po", "ru", "ti")]


def text(rng, frame, length=14):
    words = [*rng.choice(FILLER, length), *rng.choice(CUES[frame], 4)]
    return " ".join(rng.permutation(words))


def corpus(n=30, issues=("farms", "roads"), contexts=("news", "talk"), seed=0):
    """n texts for each issue and context, whose cue words give their frame away."""
    rng, rows = np.random.default_rng(seed), []
    for issue in issues:
        for context in contexts:
            for i in range(n):
                frame = list(CUES)[i % 3]
                rows.append((f"{issue}-{context}-{i}", text(rng, frame), issue, context, frame))
    return pd.DataFrame(rows, columns=["id", "text", "issue", "context", "frame"])


def settings(table, **more):
    return {"corpora": [table], "source": "news", "models": ["svm"], "folds": 3} | more


def study_file(folder, table, **more):
    folder.mkdir(parents=True, exist_ok=True)
    table.to_csv(folder / "texts.csv", index=False)
    (folder / "study.yml").write_text(yaml.safe_dump({"study": settings("texts.csv", **more)}))
    return folder / "study.yml"


def command(*arguments):
    return [sys.executable, "-m", "framestudy", *map(str, arguments)]


def cli(*arguments, **options):
    return subprocess.run(command(*arguments), capture_output=True, text=True, **options)


def tiny_checkpoint(kind, folder):
    """An untrained transformer of this architecture, whose tokenizer knows the planted words."""
    import torch
    import transformers
    from tokenizers import Tokenizer, models, pre_tokenizers, processors

    words = ["[CLS]", "[PAD]", "[SEP]", "[UNK]", *FILLER, *(w for c in CUES.values() for w in c)]
    tokenizer = Tokenizer(models.WordLevel({w: i for i, w in enumerate(words)}, "[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.post_processor = processors.TemplateProcessing(
        single="$A [SEP] [CLS]" if kind == "xlnet" else "[CLS] $A [SEP]",
        special_tokens=[("[CLS]", 0), ("[SEP]", 2)],
    )
    fast = transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer, pad_token="[PAD]")
    fast.save_pretrained(folder)
    shape = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2}
    shape |= {"intermediate_size": 64, "max_position_embeddings": 130}
    if kind == "xlnet":
        shape = {"d_model": 32, "n_layer": 2, "n_head": 2, "d_inner": 64}
    config = transformers.AutoConfig.for_model(kind, vocab_size=len(words), pad_token_id=1, **shape)
    torch.manual_seed(0)
    transformers.AutoModel.from_config(config).save_pretrained(folder)
    return str(folder)
