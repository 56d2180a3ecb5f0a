"""Index the gazetteer's sources once, into arrays that later runs map into memory."""

import hashlib
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from scipy.spatial import KDTree

from locator.placing import geo, storage
from locator.placing.arrays import factorise, find, first_of_run, flatten
from locator.placing.gazetteer import lexicon, sources, surroundings
from locator.placing.gazetteer.index import FORMAT, KIND, source_digest
from locator.placing.gazetteer.kinds import Kind, NameType
from locator.placing.gazetteer.zones import offset_table
from locator.placing.text import UNSPACED, KeyIndex, Tokens, fold_all, keys_of

PLACES_PER_NAME = 24
DENSITY_SCALES_KM = (8, 40, 250, 1200)
_HUB_CANDIDATES = 4000
# Spellings that people swap freely.
_VARIANTS = {r"^Saint[ -]": "St ", r"^St\.? ": "Saint ", r"^Mount ": "Mt ", r"^Fort ": "Ft ", r"^The ": ""}
_COMPASS_WORDS = "^(far|upper|north|south|east|west|ern|central|centre|center|capital|coast|region|province|district)+$"


def write_gazetteer(folder: Path, geonames_dump: pl.DataFrame | None = None) -> None:
    towns = sources.towns().sort("fame", "name", "lat", descending=True)
    others = [sources.areas(), sources.airports(), sources.landmarks()]
    digest = hashlib.sha256(source_digest().encode())
    if geonames_dump is not None:
        others.append(sources.geonames_landmarks(geonames_dump))
        digest.update(others[-1]["lat"].to_numpy().tobytes())
    places = pl.concat([towns, *others])
    countries = sources.countries()
    languages, words = lexicon.build_lexicon()
    shares = sources.language_shares(countries, languages)
    columns = _place_columns(places, len(towns), countries)
    columns |= _town_columns(towns, countries["gdp_per_head"].to_numpy(), shares, columns["country"][: len(towns)])
    columns["metro"] = columns["metro"][columns["town"]]
    header = {
        "id": digest.hexdigest()[:12],
        "towns": len(towns),
        "languages": languages,
        "countries": countries.select("code", "name", "continent", "gdp_per_head").to_dict(as_series=False),
    }
    arrays = columns | words | _name_columns(places, words) | {"language_shares": shares}
    storage.write(folder, KIND, FORMAT, header, arrays)


def _place_columns(places: pl.DataFrame, town_count: int, countries: pl.DataFrame) -> dict[str, Any]:
    """Towns come first. Every other place takes what it lacks from its nearest town."""
    vectors = geo.unit_vectors(places["lat"], places["lon"])
    town = np.arange(len(places))
    town[town_count:] = KDTree(vectors[:town_count]).query(vectors[town_count:])[1]
    numbers = {code: number for number, code in enumerate(countries["code"])}
    country = places["country"].replace_strict(numbers, default=-1, return_dtype=pl.Int16).to_numpy()
    states = places.with_row_index("state").filter(pl.col("kind") == Kind.STATE, pl.col("admin1") != "")
    state = places.join(states, on=["country", "admin1"], how="left", maintain_order="left")["state"]
    nations = np.flatnonzero(places["kind"] == Kind.COUNTRY)
    country_radius = np.full(len(countries), 50, np.float32)
    country_radius[country[nations]] = places["radius_km"].to_numpy()[nations]
    zones, zone = factorise(places["zone"].head(town_count))
    return {
        **{name: places[name] for name in ("name", "kind", "lat", "lon", "radius_km", "fame", "population")},
        "name_count": places["other_names"].list.len().cast(pl.Int32),
        "town": town.astype(np.int32),
        "country": np.where(country >= 0, country, country[town]),
        "state": state.cast(pl.Int32).fill_null(-1).to_numpy()[town],
        "zone": zone.astype(np.int16)[town],
        "zone_offsets": offset_table(zones, places["lon"].to_numpy()[np.unique(zone, return_index=True)[1]]),
        "country_radius_km": country_radius,
    }


def _town_columns(towns: pl.DataFrame, gdp: np.ndarray, shares: np.ndarray, country: np.ndarray) -> dict[str, Any]:
    lat, lon, population = (towns[name].to_numpy() for name in ("lat", "lon", "population"))
    # People with means take and share more photos.
    means = (population + 500) * (gdp[country] / 50_000) ** 1.5
    nearest, metro = surroundings.town_rasters(lat, lon)
    large = np.argsort(-means, kind="stable")[:_HUB_CANDIDATES]
    hubs, hub_shares = surroundings.language_hubs(lat[large], lon[large], means[large], shares[country[large]])
    densities = [surroundings.density(lat, lon, means, scale) for scale in DENSITY_SCALES_KM]
    densities.append(surroundings.density(lat, lon, population, 40))
    return {
        "nearest_town": nearest,
        "metro": metro,
        "town_density": np.log10(100 + np.stack(densities, axis=1)).astype(np.float32),
        "language_hubs": large[hubs],
        "language_hub_shares": hub_shares,
    }


