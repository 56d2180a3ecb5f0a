"""What a photo's file is probably called, for exports that cannot look at the originals."""

from posixpath import splitext

import polars as pl

# Leaves room for ".xmp" within the 255 bytes of a file name.
_LONGEST_NAME_BYTES = 240
_UNSAFE = r'[\x00-\x1f\x7f/\\:*?"<>|]|^\.'
_EXTENSION = r"\.[A-Za-z][A-Za-z0-9]{1,3}$"
NAMESAKES_FOLDER = "same-name"


def likely_paths(library: pl.DataFrame, *, by_stem: bool = False) -> dict[int, str]:
    """By primary key. Namesakes get a folder each, so that none is taken for another; `by_stem` ignores extensions."""
    known = pl.col("file_name").str.extract(r"([^/\\]+)$")
    by_id = pl.when(pl.col("id").str.contains(_EXTENSION)).then("id").otherwise(pl.col("id") + ".jpg")
    name = pl.coalesce(known, _flickr_name(), by_id).str.replace_all(_UNSAFE, "_")
    name = (
        pl.when(name.str.len_bytes() > _LONGEST_NAME_BYTES)
        .then(name.str.tail(_LONGEST_NAME_BYTES // 4))
        .otherwise(name)
    )
    names = library.select("pk", name=name)
    key = pl.col("name").str.to_lowercase()
    shared = (key.str.replace(_EXTENSION, "") if by_stem else key).is_duplicated()
    path = pl.when(shared).then(pl.format(f"{NAMESAKES_FOLDER}/{{}}/{{}}", "pk", "name")).otherwise("name")
    return dict(names.select("pk", path=path).iter_rows())


def sidecar_path(photo_path: str, format_key: str) -> str:
    return (splitext(photo_path)[0] if format_key == "xmp-lightroom" else photo_path) + ".xmp"


def _flickr_name() -> pl.Expr:
    """As in Flickr's media zips. It holds the id, so a wrong guess names no file rather than another photo's."""
    original = pl.col("preview_url").str.extract(r"/([^/]+_o\.\w+)$")
    extension = original.str.extract(r"(\.\w+)$").fill_null(".jpg")
    slug = pl.col("title").str.to_lowercase().str.replace_all(r"\s", "-").str.replace_all(r"[^a-z0-9_-]", "")
    titled = pl.format("{}_{}_o{}", slug.replace("", None), "id", extension)
    return pl.when(pl.col("service").str.starts_with("flickr")).then(pl.coalesce(titled, original))
