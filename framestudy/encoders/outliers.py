"""Readying a network for int8."""

import torch
from torch import Tensor, nn


class Scale(nn.Module):
    def __init__(self, by: Tensor) -> None:
        super().__init__()
        self.register_buffer("by", by)

    def forward(self, values: Tensor) -> Tensor:
        return values * self.by


@torch.no_grad()
def tame_outliers(network: nn.Module, samples: list[Tensor]) -> None:
    """Move the size of a layer's largest inputs into its weights, which changes no output.

    A few channels run thirty times higher than the rest, and would leave those no bits in int8
    (SmoothQuant; Xiao et al. 2023).
    """
    names = {layer: name for name, layer in network.named_modules() if isinstance(layer, nn.Linear)}
    peaks: dict[nn.Module, Tensor] = {}

    def note(layer: nn.Module, inputs: tuple[Tensor, ...]) -> None:
        peak = inputs[0].abs().flatten(0, -2).amax(0)
        peaks[layer] = torch.maximum(peak, peaks.get(layer, peak))

    hooks = [layer.register_forward_pre_hook(note) for layer in names]
    for sample in samples:
        network(sample)
    for hook in hooks:
        hook.remove()
    for layer, peak in peaks.items():
        excess = (peak / peak.quantile(0.98).clamp(min=1e-6)).clamp(min=1)
        if excess.max() > 4:
            layer.weight *= excess**0.6
            network.set_submodule(names[layer], nn.Sequential(Scale(excess**-0.6), layer))
