"""JSON and JSON Lines: finds out whose they are, and hands them to that reader."""

import re
from collections.abc import Iterator
from itertools import islice, pairwise
from typing import Any

from locator.formats import flickr, limits, mastodon, takeout, twitter
from locator.formats.batch import Batch
from locator.formats.members import Member
from locator.formats.values import MALFORMED, BadRecord, parse_json

START = re.compile(r"\s*(?:\{\s*(?:[\"}]|$)|\[\s*(?:[\[{\]]|$)|jsonFlickrApi\()")
_API_ANSWERS = ("photo", "photos", "photoset", "person")


def read_json(member: Member, batch: Batch) -> bool:
    """False if it is JSON of no known kind."""
    tweets: list[twitter.Tweets] = []
    known, strangers = False, []
    for where, value in _values(member, batch):
        try:
            if isinstance(value, dict) and twitter.is_tweets(value):
                tweets = tweets or [twitter.Tweets(member.label, batch)]
                tweets[0].read(value)
            elif not (isinstance(value, dict) and _read_object(value, member, batch)):
                strangers.append(where)
                continue
        except MALFORMED as error:
            if not where:
                raise
            batch.skip(member.label, where, error)
        known = True
    for where in strangers if known else ():
        batch.skip(member.label, where, "it is not a photo or a post, or lacks its text")
    for reader in tweets:
        reader.close()
    return known


def _values(member: Member, batch: Batch) -> Iterator[tuple[str, Any]]:
    if _is_one_per_line(member):
        for number, line in enumerate(member.lines(), 1):
            try:
                if line.strip():
                    yield f"line {number}", parse_json(line)
            except BadRecord:
                batch.skip(member.label, f"line {number}", "its JSON is damaged or cut off")
        return
    document = member.text(limits.JSON_BYTES).strip()
    if document.startswith("jsonFlickrApi("):
        document = document.partition("(")[2].rstrip(";").removesuffix(")")
    value = parse_json(document)
    if isinstance(value, list):
        yield from ((f"record {number}", item) for number, item in enumerate(value, 1))
    else:
        yield "", value


def _is_one_per_line(member: Member) -> bool:
    """In one document, no object starts on the line after another ends: a comma or a name stands between."""
    lines = [line.strip() for line in islice(filter(str.strip, member.lines()), 4)]
    return any(one.endswith("}") and following.startswith("{") for one, following in pairwise(lines)) or (
        len(lines) == 2 and all(line.startswith('{"') for line in lines)
    )


def _read_object(value: dict[str, Any], member: Member, batch: Batch) -> bool:
    if "id" in value and value.keys() & {"date_taken", "date_imported", "photopage"}:
        flickr.read_export_photo(value, member.label, batch)
    elif "photoTakenTime" in value or {"creationTime", "geoData", "imageViews"} <= value.keys():
        takeout.read_sidecar(value, member, batch)
    elif isinstance(value.get("orderedItems"), list):
        mastodon.read_outbox(value["orderedItems"], member.label, batch)
    elif isinstance(value.get("albums"), list) and "id" not in value:
        flickr.read_albums(value["albums"], member.label, batch)
    elif "nsid" in value:
        flickr.read_profile(value, batch)
    elif value.get("stat") == "fail" or any(isinstance(value.get(name), dict) for name in _API_ANSWERS):
        flickr.read_api_response(value, member.label, batch)
    else:
        return False
    return True
