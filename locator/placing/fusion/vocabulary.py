"""The owner's own words for places: a tag, an album or a phrase that their geotags tie to one spot."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from locator.placing.arrays import best_of_groups, find, group_starts
from locator.placing.fusion.documents import Documents, Field
from locator.placing.fusion.neighbours import Photos, Track
from locator.placing.fusion.networks import feature_matrix, one_hot
from locator.placing.fusion.sites import Group, Proposal
from locator.placing.text import Case

_STOP_WORD_ZIPF = 5.4
_FILE_PREFIXES = ["img", "imgp", "cimg", "dsc", "dscf", "dscn", "pict", "pxl"]  # cameras put them in titles
_WORDS_PER_PHOTO = 6
_EACH_SIDE = 2
_LONGEST_SHOWN = 30
_OWNER_MIXER = np.uint64(0xD6E8FEB86659FD93)


@dataclass(frozen=True)
class Words:
    """The words, pairs of words, whole tags and whole album titles of all texts, by text."""

    starts: np.ndarray  # of each text
    key: np.ndarray
    token: np.ndarray
    length: np.ndarray
    zipf: np.ndarray  # of the rarest word

    @classmethod
    def of(cls, documents: Documents, docs: np.ndarray) -> "Words":
        tokens, zipf = documents.tokens, documents.zipf
        wanted = np.zeros(len(documents.field), bool)
        wanted[documents.use_text[np.isin(documents.use_doc, docs)]] = True
        is_word = tokens.folded.str.contains(r"\p{L}") & ~tokens.folded.is_in(_FILE_PREFIXES)
        lettered = is_word.to_numpy()[tokens.spelling]
        telling = wanted[tokens.text] & lettered & (zipf < _STOP_WORD_ZIPF)
        parts = []
        for length, start, key in tokens.runs(2):
            last = start + length - 1
            kept = telling[start] & ~tokens.unspaced[start] if length == 1 else telling[start] | telling[last]
            parts.append(
                (key[kept], start[kept], np.full(kept.sum(), length), np.minimum(zipf[start], zipf[last])[kept])
            )
        first, size = documents.text_starts[:-1], np.diff(documents.text_starts)
        whole = wanted & (size > 2) & np.isin(documents.field, [Field.TAG, Field.ALBUM])
        sums = np.concatenate([np.zeros(1, np.uint64), np.cumsum(tokens.key)])
        parts.append((np.diff(sums[documents.text_starts])[whole], first[whole], size[whole], np.zeros(whole.sum())))
        key, token, lengths, rarest = map(np.concatenate, zip(*parts, strict=True))
        order = np.argsort(token, kind="stable")
        starts = group_starts(tokens.text[token[order]], len(documents.field))
        return cls(starts, key[order], token[order], lengths[order], rarest[order])


class Vocabulary:
    group, most = Group.VOCABULARY, 10
    network: str | None = "vocabulary"

    def __init__(
        self,
        geotags: pl.DataFrame,
        words: Words,
        documents: Documents,
        photos: Photos,
        rows: np.ndarray,
        *,
        from_posts: bool,
    ) -> None:
        self._words, self._documents, self._from_posts = words, documents, from_posts
        geotag, word = documents.items_of(geotags["doc"].to_numpy(), words.starts)
        keys = self._owned(geotags["doc"].to_numpy()[geotag], word)
        photo, asked = documents.items_of(rows, words.starts)
        shared = pl.Series(keys).is_in(pl.Series(self._owned(rows[photo], asked)).implode()).to_numpy()
        self._keys, group = np.unique(keys[shared], return_inverse=True)
        table = geotags[geotag[shared]].with_columns(group=group, word=word[shared], kind=pl.lit("vocabulary"))
        table = table.unique(["group", "day", "cell"], keep="first", maintain_order=True)
        distinct, inverse = np.unique(table["word"].to_numpy(), return_inverse=True)
        # "and Lesotho" counts as a pair, but is shown as the word that tells.
        start, length = words.token[distinct], np.minimum(words.length[distinct], _LONGEST_SHOWN)
        stop_first, stop_last = (
            (length == 2) & (documents.zipf[at] >= _STOP_WORD_ZIPF) for at in (start, start + length - 1)
        )
        shortened = (stop_first | stop_last) & ~documents.tokens.unspaced[start]
        text = documents.tokens.words_at(start + (shortened & stop_first), length - shortened).gather(inverse)
        self._track = Track(
            table.with_columns(text=text), documents, photos, from_posts=from_posts, hides_day=not from_posts
        )

    def _owned(self, doc: np.ndarray, word: np.ndarray) -> np.ndarray:
        return self._words.key[word] + self._documents.person[doc].astype(np.uint64) * _OWNER_MIXER

    def propose(self, rows: np.ndarray) -> Proposal:
        documents, words, track = self._documents, self._words, self._track
        photo, word = documents.items_of(rows, words.starts)
        group = find(self._keys, self._owned(rows[photo], word))
        known = np.flatnonzero(group >= 0)
        known = known[np.sort(np.unique(photo[known] << 32 | group[known], return_index=True)[1])]
        photo, word, group = photo[known], word[known], group[known]
        first, before, after, end = track.sides(rows[photo], group)
        uses = before - first + end - after
        field = documents.field[documents.tokens.text[words.token[word]]]
        capitalised = documents.tokens.case[words.token[word]] != Case.LOWER
        labelled = (field == Field.TAG) | (field == Field.ALBUM)
        promise = (
            labelled
            + 0.7 * (words.length[word] > 1)
            + 0.7 * capitalised
            - 0.5 * words.zipf[word]
            - 0.5 * np.log1p(uses)
        )
        seen = np.flatnonzero(uses)
        best = seen[best_of_groups(photo[seen], promise[seen], _WORDS_PER_PHOTO)[0]]
        if not len(best):
            return Proposal(track.anchors, best, best, np.zeros((0, 0)))
        anchor, exists = track.nearest(rows[photo[best]], group[best], _EACH_SIDE)
        pair, slot, features = track.links(rows[photo[best]], anchor, exists)
        chosen, row = best[pair], anchor[pair, slot]
        pairs = photo[chosen] << 32 | track.anchors["doc"][row]
        _, same_document, shared_words = np.unique(pairs, return_inverse=True, return_counts=True)
        values = feature_matrix(
            np.full(len(row), self._from_posts),
            one_hot(field[chosen], Field.POST),
            capitalised[chosen],
            documents.tokens.case[words.token[track.anchors["word"][row]]] != Case.LOWER,
            np.minimum(words.length[word[chosen]], 3),
            words.zipf[word[chosen]],
            np.log(uses[chosen]),
            np.log(shared_words[same_document]),
            *features,
        )
        return Proposal(track.anchors, photo[chosen], row, values, slot < _EACH_SIDE)
