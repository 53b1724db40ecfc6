"""The torch modules. Each maps a padded batch and its mask to one vector for each window."""

from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

import torch
import transformers
from torch import Tensor, nn

from framestudy.hardware import Hardware

OPENING_TOKENS = 128


def load_body(folder: Path) -> Any:
    # transformers would list the pretraining heads that we leave behind, as if it were a fault.
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    return transformers.AutoModel.from_pretrained(folder, dtype=torch.float32, trust_remote_code=False)


def empty_body(config: dict) -> Any:
    # A saved model's config may describe a shape, but not name code to fetch and run.
    shape = {key: value for key, value in config.items() if "implementation" not in key}
    return transformers.AutoModel.from_config(
        transformers.AutoConfig.for_model(**shape), dtype=torch.float32, trust_remote_code=False
    )


def mixed_precision(on: Hardware) -> AbstractContextManager:
    return torch.autocast(on.device, getattr(torch, on.precision), on.precision != "float32")


def pad(windows: list[Tensor], device: str) -> tuple[Tensor, Tensor]:
    """Padding goes on the right for all: it is masked, and XLNet's positions are relative."""
    padded = nn.utils.rnn.pad_sequence(windows, batch_first=True)
    mask = torch.arange(padded.shape[1]) < torch.tensor([len(w) for w in windows])[:, None]
    return padded.to(device), mask.long().to(device)


def mean(states: Tensor, weights: Tensor) -> Tensor:
    return (states.float() * weights[..., None]).sum(1) / weights.sum(1, keepdim=True)


class Pooled(nn.Module):
    """A frozen encoder: its sentence vector, then a vector for each layer of its upper half."""

    def __init__(self, body: Any) -> None:
        super().__init__()
        self.body = body

    def forward(self, ids: Tensor, mask: Tensor) -> Tensor:
        layers = self.body(ids, attention_mask=mask, output_hidden_states=True).hidden_states
        opening = mask * torch.exp(-mask.cumsum(1) / OPENING_TOKENS)
        upper = [mean(layer, opening) for layer in layers[(len(layers) + 1) // 2 :]]
        return torch.stack([mean(layers[-1], mask), *upper], dim=1)


class Classifier(nn.Module):
    """The paper's network: a logit for each frame, followed by the summary token's last state."""

    def __init__(self, body: Any, frames: int) -> None:
        super().__init__()
        width = body.config.hidden_size
        self.body = body
        self.hidden, self.output = nn.Linear(width, width), nn.Linear(width, frames)
        self.dropout = nn.Dropout(0.1)
        for layer in self.hidden, self.output:
            nn.init.normal_(layer.weight, std=0.02)
            nn.init.zeros_(layer.bias)

    def forward(self, ids: Tensor, mask: Tensor) -> Tensor:
        states = self.body(ids, attention_mask=mask).last_hidden_state
        position = mask.sum(1) - 1 if self.body.config.model_type == "xlnet" else 0
        summary = states[torch.arange(len(ids)), position]
        logits = self.output(self.dropout(torch.tanh(self.hidden(self.dropout(summary)))))
        return torch.cat([logits.float(), summary.float()], dim=1)
