"""The small fitted networks. They hold numbers only; `tools/fit_fusion` refits them."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from locator.placing.arrays import softmax

WEIGHTS = Path(__file__).with_name("weights.npz")
# A site's worth is the probability that the photo was taken within each of these distances of it.
SCALES_KM = np.array([1.5, 8, 40, 250, 1200], np.float32)

Weights = Mapping[str, Any]  # NumPy arrays here, and tensors while fitting


def layer(weights: Weights, name: str, inputs: Any) -> Any:
    flat = inputs.reshape(-1, inputs.shape[-1]) @ weights[name]
    flat += weights[f"{name}_bias"]
    return flat.reshape(*inputs.shape[:-1], flat.shape[-1])


def site_logits(weights: Weights, features: Any) -> Any:
    """Shape (sites, bands): one band up to each of SCALES_KM, and one beyond."""
    hidden = layer(weights, "first", features).clip(0)
    return layer(weights, "out", layer(weights, "second", hidden).clip(0))


def ranker_logits(weights: Weights, features: Any, present: Any) -> Any:
    """Shape (photos, candidates, spreads). Each candidate is judged beside a summary of its rivals."""
    present = present[..., None]
    hidden = layer(weights, "first", features).clip(0)
    attention = (layer(weights, "attend", hidden).clip(0) ** 2 + 0.01) * present
    rivals = (hidden * attention).sum(1) / attention.sum(1)
    hidden = (layer(weights, "second", hidden) + layer(weights, "rivals", rivals)[:, None]).clip(0)
    return layer(weights, "out", hidden) - 1000 * (1 - present)


class Networks:
    def __init__(self, arrays: Mapping[str, np.ndarray]) -> None:
        self._weights: dict[str, dict[str, np.ndarray]] = {}
        for key, array in arrays.items():
            network, name = key.split(".")
            self._weights.setdefault(network, {})[name] = array.astype(np.float32)

    def _bounded(self, network: str, features: np.ndarray) -> np.ndarray:
        """A network is not trusted outside the range that it was fitted on."""
        weights = self._weights[network]
        return np.minimum(np.maximum(features, weights["lowest"]), weights["highest"])

    def within(self, network: str, features: np.ndarray) -> np.ndarray:
        """Shape (sites, SCALES_KM)."""
        result = np.empty((len(features), len(SCALES_KM)), np.float32)
        for start in range(0, len(features), 4096):  # small enough to stay in the processor's cache
            logits = site_logits(self._weights[network], self._bounded(network, features[start : start + 4096]))
            result[start : start + 4096] = softmax(np.ascontiguousarray(logits.T), axis=0).cumsum(axis=0)[:-1].T
        return result

    def mixture(self, features: np.ndarray, present: np.ndarray) -> np.ndarray:
        """Shape (photos, candidates, spreads), summing to 1 for each photo."""
        logits = ranker_logits(self._weights["ranker"], self._bounded("ranker", features), present.astype(np.float32))
        return softmax(logits, axis=(1, 2))


@cache
def shipped_networks() -> Networks:
    with np.load(WEIGHTS) as file:
        return Networks(dict(file))


def feature_matrix(*columns: Any) -> np.ndarray:
    """Columns of shape (n,) or (n, k), side by side."""
    blocks = [column[None] if column.ndim == 1 else column.T for column in map(np.asarray, columns)]
    # Filled a feature at a time, which is several times faster than across rows.
    return np.concatenate(blocks, dtype=np.float32, casting="unsafe").T


def one_hot(values: np.ndarray, count: int) -> np.ndarray:
    return (np.arange(count, dtype=np.int16)[:, None] == values).T


def log_odds(probability: np.ndarray) -> np.ndarray:
    return np.log((probability + 1e-3) / (1.001 - probability))
