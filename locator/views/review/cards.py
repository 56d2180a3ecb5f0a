"""The cards of the photo grid."""

import re
import zlib
from datetime import datetime
from typing import Any

import polars as pl
from django.contrib.auth.models import User
from django.template.loader import render_to_string
from django.utils.dateformat import format as format_date

from locator.models.estimates import Status
from locator.models.library import Photo
from locator.services.explaining import headline
from locator.templatetags.ui import distance

CARDS_PER_PAGE = 60
LONGEST_TEXT = 140
TINTS = 6
FLICKR_IMAGE = re.compile(r"https://[a-z0-9.]+\.staticflickr\.com/")
DATE_FORMATS = {"month": "M Y", "year": "Y"}


def render_cards(user: User, photos: pl.DataFrame, offset: int = 0) -> str:
    rows = photos.slice(offset, CARDS_PER_PAGE).to_dicts()
    found = Photo.objects.filter(pk__in=[row["pk"] for row in rows])
    by_pk = {photo.pk: photo for photo in found}
    cards = [_card(user, by_pk[row["pk"]], row) for row in rows if row["pk"] in by_pk]
    return render_to_string("review/cards.html", {"cards": cards})


def picture_url(user: User, photo: Photo) -> str:
    if photo.thumbnail_url:
        return photo.thumbnail_url
    return photo.preview_url if user.account.street_tiles and FLICKR_IMAGE.match(photo.preview_url) else ""


def date_label(taken: datetime | None, precision: str, with_time: bool = False) -> str:
    if taken is None:
        return "No date"
    pattern = "j M Y, H:i" if with_time and precision == "second" else DATE_FORMATS.get(precision, "j M Y")
    return ("Uploaded " if precision == "upload" else "") + format_date(taken, pattern)


def _card(user: User, photo: Photo, row: dict[str, Any]) -> dict[str, str]:
    status, pinned = Status(row["status"]), row["x"] is not None
    place = (row["place"] or f"{row['lat']:.2f}, {row['lon']:.2f}") if pinned else status.label
    return {
        "pk": str(photo.pk),
        "title": headline(photo)[:LONGEST_TEXT],
        "tags": (" · ".join(photo.tag_list or photo.album_list) or (photo.title and photo.description))[:LONGEST_TEXT],
        "picture": picture_url(user, photo),
        "status": status.value,
        "place": place,
        "detail": f"±{distance(row['radius_km'])}" if status == Status.ESTIMATE else status.label if pinned else "",
        "date": date_label(row["taken"], row["date_precision"]),
        "day": str(row["day"] or ""),
        "spot": f"{row['lat']:.5f},{row['lon']:.5f}" if pinned else "",
        # Photos of one place share a tint, so that a stray stands out from its neighbours.
        "tint": str(zlib.crc32(place.encode()) % TINTS) if pinned else "none",
    }
