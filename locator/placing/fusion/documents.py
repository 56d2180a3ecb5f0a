"""Photos, posts and profiles as numbered documents, with each distinct text tokenised once."""

from enum import IntEnum
from functools import cached_property

import numpy as np
import polars as pl

from locator.placing.arrays import expand, factorise, flatten, group_starts, softmax, summed
from locator.placing.gazetteer import Gazetteer
from locator.placing.terms import COORDINATE_TAG
from locator.placing.text import Tokens
from locator.placing.timeline import Timeline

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

    def __init__(self, timeline: Timeline, gazetteer: Gazetteer, only: np.ndarray | None = None) -> None:
        """The documents where `only` is false keep their numbers, but have no words."""
        self.timeline, self.gazetteer = timeline, gazetteer
        self.photo_count, self.first_profile = len(timeline.photos), len(timeline.photos) + len(timeline.posts)
        self.person, self.seconds, self.doubt = (
            timeline.documents[name].to_numpy() for name in ("person", "seconds", "doubt")
        )
        self.ids = timeline.documents["id"]
        self._read = np.ones(len(self), bool) if only is None else only

        def part(frame: pl.DataFrame, first: int, *columns: str) -> tuple[np.ndarray, pl.DataFrame]:
            chosen = self._read[first : first + len(frame)]
            return first + np.flatnonzero(chosen), frame.select(columns).filter(chosen)

        photo, photos = part(timeline.photos, 0, "tags", "title", "description", "albums")
        post, posts = part(timeline.posts, self.photo_count, "text", "repost")
        profile, towns = part(timeline.home_towns, self.first_profile, "home_town")
        (tagged, tags), (filed, albums) = flatten(photos["tags"]), flatten(photos["albums"])
        plain = ~tags.str.contains(COORDINATE_TAG)
        reposted = (posts["repost"] | posts["text"].str.starts_with("RT @")).to_numpy()
        fields = [
            (Field.TAG, photo[tagged[plain.to_numpy()]], tags.filter(plain)),
            (Field.TITLE, photo, photos["title"]),
            (Field.DESCRIPTION, photo, photos["description"]),
            (Field.ALBUM, photo[filed], albums),
            (Field.POST, post[~reposted], posts["text"].filter(~reposted)),
            (Field.REPOST, post[reposted], posts["text"].filter(reposted)),
            (Field.ALBUM, profile, towns["home_town"]),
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
        return summed(gains, self.tokens.spelling, self.tokens.text, len(self.field))

    @cached_property
    def text_languages(self) -> np.ndarray:
        return _language_shares(self._language_scores)

    def languages(self, docs: np.ndarray) -> np.ndarray:
        """Shape (docs, languages): the probability of each."""
        position, use = expand(self.use_starts[docs], self.use_starts[docs + 1])
        return _language_shares(summed(self._language_scores, self.use_text[use], position, len(docs)))

    def language_sums(self, group: np.ndarray, count: int) -> np.ndarray:
        """Shape (count, languages), given each document's group. A document without words hardly counts."""
        docs = np.flatnonzero(self._read)
        weight = np.diff(self.use_starts)[docs, None].clip(1e-3, 1).astype(np.float32)
        return summed(self.languages(docs) * weight, np.arange(len(docs)), group[docs], count)


def _language_shares(scores: np.ndarray) -> np.ndarray:
    scores = scores.copy()
    scores[:, 0] += _ENGLISH_HEAD_START
    return softmax(scores)
