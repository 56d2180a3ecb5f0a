"""A Bluesky repository (a CAR file). Everything in one is public."""

from typing import Any

import libipld

from locator.formats import limits
from locator.formats.batch import Batch
from locator.formats.members import BadFile, Member
from locator.formats.values import text, utc
from locator.records import Post


def read_repository(member: Member, batch: Batch) -> None:
    data = member.read(limits.JSON_BYTES)
    try:
        _, blocks = libipld.decode_car(data)
    except BaseException as error:
        # A panic in the library's Rust code is not an Exception.
        if not isinstance(error, Exception) and type(error).__name__ != "PanicException":
            raise
        raise BadFile("it is a damaged or cut-off Bluesky repository; download it again") from None
    records = {cid: block for cid, block in blocks.items() if isinstance(block, dict)}
    batch.add_account("bluesky", *(text(block.get("did")) for block in records.values() if "sig" in block))

    def read(item: tuple[Any, dict[str, Any]]) -> None:
        cid, post = item
        found = Post(libipld.encode_cid(cid), posted=utc(post.get("createdAt")), text=text(post.get("text")))
        batch.add_post(found, "bluesky")

    posts = [item for item in records.items() if item[1].get("$type") == "app.bsky.feed.post"]
    batch.each(member.label, "post", posts, read)
