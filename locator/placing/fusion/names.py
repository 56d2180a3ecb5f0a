"""Find place names in texts, and describe each reading of each name by what its own text shows."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from locator.placing.arrays import expand, first_of_run
from locator.placing.fusion import cues
from locator.placing.fusion.documents import Documents, Field
from locator.placing.fusion.networks import feature_matrix, one_hot
from locator.placing.gazetteer import Gazetteer
from locator.placing.gazetteer.kinds import Kind, NameType
from locator.placing.text import Case, Phrases, keys_of

_PHRASES_PER_CHUNK = 40_000
_AFFIX_LETTERS = range(5, 15)
_AFFIX_FAME = 4.8


@dataclass(frozen=True)
class Readings:
    """A reading is one phrase taken to mean one place."""

    phrase: np.ndarray
    place: np.ndarray
    features: np.ndarray


def name_fame(gazetteer: Gazetteer, row: np.ndarray) -> np.ndarray:
    """The fame of the first place with each name; 0 for row -1."""
    return gazetteer["fame"][gazetteer["entry_place"][gazetteer["name_starts"][np.maximum(row, 0)]]] * (row >= 0)


class Names:
    """The phrases of all texts that are names in the gazetteer, in order."""

    def __init__(self, documents: Documents) -> None:
        self.documents, self.gazetteer = documents, documents.gazetteer
        tokens = documents.tokens
        exact = tokens.phrases_in(self.gazetteer.names)
        # "a long" is not Along: a phrase may be squashed, but not split where its name is not.
        most_words = self.gazetteer["entry_words"][self.gazetteer["name_starts"][exact.row]]
        exact = exact.take(
            np.flatnonzero((exact.length <= most_words) | (documents.field[tokens.text[exact.start]] == Field.TAG))
        )
        self._before, self._after = cues.marks(tokens, cues.BEFORE), cues.marks(tokens, cues.AFTER)
        affixes = self._affixes(exact)
        both = Phrases(
            *(np.concatenate(pair) for pair in zip(vars(exact).values(), vars(affixes).values(), strict=True))
        )
        order = np.argsort(both.start, kind="stable")
        self.phrases, self._partial = both.take(order), order >= len(exact.start)
        self._inside = self.phrases.inside_longer(len(tokens))
        self.text = tokens.text[self.phrases.start]

        anywhere = cues.marks(tokens, cues.ANYWHERE)
        self._cues = np.zeros(len(documents.field), np.uint16)
        marked = np.flatnonzero(anywhere)
        np.bitwise_or.at(self._cues, tokens.text[marked], anywhere[marked])
        self._cues[documents.field == Field.REPOST] &= cues.TRUE_OF_ANY_WRITER
        self._word_count = documents.per_text(tokens.is_word)
        self._capitals = documents.per_text(tokens.is_word & (tokens.case != Case.LOWER)) / np.maximum(
            self._word_count, 1
        )
        self._handle = tokens.spellings.str.contains("^@.").to_numpy()[tokens.spelling]
        self._links = documents.per_text(tokens.spellings.str.contains("^https?:").to_numpy()[tokens.spelling]) > 0
        self._last_at = np.maximum.accumulate(
            np.where(cues.has(self._before, cues.BEFORE, "at"), np.arange(len(tokens)), -1)
        )

    def _affixes(self, exact: Phrases) -> Phrases:
        """Famous names at either end of a squashed tag or hashtag: visitscotland, londonzoo."""
        documents, tokens, gazetteer = self.documents, self.documents.tokens, self.gazetteer
        hashtag = np.roll(cues.has(self._before, cues.BEFORE, "hash"), 1) & ~first_of_run(tokens.text)
        squashed = (documents.field[tokens.text] == Field.TAG) | hashtag
        squashed[exact.start[exact.length == 1]] = False
        at = np.flatnonzero(
            squashed & (documents.zipf < 2.5) & (tokens.folded.str.len_chars().to_numpy() >= 8)[tokens.spelling]
        )
        spellings, spelling = np.unique(tokens.spelling[at], return_inverse=True)
        words = tokens.folded.gather(spellings)
        starts, rows = [], []
        for cut in (words.str.head, words.str.tail):
            longest = np.full(len(words), -1)
            for letters in _AFFIX_LETTERS:
                row = gazetteer.names.find(keys_of(cut(letters)))
                famous = name_fame(gazetteer, row) >= _AFFIX_FAME
                longest = np.where(famous & ~gazetteer["name_classes"][row, 0], row, longest)
            starts.append(at[longest[spelling] >= 0])
            rows.append(longest[spelling][longest[spelling] >= 0])
        start = np.concatenate(starts)
        return Phrases(start, np.ones(len(start), np.int64), np.concatenate(rows))

    @cached_property
    def _qualifiers(self) -> list[np.ndarray]:
        """The state and the country that are named right after each phrase, as in "Paris, Texas", or -1."""
        gazetteer, phrases, tokens = self.gazetteer, self.phrases, self.documents.tokens
        names, name = np.unique(phrases.row, return_inverse=True)
        of_name, entry = expand(gazetteer["name_starts"][names], gazetteer["name_starts"][names + 1])
        place = gazetteer["entry_place"][entry]
        following = phrases.start + phrases.length
        following += cues.has(self._neighbour(self._after, np.arange(len(following)), 1), cues.AFTER, "comma")
        in_text = following < self.documents.text_starts[self.text + 1]
        qualifiers = []
        for kind, column in ((Kind.STATE, "state"), (Kind.COUNTRY, "country")):
            fits = np.flatnonzero(
                (gazetteer["kind"][place] == kind) & (gazetteer["entry_type"][entry] != NameType.DEMONYM)
            )
            distinct, first = np.unique(of_name[fits], return_index=True)
            meant, at_token = np.full(len(names), -1), np.full(len(tokens) + 1, -1)
            meant[distinct] = gazetteer[column][place[fits[first]]]
            # "or" and "in" are states only in capitals.
            spelled = (gazetteer["name_letters"][phrases.row] > 3) | (tokens.case[phrases.start] != Case.LOWER)
            whole = ~self._inside & ~self._partial & spelled
            at_token[phrases.start[whole]] = meant[name[whole]]
            qualifiers.append(np.where(in_text, at_token[following], -1))
        return qualifiers

    def words(self, phrase: np.ndarray) -> pl.Series:
        distinct, inverse = np.unique(phrase, return_inverse=True)
        return self.documents.tokens.words_at(self.phrases.start[distinct], self.phrases.length[distinct]).gather(
            inverse
        )

    def direction(self, phrase: np.ndarray) -> np.ndarray:
        """Above 0 where the writer seems on the way to the place, below 0 where they have left it."""
        before, anywhere = self._neighbour(self._before, phrase, -1), self._cues[self.text[phrase]]
        ahead = cues.has(before, cues.BEFORE, "to") * 1.0 + cues.has(anywhere, cues.ANYWHERE, "plan") * 0.5
        return ahead - cues.has(before, cues.BEFORE, "from") - cues.has(anywhere, cues.ANYWHERE, "memory") * 0.5

    def _neighbour(self, values: np.ndarray, phrase: np.ndarray, side: int) -> np.ndarray:
        """The value of the token just before (-1) or after (1) each phrase, or 0 at the edge of its text."""
        at = self.phrases.start[phrase] + (self.phrases.length[phrase] if side > 0 else -1)
        starts, text = self.documents.text_starts, self.text[phrase]
        return values[at % max(len(values), 1)] * ((at >= starts[text]) & (at < starts[text + 1]))

    def readings(self) -> Iterator[Readings]:
        tokens = self.documents.tokens
        capitalised = (tokens.case == Case.CAPITALISED) | (tokens.case == Case.UPPER)
        for first in range(0, max(len(self.text), 1), _PHRASES_PER_CHUNK):
            phrase, entry = self._plausible(np.arange(first, min(first + _PHRASES_PER_CHUNK, len(self.text))))
            distinct, inverse = np.unique(phrase, return_inverse=True)
            features = feature_matrix(
                self._phrase_features(distinct, capitalised).T[:, inverse].T, *self._entry_features(phrase, entry)
            )
            yield Readings(phrase, self.gazetteer["entry_place"][entry], features)

    def _plausible(self, phrase: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The phrases with each of their entries, less the hopeless: in running text, these are most."""
        gazetteer, row = self.gazetteer, self.phrases.row[phrase]
        position, entry = expand(gazetteer["name_starts"][row], gazetteer["name_starts"][row + 1])
        case = self.documents.tokens.case[self.phrases.start[phrase]][position]
        is_tag = (self.documents.field[self.text[phrase]] == Field.TAG)[position]
        zipf = (gazetteer["name_zipf"][row, 1] / np.float32(10) - (self.phrases.length[phrase] > 1))[position]
        hashtag = cues.has(self._neighbour(self._before, phrase, -1), cues.BEFORE, "hash")[position]
        name_type = gazetteer["entry_type"][entry]
        fame = gazetteer["fame"][gazetteer["entry_place"][entry]] + (name_type == NameType.MAIN)
        everyday = (case == Case.LOWER) & ~is_tag & (fame < zipf + 1)
        stray_code = (name_type == NameType.CODE) & (case != Case.UPPER) & ~is_tag & ~hashtag & (zipf > 4.5)
        faint = (self._partial[phrase] | self._inside[phrase])[position] & (gazetteer["entry_share"][entry] < 0.05)
        kept = ~(everyday | stray_code | faint)
        return phrase[position[kept]], entry[kept]

    def _phrase_features(self, phrase: np.ndarray, capitalised: np.ndarray) -> np.ndarray:
        documents, gazetteer, tokens = self.documents, self.gazetteer, self.documents.tokens
        start, length, row = self.phrases.start[phrase], self.phrases.length[phrase], self.phrases.row[phrase]
        text = self.text[phrase]
        first = documents.text_starts[text]
        word = documents.word_rows[tokens.spelling[start]]
        in_own_language = gazetteer["word_zipf"][word, documents.text_languages[text].argmax(axis=1)]
        return feature_matrix(
            one_hot(documents.field[text], len(Field)),
            one_hot(tokens.case[start], len(Case)),
            gazetteer["name_zipf"][row] / 10,
            in_own_language * ((word >= 0) & (length == 1)) / 10,
            gazetteer["name_classes"][row],
            np.log(gazetteer["name_letters"][row].astype(np.float32)),
            np.log(gazetteer["name_rivals"][row]),
            np.log(length),
            tokens.unspaced[start],
            self._inside[phrase],
            self._partial[phrase],
            length >= self._word_count[text],
            np.log(self._word_count[text]),
            self._capitals[text],
            start == first,
            start + length == documents.text_starts[text + 1],
            self._handle[first],
            self._links[text],
            np.where(self._last_at[start] >= first, 1 / np.maximum(start - self._last_at[start], 1), 0),
            self._neighbour(capitalised, phrase, -1),
            self._neighbour(capitalised, phrase, 1),
            self._neighbour(documents.zipf, phrase, -1),
            self._neighbour(documents.zipf, phrase, 1),
            cues.unpacked(self._neighbour(self._before, phrase, -1), cues.BEFORE),
            cues.unpacked(self._neighbour(self._after, phrase, 1), cues.AFTER),
            cues.unpacked(self._cues[text], cues.ANYWHERE),
        )

    def _entry_features(self, phrase: np.ndarray, entry: np.ndarray) -> list[np.ndarray]:
        gazetteer = self.gazetteer
        place = gazetteer["entry_place"][entry]
        country = gazetteer["country"][place]
        language = self.documents.text_languages[self.text[phrase]]
        state, nation = (wider[phrase] for wider in self._qualifiers)
        in_state, in_nation = (gazetteer["state"][place] == state) & (state >= 0), country == nation
        return [
            in_state,
            in_nation,
            ((state >= 0) | (nation >= 0)) & ~in_state & ~in_nation,
            one_hot(gazetteer["kind"][place], len(Kind)),
            one_hot(gazetteer["entry_type"][entry], len(NameType)),
            gazetteer["fame"][place],
            np.log10(gazetteer["population"][place] + 100),
            np.log(gazetteer["radius_km"][place]),
            np.log1p(gazetteer["name_count"][place]),
            gazetteer["town_density"][gazetteer["town"][place]],
            np.log(gazetteer.countries["gdp_per_head"].to_numpy())[country],
            np.log(0.01 + np.einsum("ij,ij->i", language, gazetteer["language_shares"][country])),
            np.log(gazetteer["entry_share"][entry] + 1e-4),
            gazetteer["entry_share"][entry],
            np.sign(gazetteer["entry_words"][entry] - self.phrases.length[phrase]),
        ]
