"""Makes one row of all the records of one photo or post. Later records are newer."""

import polars as pl

from locator.formats.matching import SOURCE_RANK, TABULAR, group_photos, keyed
from locator.records import EXACT_GEOTAG_KM, PHOTO_SCHEMA

_source = pl.col("source")


def merge_photos(records: pl.DataFrame, notes: pl.DataFrame, *, keys: bool = False) -> pl.DataFrame:
    """PHOTO_SCHEMA and `source`. With `keys`, also the `keys` of the records behind a row, `thumbnail` and its turn."""
    if not keys and records["source"].is_in(["table", "corpus"]).all() and _ids_are_unique(records):
        return _with_sound_accuracy(records)
    records = keyed(records).with_row_index("order")
    # A newer export states the whole of a photo, so what its owner has removed since goes.
    records = records.filter((_source != "flickr") | pl.struct("source", "key").is_last_distinct())
    records = _with_home_towns(_with_albums(records, notes), notes)
    records = records.with_columns(group=group_photos(records), keys=pl.concat_list("key"))
    alone = pl.col("group").is_unique()
    merged = records.filter(alone)
    if merged.height < records.height:
        merged = pl.concat([merged, _combine(records.filter(~alone)).select(merged.columns)]).sort("order")
    # Some records only describe a photo that is given elsewhere.
    says_nothing = pl.all_horizontal(pl.col("taken", "lat").is_null(), pl.col("title", "description") == "")
    spare = (_source == "sidecar") & says_nothing & (pl.col("tags").list.len() == 0)
    merged = merged.filter(~spare & ~((_source == "position") & (_source == "corpus").any()))
    # Flickr's rotation counts from the original's pixels, which the thumbnail's own EXIF may already have turned.
    turn = pl.when((pl.col("rotation") > 0) & (pl.col("thumbnail") != "")).then(pl.col("rotation") - pl.col("turned"))
    merged = _with_sound_accuracy(_with_distinct_ids(merged)).with_columns(thumbnail_turn=(turn % 360).fill_null(0))
    return merged.select(*PHOTO_SCHEMA, "source", "keys", "thumbnail", "thumbnail_turn")


def merge_posts(records: pl.DataFrame, notes: pl.DataFrame) -> pl.DataFrame:
    """POST_SCHEMA and `source`."""
    posts = _with_home_towns(records, notes)
    several_sources = posts["source"].n_unique() > 1
    if not several_sources and _ids_are_unique(posts):
        return posts
    # The fullest record of each comes first: one with a position, with the time of day, from an archive, newest.
    rank = _source.replace_strict({"twitter": 0, "table": 2, "twitter_csv": 3}, default=1)
    posts = posts.with_row_index("order").sort(pl.col("lat").is_null(), "day_only", rank, -pl.col("order").cast(int))
    service = _source.replace("twitter_csv", "twitter")
    posts = posts.filter(pl.struct(service, "owner", "id").is_first_distinct() | (_source == "table"))
    # Two tables may both count their rows from 1, so an id alone does not make two of their rows one post.
    for column in ("posted", "text"):
        posts = posts.filter(pl.struct("owner", "id", column).is_first_distinct())
    if several_sources:
        # Tweets moved to another service keep their time and words, but not their links.
        wording = pl.col("text").str.replace_all(r"https?://\S+|\W", "").str.head(40)
        posts = posts.with_columns(wording=wording, second=pl.col("posted").dt.truncate("1s"))
        first = _source == _source.first().over("owner", "second", "wording")
        posts = posts.filter(first | (pl.col("wording") == "") | pl.col("posted").is_null())
    return posts.sort("order").select(records.columns)