def _names(places: pl.DataFrame) -> pl.DataFrame:
    """Every name of every place, with its key."""
    parts = [pl.DataFrame({"place": np.arange(len(places)), "name": places["name"], "type": int(NameType.MAIN)})]
    for column, name_type in (
        ("other_names", NameType.OTHER),
        ("codes", NameType.CODE),
        ("demonyms", NameType.DEMONYM),
    ):
        place, listed = flatten(places[column])
        parts.append(pl.DataFrame({"place": place, "name": listed, "type": int(name_type)}))
    names = pl.concat(parts)
    name = pl.col("name")
    # In Japanese and Chinese the word for city or prefecture is usually left off.
    variants = _VARIANTS | {rf"^([{UNSPACED}\p{{Katakana}}ー]{{2,}})[市県府都区町省州县區縣시]$": "$1"}
    spelled = [
        names.filter(name.str.contains(old)).with_columns(name.str.replace(old, new)) for old, new in variants.items()
    ]
    names = pl.concat([names, *spelled])
    short_code = name.str.contains(r"^[A-Z]{2,3}$") & (pl.col("type") == NameType.OTHER)
    folded = fold_all(names["name"])
    # Some provinces are called West Coast or North East, but every country has one of those.
    describes = places["kind"].gather(names["place"]).is_in([Kind.STATE, Kind.HUB]) & folded.str.contains(
        _COMPASS_WORDS
    )
    return names.with_columns(
        type=pl.when(short_code).then(int(NameType.CODE)).otherwise("type"),
        key=keys_of(folded),
        letters=folded.str.len_chars(),
        latin=folded.str.contains(r"^[a-z0-9]+$"),
    ).filter(folded.str.contains(r"\p{L}"), pl.col("letters") >= 2, ~describes)


def _name_columns(places: pl.DataFrame, words: dict[str, np.ndarray]) -> dict[str, Any]:
    names = _names(places)
    tokens = Tokens(names["name"])
    row = find(words["word_keys"], tokens.key[tokens.is_word])
    text = tokens.text[tokens.is_word]
    # A phrase is no commoner than its rarest word.
    zipf = np.full((len(names), 3), 99, np.uint8)
    np.minimum.at(zipf, text, words["word_summary"][row] * (row >= 0)[:, None])
    names = names.with_columns(
        words=np.bincount(text, minlength=len(names)),
        english=zipf[:, 0],
        anywhere=zipf[:, 1],
        widely=zipf[:, 2],
        strength=places["fame"].gather(names["place"]) + (names["type"] == NameType.MAIN).cast(pl.Float32),
    )
    # A hamlet called Hope, or a foreign spelling that is an everyday word, would only be noise.
    drowned = (pl.col("words") == 1) & (pl.col("strength") < pl.col("anywhere") / 10 - 0.9)
    tiny = pl.col("latin") & (pl.col("letters") < 3) & (pl.col("type") != NameType.CODE)
    entries = (
        names.filter(~drowned, ~tiny, pl.col("words") > 0)
        .sort(
            "key", "strength", "place", "type", "words", "anywhere", descending=[False, True, False, False, True, True]
        )
        .with_columns(pl.col("words").max().over("key", "place"))
        .unique(["key", "place"], keep="first", maintain_order=True)
        .with_columns(rivals=pl.len().over("key"), total=(10 ** pl.col("strength")).sum().over("key"))
        .filter(pl.int_range(pl.len()).over("key") < PLACES_PER_NAME)
    )
    first = np.flatnonzero(first_of_run(entries["key"].to_numpy()))
    heads = entries[first]
    keys = heads["key"].to_numpy()
    return {
        "name_keys": keys,
        "name_sieve": KeyIndex.sieve_for(keys),
        "name_starts": np.append(first, len(entries)),
        "name_zipf": heads.select("english", "anywhere", "widely").to_numpy(order="c"),
        "name_classes": lexicon.word_classes(keys),
        "name_letters": heads["letters"].clip(0, 40).cast(pl.UInt8),
        "name_rivals": heads["rivals"].cast(pl.Int32),
        "entry_place": entries["place"].cast(pl.Int32),
        "entry_type": entries["type"].cast(pl.Int8),
        "entry_words": entries["words"].clip(0, 20).cast(pl.Int8),
        "entry_share": (10 ** entries["strength"] / entries["total"]).cast(pl.Float32),
        **_search_columns(places),
    }


def _search_columns(places: pl.DataFrame) -> dict[str, np.ndarray]:
    """The starts of the main names in order, for search as one types."""
    starts = np.array(fold_all(places["name"]).cast(pl.Binary).to_list(), "S24")
    order = np.argsort(starts, kind="stable")
    return {"search_names": starts[order], "search_place": order.astype(np.int32)}
