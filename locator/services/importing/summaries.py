"""What an import came to, in numbers and words."""

from typing import NamedTuple

from django.contrib.auth.models import User

from locator.models.estimates import Status
from locator.models.library import Post, Upload
from locator.services import catalog

SOURCE_NAMES = {
    "flickr": "Flickr",
    "flickr_api": "Flickr",
    "twitter": "Twitter",
    "twitter_csv": "Twitter",
    "mastodon": "Mastodon",
    "bluesky": "Bluesky",
    "takeout": "Google Photos",
    "file": "Images",
    "sidecar": "XMP",
    "gpx": "GPX",
    "table": "Table",
    "corpus": "Corpus",
    "position": "Corpus",
}


class Totals(NamedTuple):
    photos: int
    geotagged: int
    placed: int
    unsure: int
    waiting: int
    posts: int


def totals(user: User) -> Totals:
    counts = dict(catalog.catalog(user)["status"].value_counts().iter_rows())
    return Totals(
        photos=sum(counts.values()),
        geotagged=counts.get(Status.GEOTAG, 0),
        placed=sum(counts.get(status, 0) for status in (Status.ESTIMATE, Status.ACCEPTED, Status.CONFIRMED)),
        unsure=counts.get(Status.UNSURE, 0),
        waiting=counts.get(Status.WAITING, 0),
        posts=catalog.snapshot(user).while_unchanged("post count", Post.objects.of(user).count),
    )


def sources(upload: Upload) -> list[str]:
    return sorted({SOURCE_NAMES[source] for source in upload.summary.get("sources", ())})


def sentence(upload: Upload) -> str:
    summary, parts = upload.summary, []
    if summary["photos"]:
        details = {
            "new": summary["new_photos"] if summary["new_photos"] < summary["photos"] else None,
            "updated": summary["updated_photos"] or None,
            "already geotagged": summary["geotagged"] or None,
            "with a picture": summary["pictures"] or None,
        }
        listed = ", ".join(f"{count:,} {what}" for what, count in details.items() if count is not None)
        parts.append(counted(summary["photos"], "photo") + (f" ({listed})" if listed else ""))
    for field, noun in (("posts", "post"), ("points", "track point")):
        if summary[field]:
            parts.append(counted(summary[field], noun))
    if summary["new_posts"] < summary["posts"] + summary["points"]:
        parts.append(f"{summary['posts'] + summary['points'] - summary['new_posts']:,} of them known before")
    if summary["albums"]:
        parts.append(counted(summary["albums"], "album"))
    if summary["skipped"]:
        parts.append(f"{summary['skipped']:,} skipped")
    return ", ".join(parts) or "no photos or posts"


def reasons(upload: Upload) -> list[str]:
    more = upload.summary.get("unlisted")
    return [*upload.summary.get("reasons", ()), *([f"{more:,} more"] if more else [])]


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
