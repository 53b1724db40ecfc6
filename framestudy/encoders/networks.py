"""The torch modules. Each maps a padded batch and its mask to one vector for each window."""

from collections.abc import Sequence
from contextlib import AbstractContextManager

import numpy as np
import torch
from torch import Tensor, nn
from transformers import PreTrainedModel

from framestudy.encoders.hardware import Hardware

OPENING_TOKENS = 128
GPU_BATCH = 64


def mixed_precision(on: Hardware) -> AbstractContextManager:
    return torch.autocast(on.kind, getattr(torch, on.precision), on.precision != "float32")


def pad(windows: list[Tensor], device: str) -> tuple[Tensor, Tensor]:
    """Padding goes on the right for all: it is masked, and XLNet's positions are relative."""
    padded = nn.utils.rnn.pad_sequence(windows, batch_first=True)
    mask = torch.arange(padded.shape[1]) < torch.tensor([len(w) for w in windows])[:, None]
    return padded.to(device), mask.long().to(device)


def mean(states: Tensor, weights: Tensor) -> Tensor:
    return (states.float() * weights[..., None]).sum(1) / weights.sum(1, keepdim=True)


def pool(states: Tensor, mask: Tensor, how: str) -> Tensor:
    """One vector for each window, from its tokens' states."""
    if how == "first":
        return states[:, 0].float()
    if how == "last":
        before_the_last = mask.cumsum(1) < mask.sum(1, keepdim=True)
        return mean(states, mask.masked_fill(before_the_last, 0))
    if how == "max":
        return states.float().masked_fill(mask[..., None] == 0, -torch.inf).amax(1)
    return mean(states, mask)


class Pooled(nn.Module):
    """A frozen encoder: its sentence vector, and the mean of its upper layers near the opening."""

    def __init__(self, body: PreTrainedModel, pooling: str) -> None:
        super().__init__()
        self.body, self.pooling = body, pooling

    def forward(self, ids: Tensor, mask: Tensor | None = None) -> Tensor:
        layers = self.body(ids, attention_mask=mask, output_hidden_states=True).hidden_states
        mask = torch.ones_like(ids) if mask is None else mask
        opening = mask * torch.exp(-mask.cumsum(1) / OPENING_TOKENS)
        upper = [mean(layer, opening) for layer in layers[(len(layers) + 1) // 2 :]]
        return torch.stack([pool(layers[-1], mask, self.pooling), sum(upper) / len(upper)], dim=1)


class Classifier(nn.Module):
    """The paper's network: a logit for each frame, followed by the summary token's last state."""

    def __init__(self, body: PreTrainedModel, n_frames: int, causal: bool) -> None:
        super().__init__()
        width = body.config.hidden_size
        self.body = body
        self.summary = "last" if causal or body.config.model_type == "xlnet" else "first"
        self.hidden, self.output = nn.Linear(width, width), nn.Linear(width, n_frames)
        self.dropout = nn.Dropout(0.1)
        for layer in self.hidden, self.output:
            nn.init.normal_(layer.weight, std=0.02)
            nn.init.zeros_(layer.bias)

    def forward(self, ids: Tensor, mask: Tensor) -> Tensor:
        states = self.body(ids, attention_mask=mask).last_hidden_state
        summary = pool(states, mask, self.summary)
        logits = self.output(self.dropout(torch.tanh(self.hidden(self.dropout(summary)))))
        return torch.cat([logits.float(), summary], dim=1)


class TopLayers(nn.Module):
    """Logits from the sentence vector. `line` has each frame's first weights, and last its bias."""

    def __init__(self, body: PreTrainedModel, layers: int, line: np.ndarray, pooling: str) -> None:
        super().__init__()
        self.pooling = pooling
        self.body = body.requires_grad_(False)
        stack = next(module for module in body.modules() if isinstance(module, nn.ModuleList))
        stack[-layers:].requires_grad_(True)
        self.output = nn.Linear(line.shape[1] - 1, len(line))
        start = torch.tensor(line, dtype=torch.float32)
        self.output.load_state_dict({"weight": start[:, :-1], "bias": start[:, -1]})

    def forward(self, ids: Tensor, mask: Tensor) -> Tensor:
        states = self.body(ids, attention_mask=mask).last_hidden_state
        return self.output(pool(states, mask, self.pooling))


def run(network: nn.Module, inputs: Sequence[list[int]], on: Hardware) -> list[np.ndarray]:
    """A torch network's output for each window."""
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
