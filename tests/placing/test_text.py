import polars as pl
import pytest

from locator.placing.gazetteer import builtin_gazetteer
from locator.placing.terms import photo_terms
from locator.placing.text import Tokens, fold, keys_of, spans
from locator.records import Photo, photo_frame


def test_folding():
    assert [fold(text) for text in ("München", "São Paulo", "TROMSØ", "Ｔｏｋｙｏ")] == [
        "munchen",
        "saopaulo",
        "tromso",
        "tokyo",
    ]
    assert fold("パリ") != fold("バリ")


def test_keys_never_change_as_model_files_store_them():
    base = 0x9E3779B97F4A7C15
    assert keys_of(pl.Series(["ab", ""])).tolist() == [(97 * base + 98 * base**2) % 2**64, 0]


def test_a_phrase_has_the_key_of_its_squashed_words():
    runs = {length: keys for length, _, keys in Tokens(pl.Series(["Río de Janeiro, Brasil", "x"])).runs(4)}
    assert runs[3].tolist() == keys_of(pl.Series(["riodejaneiro"])).tolist()
    assert not len(runs[4])  # neither a comma nor the end of a text is crossed


def test_terms_are_squashed_tags_and_title_words_without_coordinates():
    photo = Photo("a", title="Pier at 東京湾 https://x.example/oslo", tags=("Key West", "geo:lat=24.5", "pier", "!"))
    assert photo_terms(photo_frame([photo])).distinct()["term"].to_list() == ["keywest", "pier", "at", "東京", "京湾"]


def test_spans():
    text = "From St. Louis to #NewYork, 今日は東京で"
    assert [text[a:b] for a, b in spans(text, ["st louis", "new york", "東京"])] == ["St. Louis", "NewYork", "東京"]


@pytest.mark.parametrize(
    ("query", "first"),
    [
        ("paris", "Paris, France"),
        ("Paris, Texas", "Paris, Texas, United States"),
        ("münchen", "Munich, Germany"),
        ("porto", "Porto, Portugal"),
        ("Ljublj", "Ljubljana, Slovenia"),
    ],
)
def test_search(query, first):
    assert builtin_gazetteer().search(query)[0].name == first


def test_search_for_nothing():
    assert builtin_gazetteer().search(" ,?") == builtin_gazetteer().search("zzzqqqxxx") == []


def test_names_are_as_precise_as_the_radius():
    names = builtin_gazetteer().describe([35.68] * 3 + [0], [139.7] * 3 + [-140], [3, 500, 9000, 1])
    assert names == ["Tokyo, Japan", "Japan", "", ""]
