"""How common each word is in each language, which tells place names from everyday words and hints at the country."""

from typing import Any

import numpy as np
import polars as pl
import wordfreq

from locator.placing.arrays import find
from locator.placing.storage import DATA
from locator.placing.text import KeyIndex, fold_all, keys_of


def build_lexicon() -> tuple[list[str], dict[str, Any]]:
    """The languages, English first, and arrays by word key. `word_zipf` is in tenths, and 0 for a rare word."""
    languages = sorted(wordfreq.available_languages("small"), key=lambda language: (language != "en", language))
    lists = []
    for language in languages:
        # Each band of the list is a centibel rarer than the last.
        bands = wordfreq.get_frequency_list(language, "large" if language == "en" else "small")[:700]
        words = pl.Series([word for band in bands for word in band])
        zipf = np.repeat(90 - np.arange(len(bands)) // 10, [len(band) for band in bands])
        lists.append((keys_of(fold_all(words)), zipf.astype(np.uint8)))
    wordfreq.get_frequency_list.cache_clear()
    keys = np.unique(np.concatenate([word_keys for word_keys, _ in lists]))
    keys = keys[keys != 0]
    table = np.zeros((len(keys), len(languages)), np.uint8)
    for column, (word_keys, tenths) in enumerate(lists):
        row = find(keys, word_keys)
        np.maximum.at(table[:, column], row[row >= 0], tenths[row >= 0])
    # For each word: its frequency in English, in the language that uses it most, and in the tenth (names travel).
    summary = np.stack([table[:, 0], table.max(axis=1), np.sort(table, axis=1)[:, -10]], axis=1)
    columns = {"word_keys": keys, "word_sieve": KeyIndex.sieve_for(keys), "word_zipf": table, "word_summary": summary}
    return languages, columns


def word_classes(keys: np.ndarray) -> np.ndarray:
    """Shape (keys, 3): whether each is an English dictionary word, a person's name, a place in WordNet."""
    words = pl.read_csv(DATA / "words.csv.gz").drop_nulls()
    listed = (keys_of(fold_all(words.filter(kind=kind)["word"])) for kind in ("common", "person", "place"))
    return np.stack([find(np.unique(members), keys) >= 0 for members in listed], axis=1)
