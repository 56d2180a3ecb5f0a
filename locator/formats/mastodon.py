"""The outbox of a Mastodon archive."""

from typing import Any

from locator.formats.batch import Batch
from locator.formats.values import from_html, identifier, text, utc
from locator.records import Post

EVERYONE = ("https://www.w3.org/ns/activitystreams#Public", "as:Public", "Public")


def read_outbox(activities: list[Any], file: str, batch: Batch) -> None:
    withheld = 0

    def read(activity: dict[str, Any]) -> None:
        nonlocal withheld
        # A boost holds only the address of someone else's post.
        if activity["type"] != "Create":
            return
        note = activity["object"]
        if not _is_public(note if "to" in note else activity):
            withheld += 1
            return
        words = "\n".join(filter(None, (from_html(note.get("summary")), from_html(note.get("content")))))
        posted = utc(note.get("published") or activity.get("published"))
        batch.add_post(Post(identifier(note.get("id")), posted=posted, text=words), "mastodon")
        batch.add_account("mastodon", text(activity.get("actor")))

    batch.each(file, "post", activities, read)
    if withheld:
        batch.skip(file, f"{withheld:,} of its posts", "only public posts are read", withheld)


def _is_public(addressed: dict[str, Any]) -> bool:
    for field in ("to", "cc"):
        audience = addressed.get(field) or []
        if any(name in EVERYONE for name in ([audience] if isinstance(audience, str) else audience)):
            return True
    return False
