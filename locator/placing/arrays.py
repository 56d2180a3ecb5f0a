"""Ragged data in flat arrays."""

import numpy as np
import polars as pl
from scipy import sparse


def expand(starts: np.ndarray, ends: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """All members of the ranges [start, end): the number of each one's range, and the member."""
    sizes = ends.astype(np.int64) - starts
    ranges = np.repeat(np.arange(len(sizes)), sizes)
    return ranges, np.arange(len(ranges)) + (starts - (np.cumsum(sizes) - sizes))[ranges]


def covered(starts: np.ndarray, ends: np.ndarray, count: int) -> np.ndarray:
    """Which of the numbers below `count` lie in any of the ranges [start, end)."""
    return (np.bincount(starts, minlength=count + 1) - np.bincount(ends, minlength=count + 1)).cumsum()[:-1] > 0


def first_of_run(values: np.ndarray) -> np.ndarray:
    first = np.ones(len(values), bool)
    first[1:] = values[1:] != values[:-1]
    return first


def group_starts(sorted_groups: np.ndarray, count: int) -> np.ndarray:
    """Where each of `count` groups starts, with the end as the last."""
    return np.searchsorted(sorted_groups, np.arange(count + 1))


def rank_in_run(values: np.ndarray) -> np.ndarray:
    positions = np.arange(len(values))
    return positions - np.maximum.accumulate(np.where(first_of_run(values), positions, 0))


def best_of_groups(groups: np.ndarray, scores: np.ndarray, most: int) -> tuple[np.ndarray, np.ndarray]:
    """The rows with the `most` highest scores of each group, by group, and their ranks. Ties keep their order."""
    frame = pl.DataFrame({"group": groups, "score": -scores})
    order = frame.select(pl.arg_sort_by("group", "score", maintain_order=True)).to_series().to_numpy().astype(np.int64)
    ranks = rank_in_run(groups[order])
    return order[ranks < most], ranks[ranks < most]


def find(sorted_keys: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """The position of each key, or -1."""
    if not len(sorted_keys):
        return np.full(keys.shape, -1)
    at = np.minimum(np.searchsorted(sorted_keys, keys), len(sorted_keys) - 1)
    return np.where(sorted_keys[at] == keys, at, -1)


def factorise(values: pl.Series) -> tuple[pl.Series, np.ndarray]:
    """The distinct texts in order of appearance, and each text's number among them."""
    distinct = values.unique(maintain_order=True)
    return distinct, values.cast(pl.Enum(distinct)).to_physical().to_numpy().astype(np.int64)


def flatten(lists: pl.Series) -> tuple[np.ndarray, pl.Series]:
    """The items of a list column, each with the number of its row."""
    sizes = lists.list.len().fill_null(0).to_numpy()
    return np.repeat(np.arange(len(lists)), sizes), lists.explode(empty_as_null=False, keep_nulls=False)


def summed(table: np.ndarray, row: np.ndarray, group: np.ndarray, count: int) -> np.ndarray:
    """For each of `count` groups, the sum of the table's rows that are paired with it."""
    return sparse.coo_array((np.ones(len(row), table.dtype), (group, row)), (count, len(table))) @ table


def top_columns(scores: np.ndarray, most: int) -> np.ndarray:
    """The columns of each row's highest scores, best first. Of equal scores the first column wins."""
    left, rows = scores.copy(), np.arange(len(scores))
    best = np.empty((len(scores), min(most, scores.shape[1])), np.int64)
    for rank in range(best.shape[1]):
        best[:, rank] = left.argmax(axis=1)
        left[rows, best[:, rank]] = -np.inf
    return best


def softmax(scores: np.ndarray, axis: int | tuple[int, ...] = -1) -> np.ndarray:
    weights = np.exp(scores - scores.max(axis=axis, keepdims=True))
    return weights / weights.sum(axis=axis, keepdims=True)
