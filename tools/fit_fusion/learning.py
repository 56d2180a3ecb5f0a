"""Fit the networks of locator.placing.fusion.networks by maximum likelihood."""

from collections.abc import Callable

import numpy as np
import torch

from locator.placing.fusion.belief import SPREADS_KM
from locator.placing.fusion.networks import SCALES_KM, ranker_logits, site_logits

_RANKER_WIDTH = 96


def _fit(
    features: np.ndarray,
    weight: np.ndarray,
    layers: dict[str, tuple[int, int]],
    losses: Callable[[dict, torch.Tensor, np.ndarray], torch.Tensor],
    *,
    steps: int,
    batch: int,
    decay: float,
    dropout: float,
    noise: float,
) -> dict[str, np.ndarray]:
    """Examples are drawn by weight. The inputs' scaling ends up in the first layer."""
    torch.manual_seed(0)
    random = np.random.default_rng(0)
    draws = random.choice(len(weight), (steps, batch), p=weight / weight.sum())
    flat = features.reshape(-1, features.shape[-1])
    sample = flat[random.choice(len(flat), min(len(flat), 200_000), replace=False)].astype(np.float32)
    mean, scale = sample.mean(axis=0), np.maximum(sample.std(axis=0), 0.3)
    weights = {}
    for name, (inputs, outputs) in layers.items():
        weights[name] = (torch.randn(inputs, outputs) * (0.6 / inputs) ** 0.5).requires_grad_()
        weights[f"{name}_bias"] = torch.zeros(outputs, requires_grad=True)
    optimiser = torch.optim.AdamW(weights.values(), weight_decay=decay, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 6e-3, total_steps=steps, pct_start=0.1)
    stored, shift, stretch = torch.from_numpy(features), torch.from_numpy(mean), torch.from_numpy(1 / scale)
    jitter = torch.randn(batch * 9, *features.shape[1:]) * noise
    for rows in draws:
        inputs = stored[rows].float().sub_(shift)
        # One mask for all of a photo's candidates, so that they stay comparable.
        mask = torch.rand(batch, *[1] * (inputs.ndim - 2), inputs.shape[-1]) >= dropout
        inputs.mul_(mask * (stretch / (1 - dropout)))
        # Noise keeps a network from knowing a few owners' towns by their exact figures.
        first = random.integers(batch * 8)
        loss = losses(weights, inputs.add_(jitter[first : first + batch]), rows).mean()
        optimiser.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(weights.values(), 2.0)
        optimiser.step()
        schedule.step()
    arrays = {name: tensor.detach().numpy() for name, tensor in weights.items()}
    arrays["first"] = arrays["first"] / scale[:, None]
    arrays["first_bias"] = arrays["first_bias"] - mean @ arrays["first"]
    return arrays | {"lowest": sample.min(axis=0), "highest": sample.max(axis=0)}


def fit_sites(features: np.ndarray, km: np.ndarray, weight: np.ndarray, width: int) -> dict[str, np.ndarray]:
    band = torch.from_numpy(np.searchsorted(SCALES_KM, km))
    layers = {
        "first": (features.shape[1], width),
        "second": (width, width // 2),
        "out": (width // 2, len(SCALES_KM) + 1),
    }

    def losses(weights: dict, inputs: torch.Tensor, rows: np.ndarray) -> torch.Tensor:
        return torch.nn.functional.cross_entropy(site_logits(weights, inputs), band[rows], reduction="none")

    return _fit(features, weight, layers, losses, steps=1500, batch=1024, decay=0.1, dropout=0.02, noise=0.1)


def fit_ranker(features: np.ndarray, km: np.ndarray, present: np.ndarray, weight: np.ndarray) -> dict[str, np.ndarray]:
    """Maximises the mixture's density at the true spot."""
    squared, is_there = torch.from_numpy(km**2), torch.from_numpy(present.astype(np.float32))
    spreads = torch.from_numpy(SPREADS_KM**2)
    layers = {
        "first": (features.shape[2], _RANKER_WIDTH),
        "attend": (_RANKER_WIDTH, 1),
        "rivals": (_RANKER_WIDTH, 64),
        "second": (_RANKER_WIDTH, 64),
        "out": (64, len(SPREADS_KM)),
    }

    def losses(weights: dict, inputs: torch.Tensor, rows: np.ndarray) -> torch.Tensor:
        logits = ranker_logits(weights, inputs, is_there[rows])
        log_density = 3 * spreads.log() - 4 * (spreads + squared[rows, :, None]).log()
        return logits.logsumexp((1, 2)) - (logits + log_density).logsumexp((1, 2))

    return _fit(features, weight, layers, losses, steps=6000, batch=256, decay=0.15, dropout=0.03, noise=0.12)
