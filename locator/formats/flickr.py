"""Flickr's account export ("Request my Flickr data") and the JSON of its API."""

import re
from datetime import datetime, timedelta
from typing import Any

from locator.formats.batch import Batch, Origin
from locator.formats.cells import FLICKR_IMAGE
from locator.formats.members import BadFile
from locator.formats.values import (
    MALFORMED,
    BadRecord,
    camera_name,
    from_html,
    identifier,
    position,
    precision_of,
    text,
    wall_clock,
    words,
)
from locator.records import DatePrecision, Photo

# Flickr's accuracy is the zoom of the map that the photo was dropped on: 16 street, 11 city, 6 region, 3 country.
ACCURACY_KM = {1: 5000.0, 2: 2000.0, 3: 800.0, 4: 500.0, 5: 300.0, 6: 150.0, 7: 60.0, 8: 25.0, 9: 18.0, 10: 12.0}
ACCURACY_KM |= {11: 8.0, 12: 3.0, 13: 1.0, 14: 0.5, 15: 0.2}
_GRANULARITY: dict[str, DatePrecision] = {"4": "month", "6": "year", "8": "year"}
_POSITION_TAG = re.compile(r"geo:(lat|lon)[a-z]*=(.*)", re.IGNORECASE)
_ACCOUNT = re.compile(r"flickr\.com/photos/([^/]+)/")
_IMAGE_URL = re.compile(FLICKR_IMAGE)


def read_export_photo(record: dict[str, Any], file: str, batch: Batch) -> None:
    photo_id = identifier(record.get("id"))
    taken, offset = _taken(record.get("date_taken"), photo_id, file, batch)
    uploaded, _ = wall_clock(text(record.get("date_imported")))
    geo = record.get("geo")
    geo = (geo[0] if isinstance(geo, list) else geo) if geo else {}
    original = text(record.get("original"))
    photo = Photo(
        photo_id,
        taken=taken,
        utc_offset=offset,
        date_precision="upload" if _is_upload_time(taken, uploaded) else precision_of(taken),
        title=text(record.get("name")),
        description=from_html(record.get("description")),
        tags=_titles(record.get("tags"), "tag"),
        albums=_titles(record.get("albums"), "title"),
        camera=_camera(record.get("exif")),
        preview_url=original if _IMAGE_URL.match(original) and "video_encoding" not in original else "",
    )
    if account := _ACCOUNT.search(text(record.get("photopage"))):
        batch.add_account("flickr", account[1])
    origin = Origin("flickr", f"flickr:{photo_id}", rotation=_rotation(record))
    batch.add_photo(_located(photo, geo, file, batch, micro_degrees=True), origin)


def read_albums(albums: list[Any], file: str, batch: Batch) -> None:
    def read(album: dict[str, Any]) -> None:
        for title in words([album["title"]]):
            batch.notes.extend(("album", text(photo_id), title) for photo_id in album.get("photos") or ())

    batch.each(file, "album", albums, read)


def read_profile(profile: dict[str, Any], batch: Batch) -> None:
    """Of the export's account_profile.json, or the API's people.getInfo."""
    batch.add_account("flickr", text(profile.get("nsid")), text(profile.get("path_alias")))
    town = ", ".join(words([profile.get("city"), profile.get("country")]))
    batch.add_home_town("flickr", town or _content(profile.get("location")) or text(profile.get("hometown")))


def read_api_response(response: dict[str, Any], file: str, batch: Batch) -> None:
    if response.get("stat") == "fail":
        raise BadFile(f"it holds only an error from Flickr: {text(response.get('message'))[:200]!r}")
    if "person" in response:
        read_profile(response["person"], batch)
        return
    album = response.get("photoset") or {}
    listing = album or response.get("photos")
    photos: list[tuple[Photo, int]] = []

    def read(item: dict[str, Any]) -> None:
        photos.append((_api_photo(item, album, file, batch), _rotation(item)))

    batch.each(file, "photo", listing["photo"] if listing else [response["photo"]], read)
    # A search holds many people's photos, which must stay apart.
    several = len({photo.owner for photo, _ in photos}) > 1
    for photo, rotation in photos:
        if not several:
            batch.add_account("flickr", photo.owner)
        origin = Origin("flickr_api", f"flickr:{photo.id}", rotation=rotation)
        batch.add_photo(photo if several else photo._replace(owner=""), origin)