def with_one_owner(photos: pl.DataFrame, posts: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Exports name no owner. Beside tables of one person, they are that person's."""
    unnamed = (pl.col("owner") == "") & ~_source.is_in(TABULAR)
    if not any(frame.select(unnamed.any()).item() for frame in (photos, posts)):
        return photos, posts
    people = named_owners(photos, posts)
    if len(people) != 1:
        return photos, posts
    owner = pl.when(unnamed).then(pl.lit(people[0])).otherwise("owner").alias("owner")
    return photos.with_columns(owner), posts.with_columns(owner)


def named_owners(photos: pl.DataFrame, posts: pl.DataFrame) -> list[str]:
    """At most two, which is enough to tell nobody, one person and several apart."""
    owners = pl.concat([photos["owner"], posts["owner"]]).unique()
    return owners.filter(owners != "").sort().head(2).to_list()


def _ids_are_unique(records: pl.DataFrame) -> bool:
    return records.select(pl.struct("owner", "id").hash().n_unique()).item() == records.height


def _with_sound_accuracy(photos: pl.DataFrame) -> pl.DataFrame:
    return photos.with_columns(pl.when(pl.col("lat").is_not_null()).then("accuracy_km"))


def _with_albums(records: pl.DataFrame, notes: pl.DataFrame) -> pl.DataFrame:
    listed = notes.filter(kind="album").group_by("subject").agg(listed=pl.col("value"))
    if listed.is_empty():
        return records
    records = records.join(
        listed.select("listed", key="flickr:" + pl.col("subject")), on="key", how="left", maintain_order="left"
    )
    albums = pl.concat_list("albums", pl.col("listed").fill_null([])).list.unique(maintain_order=True)
    return records.with_columns(albums).drop("listed")


def _with_home_towns(records: pl.DataFrame, notes: pl.DataFrame) -> pl.DataFrame:
    for service, town in reversed(notes.filter(kind="home_town").select("subject", "value").rows()):
        lacking = _source.str.starts_with(service) & (pl.col("home_town") == "") & (pl.col("owner") == "")
        records = records.with_columns(home_town=pl.when(lacking).then(pl.lit(town)).otherwise("home_town"))
    return records


def _combine(records: pl.DataFrame) -> pl.DataFrame:
    """Each field comes from the best source that has it, and among equals from the newest."""
    records = records.sort(_source.replace_strict(SOURCE_RANK), -pl.col("order").cast(int))
    has_time, located = pl.col("taken").is_not_null(), pl.col("lat").is_not_null()
    time_rank = pl.struct(~has_time, pl.col("date_precision") != "second", _source == "takeout")
    place_rank = pl.struct(~located, pl.col("accuracy_km").fill_null(0) > EXACT_GEOTAG_KM)
    is_sidecar = _source == "sidecar"
    records = records.with_columns(
        time_rank=time_rank.rank("dense"),
        place_rank=place_rank.rank("dense"),
        name_rank=pl.when(_source == "table").then(0).when(is_sidecar).then(2).otherwise(1),
        # A Takeout title is only the name of the file.
        title_rank=pl.when(pl.col("title") == "").then(2).when(_source == "takeout").then(1).otherwise(0),
        file_rank=pl.when(pl.col("file_name") == "").then(2).when(is_sidecar).then(1).otherwise(0),
        picture_rank=(pl.col("thumbnail") == "").cast(int),
    )
    # Tags and albums add up across sources, but those of an older table give way to a newer one's.
    for name in ("tags", "albums"):
        newest = pl.struct("group", "source", pl.col(name).list.len() > 0).is_first_distinct()
        records = records.with_columns(pl.when(newest | (_source != "table")).then(name))

    def best(rank: str, *names: str) -> pl.Expr:
        return pl.col(names).get(pl.col(rank).arg_min())

    texts = ("owner", "description", "camera", "home_town", "preview_url")
    merged = records.group_by("group").agg(
        best("name_rank", "id", "source", "key", "path"),
        best("time_rank", "taken", "utc_offset", "date_precision"),
        best("place_rank", "lat", "lon"),
        best("place_rank", "accuracy_km").fill_null(pl.col("accuracy_km").filter(_source == "corpus").first()),
        best("title_rank", "title"),
        best("file_rank", "file_name"),
        best("picture_rank", "thumbnail", "turned"),
        *(pl.col(name).filter(pl.col(name) != "").first().fill_null("") for name in texts),
        *(pl.col(name).explode().drop_nulls().unique(maintain_order=True) for name in ("tags", "albums")),
        pl.col("rotation").max(),
        pl.col("order").min(),
        keys=pl.col("key").sort_by("order").unique(maintain_order=True),
        instant=pl.col("taken").filter((_source == "takeout") & (pl.col("date_precision") == "second")).first(),
    )
    # Google knows the instant and the file the wall clock. If no time zone explains the gap, the owner corrected it.
    gap = (pl.col("taken") - pl.col("instant")).dt.total_seconds()
    is_zone = (gap.abs() <= 14 * 3600) & (gap % 900 == 0)
    return merged.with_columns(
        taken=pl.when(~is_zone).then("instant").otherwise("taken"),
        utc_offset=pl.when(is_zone)
        .then(pl.col("utc_offset").fill_null(gap // 60))
        .when(~is_zone)
        .then(0)
        .otherwise("utc_offset")
        .cast(pl.Int16),
    )


def _with_distinct_ids(photos: pl.DataFrame) -> pl.DataFrame:
    """Images are known by their names, which cameras reuse. Namesakes go by their paths, and then by a count."""
    repeated = pl.struct("owner", "id").is_duplicated() & (pl.col("path") != "")
    photos = photos.with_columns(id=pl.when(repeated).then("path").otherwise("id"))
    count = pl.int_range(1, pl.len() + 1).over("owner", "id")
    if not photos.select(repeated.any()).item():
        return photos
    return photos.with_columns(
        id=pl.when(repeated & (count > 1)).then(pl.format("{} ({})", "id", count)).otherwise("id")
    )
