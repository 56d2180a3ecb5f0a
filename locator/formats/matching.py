"""Finds the records that describe the same photo, whichever routes they came by."""

from collections.abc import Iterator

import polars as pl

# Whose word counts most when records disagree: what the owner edited last, then what the camera wrote.
SOURCE_RANK = {
    "flickr": 0,
    "flickr_api": 1,
    "table": 2,
    "corpus": 3,
    "position": 4,
    "sidecar": 5,
    "takeout": 6,
    "file": 7,
}
TABULAR = ["table", "corpus", "position"]
# Takeout cuts the names of its files to this length.
_TAKEOUT_STEM = 46

_source, _key, _taken = pl.col("source"), pl.col("key"), pl.col("taken")


def keyed(records: pl.DataFrame) -> pl.DataFrame:
    """A table's rows come with the key of their file; this makes it their own."""
    own = pl.concat_str("key", pl.col("owner").str.len_bytes(), "owner", "id", separator=":")
    return records.with_columns(key=pl.when(_source.is_in(TABULAR)).then(own).otherwise(_key))


def group_photos(records: pl.DataFrame) -> pl.Series:
    """For each record, a key that it shares with all other records of the same photo."""
    leaders: dict[str, str] = {}

    def leader(key: str) -> str:
        while (above := leaders.get(key, key)) != key:
            key = above
        return key

    for pairs in _pairs(records):
        for one, other in pairs.select("key", "key_right").iter_rows():
            if (first := leader(one)) != (second := leader(other)):
                leaders[second] = first
    if not leaders:
        return records["key"]
    return records["key"].replace({key: leader(key) for key in list(leaders)})


def _pairs(records: pl.DataFrame) -> Iterator[pl.DataFrame]:
    tabular = records.filter(_source.is_in(TABULAR))
    if tabular.height:
        yield from _by_id(tabular, records.filter(~_source.is_in(TABULAR)))
    files = records.filter(pl.col("path") != "")
    if files.height:
        yield _by_path(files)
        yield _by_flickr_name(files, records.filter(_key.str.starts_with("flickr:")))
        yield from _by_time(records.filter(_taken.is_not_null() & (pl.col("date_precision") == "second")))


def _by_id(tabular: pl.DataFrame, others: pl.DataFrame) -> Iterator[pl.DataFrame]:
    """A short id such as 7 may stand for different photos in two files, so the rest must mostly agree."""
    positions, rows = tabular.filter(source="position"), tabular.filter(_source != "position")
    single = rows.filter(pl.col("owner").n_unique().over("id") == 1)
    yield single.join(positions, on="id")
    repeated = rows.filter(pl.struct("owner", "id").is_duplicated())
    votes = []
    for name in ("taken", "lat", "title", "description", "tags", "camera"):
        one, other = pl.col(name), pl.col(f"{name}_right")
        if name == "tags":
            one, other = one.list.join(","), other.list.join(",")
        if name not in ("taken", "lat"):
            one, other = (pl.when((each != "") & (each != pl.col("id"))).then(each) for each in (one, other))
        votes.append((one == other).cast(pl.Int8) * 2 - 1)
    agree = (pl.sum_horizontal(votes) >= 0) | (pl.col("id").str.count_matches(r"\d") >= 8)
    yield repeated.join(repeated, on=["owner", "id"]).filter(agree)
    yield single.join(others, on="id").filter(agree)


def _by_path(files: pl.DataFrame) -> pl.DataFrame:
    """An image and its sidecars: photo.jpg.xmp, photo.xmp, or Takeout's JSON with the name it would have had."""
    parts = pl.col("path").str.to_lowercase().str.extract_groups(r"(?s)^(.*/)?(.*?)(\(\d+\))?(\.[^./]{2,4})?$").struct
    # An unpacked folder and a zip of the same Takeout differ in what stands above it.
    folder = parts[0].fill_null("").str.replace(r"^.*takeout/", "")
    stem = pl.concat_str(folder, parts[1], parts[2], ignore_nulls=True)
    cut = pl.concat_str(
        folder,
        parts[1].str.head(_TAKEOUT_STEM).str.replace_all(r"\W", "_"),
        *(parts[n] for n in (2, 3)),
        ignore_nulls=True,
    )
    files = files.select("key", "source", stem=stem, whole=stem + parts[3].fill_null(""), cut=cut).unique()
    images, sidecars, takeout = (files.filter(source=source) for source in ("file", "sidecar", "takeout"))
    takeout_by_cut, images_by_cut = (each.filter(pl.col("cut").is_unique()) for each in (takeout, images))
    edited = images.with_columns(whole=pl.col("whole").str.replace(r"-(?:edited|bearbeitet|modifié|editado)", ""))
    pairs = [
        sidecars.join(images, on="whole"),
        sidecars.join(images.filter(pl.col("stem").is_unique()), left_on="whole", right_on="stem"),
        takeout.join(edited, on="whole"),
        takeout_by_cut.join(images_by_cut, on="cut"),
    ]
    return pl.concat([each.select("key", "key_right") for each in pairs])


def _by_flickr_name(files: pl.DataFrame, flickr: pl.DataFrame) -> pl.DataFrame:
    """Media are named <title>_<id>_o.jpg or <id>_<secret>_o.jpg, and either of the others may be all digits."""
    tokens = pl.col("file_name").str.extract_groups(r"(?:([^_]*)_)?([^_]+)_o(?: ?\(\d+\))?(?:\.\w+)?$").struct
    known = flickr["id"].implode()
    named = files.select("key", id=pl.when(tokens[1].is_in(known)).then(tokens[1]).otherwise(tokens[0]))
    return named.join(flickr.select("id", "key"), on="id")


def _by_time(timed: pl.DataFrame) -> Iterator[pl.DataFrame]:
    """The same second under the same name, or the same second when nothing else was taken in it."""
    name = pl.when(pl.col("file_name") != "").then("file_name").otherwise("title")
    timed = timed.select(
        "key",
        "taken",
        route=_source.replace("flickr_api", "flickr"),
        camera=pl.col("camera").str.to_lowercase(),
        name=name.str.to_lowercase().str.replace(r"\.[a-z]\w{2,3}$", "").str.replace_all(r"[\W_]", ""),
        # Takeout's times are UTC, which leaves only the place within the quarter hour to compare.
        beat=_taken.dt.epoch("s") % 900,
    ).unique("key")
    cameras = pl.col("camera"), pl.col("camera_right")
    may_be_one = (pl.col("route") < pl.col("route_right")) & (
        (cameras[0] == cameras[1]) | (cameras[0] == "") | (cameras[1] == "")
    )
    named = timed.filter((pl.col("name") != "") & pl.struct("route", "name", "beat").is_unique())
    gap = (_taken - pl.col("taken_right")).dt.total_seconds().abs()
    yield named.join(named, on=["name", "beat"]).filter(may_be_one & (gap <= 14 * 3600))
    lone = timed.filter(pl.col("route").is_in(["flickr", "file"]) & pl.struct("route", "taken").is_unique())
    is_flickr_media = pl.col("key").str.contains(r"\d[^:]*_o\.\w+:")
    yield lone.filter(~is_flickr_media).join(lone, on="taken").filter(may_be_one)