def _api_photo(item: dict[str, Any], album: dict[str, Any], file: str, batch: Batch) -> Photo:
    dates = item.get("dates") or {name.removeprefix("date"): value for name, value in item.items()}
    photo_id = identifier(item.get("id"))
    taken, _ = _taken(dates.get("taken"), photo_id, file, batch)
    precision = _GRANULARITY.get(text(dates.get("takengranularity"))) or precision_of(taken)
    if text(dates.get("takenunknown")) in ("1", "True") and taken:
        precision = "upload"
    owner = item.get("owner") or album.get("owner")
    tags = item.get("tags") or ""
    photo = Photo(
        photo_id,
        owner=text(owner.get("nsid") if isinstance(owner, dict) else owner),
        taken=taken,
        date_precision=precision,
        title=_content(item.get("title")),
        description=from_html(_content(item.get("description"))),
        tags=words(tags.split() if isinstance(tags, str) else (tag.get("raw") or _content(tag) for tag in tags["tag"])),
        albums=words([_content(album.get("title"))]),
        home_town=text(owner.get("location")) if isinstance(owner, dict) else "",
    )
    if item.get("server") and item.get("secret"):
        url = f"https://live.staticflickr.com/{item['server']}/{photo.id}_{item['secret']}_z.jpg"
        photo = photo._replace(preview_url=url if _IMAGE_URL.match(url) else "")
    return _located(photo, item.get("location") or item, file, batch, micro_degrees=False)


def _located(photo: Photo, geo: Any, file: str, batch: Batch, *, micro_degrees: bool) -> Photo:
    """With its geotag, or the position in its tags. Those tags go: they would give a blind estimate its answer."""
    found = [match for tag in photo.tags if tag[:4].lower() == "geo:" and (match := _POSITION_TAG.match(tag))]
    if found:
        photo = photo._replace(tags=tuple(tag for tag in photo.tags if not _POSITION_TAG.match(tag)))
    if not geo and not found:
        return photo
    try:
        lat, lon = (_degrees(geo.get(axis), micro_degrees) for axis in ("latitude", "longitude"))
        lat, lon = position(lat, lon)
        level = int(float(text(geo.get("accuracy")) or 16))
        if lat is not None and level > 0:
            photo = photo._replace(lat=lat, lon=lon, accuracy_km=ACCURACY_KM.get(level))
        tagged = {match[1].lower(): match[2].strip('"').replace(",", ".") for match in found}
        if len(tagged) == 2 and (photo.lat is None or level < 12):
            lat, lon = position(tagged["lat"], tagged["lon"])
            photo = photo if lat is None else photo._replace(lat=lat, lon=lon, accuracy_km=None)
    except MALFORMED as error:
        reason = error if isinstance(error, BadRecord) else "its position is unreadable"
        batch.skip(file, f"the geotag of photo {photo.id}", str(reason))
    return photo


def _degrees(value: Any, micro: bool) -> float | None:
    if not (spelled := text(value)):
        return None
    degrees = float(spelled)
    return degrees / 1e6 if micro and ("." not in spelled or abs(degrees) > 1000) else degrees


def _taken(value: Any, photo_id: str, file: str, batch: Batch) -> tuple[datetime | None, int | None]:
    taken, offset = wall_clock(spelled := text(value))
    if taken is None and spelled and not spelled.startswith("0000"):
        batch.skip(file, f"the date of photo {photo_id}", "it is impossible, or not written as 2012-06-18 14:03:00")
    return taken, offset


def _is_upload_time(taken: datetime | None, uploaded: datetime | None) -> bool:
    """Without a capture date Flickr fills in the upload time, in another time zone."""
    if taken is None or uploaded is None:
        return False
    return (taken.minute, taken.second) == (uploaded.minute, uploaded.second) and abs(taken - uploaded) < timedelta(1)


def _titles(items: Any, field: str) -> tuple[str, ...]:
    if not items:
        return ()
    items = items if isinstance(items, list) else [items]
    return words(item.get(field) if isinstance(item, dict) else item for item in items)


def _content(value: Any) -> str:
    return text(value.get("_content") if isinstance(value, dict) else value)


def _rotation(record: dict[str, Any]) -> int:
    return {"90": 90, "180": 180, "270": 270}.get(text(record.get("rotation")), 0)


def _camera(exif: Any) -> str:
    if not exif or not isinstance(exif, dict):
        return ""
    make, model = (exif.get(f"IFD0:{name}") or exif.get(name) for name in ("Make", "Model"))
    return camera_name(*(text(part.get("value") if isinstance(part, dict) else part) for part in (make, model)))
