"""The terms of the region models: squashed tags, and the words of titles and posts."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from locator.placing.arrays import factorise, flatten
from locator.placing.text import Tokens, fold_all, keys_of

# Such a tag is the answer itself, and would flatter any evaluation.
COORDINATE_TAG = r"(?i)^\s*geo:?(lat|lon|long)\s*=?\s*-?\d"


@dataclass(frozen=True)
class Terms:
    """One entry per occurrence. Equal terms have equal keys, but may stand at several places of `words`."""

    row: np.ndarray
    word: np.ndarray  # into `words` and `keys`
    words: pl.Series
    keys: np.ndarray

    @property
    def key(self) -> np.ndarray:
        return self.keys[self.word]

    def __add__(self, other: "Terms") -> "Terms":
        return Terms(
            np.concatenate([self.row, other.row]),
            np.concatenate([self.word, other.word + len(self.words)]),
            pl.concat([self.words.rename(""), other.words.rename("")]),
            np.concatenate([self.keys, other.keys]),
        )

    def distinct(self) -> pl.DataFrame:
        """Columns row, key and term, by row and then in order of appearance."""
        frame = pl.DataFrame({"row": self.row, "key": self.key, "term": self.words.gather(self.word)})
        return frame.unique(["row", "key"], keep="first", maintain_order=True).sort("row", maintain_order=True)


def tag_terms(tags: pl.Series) -> Terms:
    row, flat = flatten(tags)
    spellings, word = factorise(flat)
    words = fold_all(spellings)
    keys = keys_of(words)
    usable = ((keys != 0) & ~spellings.str.contains(COORDINATE_TAG).to_numpy())[word]
    return Terms(row[usable], word[usable], words, keys)


def word_terms(texts: pl.Series) -> Terms:
    """In unspaced scripts, pairs of characters stand for words."""
    tokens = Tokens(texts)
    single = tokens.is_word & ~tokens.unspaced
    first = np.flatnonzero(tokens.unspaced[1:] & tokens.unspaced[:-1] & (tokens.text[1:] == tokens.text[:-1]))
    pairs, pair = factorise(tokens.words_at(first, np.full(len(first), 2)))
    words = Terms(tokens.text[single], tokens.spelling[single], tokens.folded, tokens.spelling_keys)
    return words + Terms(tokens.text[first], pair, pairs, keys_of(pairs))


def photo_terms(photos: pl.DataFrame) -> Terms:
    return tag_terms(photos["tags"]) + word_terms(photos["title"])
