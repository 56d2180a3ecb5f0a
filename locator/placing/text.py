"""Words in any script, and 64-bit keys for words and phrases.

A key is a polynomial hash of the folded text without spaces, so the tag "sanfrancisco" and the phrase
"San Francisco" share one. It is stable across versions, as model files store it, and the key of a
phrase follows from the keys of its words without building any string.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

import numpy as np
import polars as pl

from locator.placing.arrays import factorise, find, flatten
from locator.placing.storage import utf8

LONGEST_PHRASE = 6
# Scripts without spaces, or with particles joined to names, are cut into single characters.
UNSPACED = r"\p{Han}\p{Hangul}"
_KATAKANA = r"\p{Katakana}ーｰﾞﾟ"
_TOKEN = "|".join(
    [
        r"https?://[!-~]+|@[A-Za-z0-9_]+",
        r"(?:[A-Za-z]\.){2,}|(?:[SsMmFfPp]t|[Ss]te)\.",  # the dots of U.S.A. and St. Louis end no sentence
        rf"[{UNSPACED}]|[{_KATAKANA}]+|\p{{Hiragana}}+",
        rf"[\p{{L}}\p{{M}}--[{UNSPACED}{_KATAKANA}\p{{Hiragana}}]]+|[0-9]+",
        r'[,.;:!?()/|·#@–—"\n、。，]| - ',
    ]
)
_PLAIN_LETTERS = {
    "ß": "ss",
    "ø": "o",
    "ł": "l",
    "đ": "d",
    "ð": "d",
    "þ": "th",
    "æ": "ae",
    "œ": "oe",
    "ı": "i",
    "ς": "σ",
}
_LONGEST_KEY = 256  # bytes; the rest of a longer word adds to the last position
_POWERS = np.cumprod(np.full(_LONGEST_KEY + 1, 0x9E3779B97F4A7C15, np.uint64))
_SIEVE_BITS = 26
_TEXTS_PER_SLICE = 100_000


class Case(IntEnum):
    LOWER = 0
    CAPITALISED = 1
    UPPER = 2
    NONE = 3


def fold_all(texts: pl.Series) -> pl.Series:
    """Lower case, with only letters and digits. Accents go, but not the marks that tell パリ from バリ."""
    bare = (
        texts.str.normalize("NFKD").str.to_lowercase().str.replace_all(r"[^\p{L}\p{N}\p{M}]|[\u0300-\u036f\ufe0f]", "")
    )
    return bare.str.replace_many(_PLAIN_LETTERS).str.normalize("NFC")


def fold(text: str) -> str:
    return fold_all(pl.Series([text], dtype=pl.String)).item()


def keys_of(folded: pl.Series) -> np.ndarray:
    """0 for empty text."""
    if len(folded) > _TEXTS_PER_SLICE:  # the work takes 24 bytes for each byte of text
        starts_at = range(0, len(folded), _TEXTS_PER_SLICE)
        return np.concatenate([keys_of(folded.slice(start, _TEXTS_PER_SLICE)) for start in starts_at])
    data, starts = utf8(folded)
    positions = np.arange(len(data)) - np.repeat(starts[:-1], np.diff(starts))
    sums = np.zeros(len(data) + 1, np.uint64)
    np.cumsum(_POWERS[np.minimum(positions, _LONGEST_KEY)] * data, out=sums[1:])
    return np.diff(sums[starts])


class KeyIndex:
    """Finds keys in a sorted table, behind a sieve that turns most misses away without a search."""

    def __init__(self, keys: np.ndarray, sieve: np.ndarray) -> None:
        self.keys, self.sieve = keys, sieve

    @staticmethod
    def sieve_for(keys: np.ndarray) -> np.ndarray:
        sieve = np.zeros(1 << _SIEVE_BITS, bool)
        sieve[keys >> np.uint64(64 - _SIEVE_BITS)] = True
        return np.packbits(sieve, bitorder="little")

    def find(self, keys: np.ndarray) -> np.ndarray:
        """The row of each key, or -1."""
        rows = np.full(len(keys), -1)
        bit = (keys >> np.uint64(64 - _SIEVE_BITS)).view(np.int64)
        likely = np.flatnonzero((self.sieve[bit >> 3] >> (bit.astype(np.uint8) & 7) & 1).view(bool))
        rows[likely] = find(self.keys, keys[likely])
        return rows


@dataclass(frozen=True)
class Phrases:
    start: np.ndarray  # the first token
    length: np.ndarray  # in tokens
    row: np.ndarray  # in the index that was searched

    def take(self, rows: np.ndarray) -> "Phrases":
        return Phrases(self.start[rows], self.length[rows], self.row[rows])

    def inside_longer(self, token_count: int) -> np.ndarray:
        """Which lie within another: "york" in "new york"."""
        furthest = np.zeros(token_count + 1, np.int64)
        np.maximum.at(furthest, self.start, self.start + self.length)
        earlier = np.concatenate([[0], np.maximum.accumulate(furthest)])
        end = self.start + self.length
        return (furthest[self.start] > end) | (earlier[self.start] >= end)


class Tokens:
    """The words and punctuation of many texts, end to end. Work on strings is done once per distinct spelling."""

    def __init__(self, texts: pl.Series) -> None:
        self.text, tokens = flatten(texts.str.extract_all(_TOKEN))
        self.spellings, self.spelling = factorise(tokens)
        self.folded = fold_all(self.spellings.str.replace(r"^(https?://|@).+", ""))
        self.spelling_keys = keys_of(self.folded)
        self.key = self.spelling_keys[self.spelling]
        self.is_word = self.key != 0

    def __len__(self) -> int:
        return len(self.text)

    @cached_property
    def case(self) -> np.ndarray:
        patterns = [r"^\p{Ll}", r"^\p{Lu}[\p{Lu}.]+$", r"^\p{Lu}"]
        tests = [self.spellings.str.contains(pattern).to_numpy() for pattern in patterns]
        return np.select(tests, [Case.LOWER, Case.UPPER, Case.CAPITALISED], Case.NONE).astype(np.int8)[self.spelling]

    @cached_property
    def unspaced(self) -> np.ndarray:
        return self.folded.str.contains(f"^[{UNSPACED}]$").to_numpy()[self.spelling]

    def runs(self, longest: int) -> Iterator[tuple[int, np.ndarray, np.ndarray]]:
        """For each length, the first token and the key of every run of that many words."""
        sizes = np.clip(self.folded.str.len_bytes().to_numpy().astype(np.int64) - 1, 0, _LONGEST_KEY)
        shifts = _POWERS[sizes][self.spelling]
        continues = np.append(self.is_word[1:] & (self.text[1:] == self.text[:-1]), False)
        start = np.flatnonzero(self.is_word)
        key, shift = self.key[start], shifts[start]
        for length in range(1, longest + 1):
            yield length, start, key
            longer = np.flatnonzero(continues[start + (length - 1)])
            start, shift = start[longer], shift[longer]
            key = key[longer] + shift * self.key[start + length]
            shift *= shifts[start + length]

    def phrases_in(self, index: KeyIndex) -> Phrases:
        found = []
        for length, start, key in self.runs(LONGEST_PHRASE):
            row = index.find(key) if length > 1 else index.find(self.spelling_keys)[self.spelling[start]]
            hit = np.flatnonzero(row >= 0)
            found.append((start[hit], np.full(len(hit), length), row[hit]))
        return Phrases(*map(np.concatenate, zip(*found, strict=True)))

    def words_at(self, start: np.ndarray, length: np.ndarray) -> pl.Series:
        """Phrases as folded words, with spaces where the script has them."""
        words = self.folded.gather(self.spelling[start])
        for offset in range(1, int(length.max(initial=0))):
            longer = np.flatnonzero(length > offset)
            token = start[longer] + offset
            gap = pl.Series([" ", ""]).gather((self.unspaced[token] | ~self.is_word[token]).view(np.uint8))
            words = words.scatter(longer, words.gather(longer) + gap + self.folded.gather(self.spelling[token]))
        return words


def spans(text: str, words: Iterable[str]) -> list[tuple[int, int]]:
    """Where any of the words or phrases stand in the text, as sorted (start, end) pairs that do not overlap."""
    tokens = Tokens(pl.Series([text], dtype=pl.String))
    wanted = keys_of(fold_all(pl.Series(list(words), dtype=pl.String)))
    bounds, end = [], 0
    for token in tokens.spellings.gather(tokens.spelling):
        start = text.index(token, end)
        end = start + len(token)
        bounds.append((start, end))
    found = [
        (bounds[first][0], bounds[first + length - 1][1])
        for length, starts, keys in tokens.runs(LONGEST_PHRASE)
        for first in starts[np.isin(keys, wanted)]
    ]
    merged: list[tuple[int, int]] = []
    for start, end in sorted(found):
        if merged and start < merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return merged
