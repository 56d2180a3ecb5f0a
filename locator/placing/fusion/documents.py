"""Photos, posts and profiles as numbered documents, with each distinct text tokenised once."""

from enum import IntEnum
from functools import cached_property

import numpy as np
import polars as pl
from scipy import sparse

from locator.placing.arrays import expand, factorise, flatten, group_starts, softmax
from locator.placing.gazetteer import Gazetteer
from locator.placing.terms import COORDINATE_TAG
from locator.placing.text import Tokens
from locator.placing.timeline import UNDATED_HOURS, Timeline

_LONGEST_TEXT = 600  # characters; what follows in a long description is seldom about the photo's place
_RAREST_ZIPF = 28
_ENGLISH_HEAD_START = 3.5


class Field(IntEnum):
    TAG = 0
    TITLE = 1
    DESCRIPTION = 2
    ALBUM = 3
    POST = 4
    REPOST = 5


class Documents:
    """Documents are the timeline's photos, then its posts, then the home towns. A "use" is one text in one document."""

    def __init__(self, timeline: Timeline, gazetteer: Gazetteer) -> None:
        self.timeline, self.gazetteer = timeline, gazetteer
        photos, posts, towns = timeline.photos, timeline.posts, timeline.home_towns
        self.photo_count, self.first_profile = len(photos), len(photos) + len(posts)
        self.person = np.concatenate([frame["person"].to_numpy() for frame in (photos, posts, towns)])
        self.seconds = np.concatenate([timeline.photo("seconds"), timeline.post("seconds"), np.zeros(len(towns), int)])
        self.doubt = np.concatenate(
            [timeline.photo("doubt"), timeline.post("doubt"), np.full(len(towns), UNDATED_HOURS)]
        )
        self.ids = pl.concat([photos["id"], posts["id"], pl.Series([""] * len(towns), dtype=pl.String)])

        tag_photo, tags = flatten(photos["tags"])
        plain = ~tags.str.contains(COORDINATE_TAG)
        reposted = (posts["repost"] | posts["text"].str.starts_with("RT @")).to_numpy()
        every_photo, post = np.arange(len(photos)), len(photos) + np.arange(len(posts))
        fields = [
            (Field.TAG, tag_photo[plain.to_numpy()], tags.filter(plain)),
            (Field.TITLE, every_photo, photos["title"]),
            (Field.DESCRIPTION, every_photo, photos["description"]),
            (Field.ALBUM, *flatten(photos["albums"])),
            (Field.POST, post[~reposted], posts["text"].filter(~reposted)),
            (Field.REPOST, post[reposted], posts["text"].filter(reposted)),
            (Field.ALBUM, self.first_profile + np.arange(len(towns)), towns["home_town"]),
        ]
        texts, text_fields, use_docs, use_texts, count = [], [], [], [], 0
        for field, docs, column in fields:
            filled = column != ""
            distinct, number = factorise(column.filter(filled).str.head(_LONGEST_TEXT))
            texts.append(distinct.rename(""))
            text_fields.append(np.full(len(distinct), field, np.int8))
            use_docs.append(docs[filled.to_numpy()])
            use_texts.append(number + count)
            count += len(distinct)
        self.field = np.concatenate(text_fields)
        self.tokens = Tokens(pl.concat(texts))
        self.text_starts = group_starts(self.tokens.text, count)
        order = np.argsort(np.concatenate(use_docs), kind="stable")
        self.use_doc, self.use_text = np.concatenate(use_docs)[order], np.concatenate(use_texts)[order]
        self.use_starts = group_starts(self.use_doc, len(self))

    def __len__(self) -> int:
        return len(self.person)

    def items_of(self, docs: np.ndarray, item_starts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Given where each text's items start: all items of those documents, each with its position in `docs`."""
        position, use = expand(self.use_starts[docs], self.use_starts[docs + 1])
        text = self.use_text[use]
        of_use, item = expand(item_starts[text], item_starts[text + 1])
        return position[of_use], item

    def per_text(self, token_values: np.ndarray) -> np.ndarray:
        return np.bincount(self.tokens.text, token_values, len(self.field))

    @cached_property
    def word_rows(self) -> np.ndarray:
        """Each spelling's row in the gazetteer's word tables, or -1."""
        has_letters = self.tokens.folded.str.contains(r"\p{L}").to_numpy()
        return np.where(has_letters, self.gazetteer.words.find(self.tokens.spelling_keys), -1)

    @cached_property
    def zipf(self) -> np.ndarray:
        """How common each token is in the language that uses it most, from 0 to about 8."""
        return (self.gazetteer["word_summary"][self.word_rows, 1] * (self.word_rows >= 0) / np.float32(10))[
            self.tokens.spelling
        ]

    @cached_property
    def _language_scores(self) -> np.ndarray:
        """Shape (texts, languages)."""
        table = np.maximum(self.gazetteer["word_zipf"][self.word_rows], _RAREST_ZIPF) - _RAREST_ZIPF
        # A letter or two on their own are file names and initials more often than words.
        telling = (self.word_rows >= 0) & (self.tokens.folded.str.len_bytes().to_numpy() > 1)
        gains = table.astype(np.float32) * (telling * np.float32(0.16))[:, None]
        ones = np.ones(len(self.tokens), np.float32)
        return sparse.csr_array((ones, self.tokens.spelling, self.text_starts), (len(self.field), len(gains))) @ gains

    @cached_property
    def text_languages(self) -> np.ndarray:
        return _language_shares(self._language_scores)

    @cached_property
    def _document_languages(self) -> np.ndarray:
        ones = np.ones(len(self.use_text), np.float32)
        uses = sparse.csr_array((ones, self.use_text, self.use_starts), (len(self), len(self.field)))
        return _language_shares(uses @ self._language_scores)

    @cached_property
    def languages(self) -> tuple[np.ndarray, np.ndarray]:
        """The probability of each language, for each photo and for each owner."""
        shares = self._document_languages
        weight = np.diff(self.use_starts).clip(1e-3, 1).astype(np.float32)
        by_owner = sparse.csr_array((weight, (self.person, np.arange(len(self))))) @ shares
        return shares[: self.photo_count].copy(), by_owner / by_owner.sum(axis=1, keepdims=True)


def _language_shares(scores: np.ndarray) -> np.ndarray:
    scores = scores.copy()
    scores[:, 0] += _ENGLISH_HEAD_START
    return softmax(scores)
