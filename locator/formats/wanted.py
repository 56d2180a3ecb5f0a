"""Which members of an archive are read. The upload page gets these patterns, so the rest never leaves the browser.

They are matched without regard to case against a member's path, and must mean the same in Python and JavaScript.
"""

import re
from collections.abc import Iterable

_NAME = r"(?:^|/)"
_PHOTOS = "Photo|Foto|Фото|Φωτο|Kuvat|Zdjęcia|Ảnh|フォト|포토|相簿|相册|รูปภาพ|صور|תמונות|फ़ोटो"
_IMAGE = r"jpe?g|png|webp|tiff?|heic|heif"

PATTERNS = {
    # Never read, whatever else matches.
    "private": "|".join(
        [
            _NAME + r"(?:__MACOSX/|\.[^/.])",
            # Twitter: every script but the posts and the profile, and all media.
            _NAME + r"(?!(?:(?:tweets?|note-tweet)(?:-part\d+)?|account|profile|user_details|manifest|\d{4}_\d\d)"
            r"(?: \(\d+\))?\.js$)[^/]*\.js$",
            _NAME + r"(?:\w*(?:tweets?|messages?|group|moments|profile|spaces)_media|assets/(?:images|fonts|js))/",
            # Flickr
            _NAME + r"(?:(?:\w+_flickrmail|contacts|followers|faves|\w+_comments)(?:_part\d+)?"
            r"|galleries|groups|group_discussions|account_testimonials)\.json$",
            # Mastodon
            _NAME + r"(?:(?:actor|likes|bookmarks)\.json$|media_attachments/)",
            # Google's other products; the name of Google Photos is translated.
            _NAME + rf"Takeout/(?!Google.(?:{_PHOTOS})|(?:{_PHOTOS})[^/]*Google)[^/]+/",
            _NAME + r"messages/(?:inbox|archived_threads|message_requests)/",
        ]
    ),
    # One such member shows that the archive is a service's export.
    "export": _NAME
    + r"(?:photo_\d+\.json|\w+_part\d+\.json|albums\.json|account_profile\.json|outbox\.json|actor\.json"
    r"|(?:tweets?(?:-part\d+)?|\d{4}_\d\d|manifest|direct-messages)\.js|Your archive\.html|Takeout/.*)$",
    # What is read from an export.
    "in_export": "|".join(
        [
            _NAME + r"(?:photo_\d+|albums|account_profile|outbox|metadata)\.json$",
            rf"\.(?:{_IMAGE}|gif|dng|cr2|nef|arw|mp4|mov)[^/]*\.json$",
            _NAME + r"Takeout/.*\.json$",
            _NAME + rf"(?!(?:avatar|header)\.)[^/]+\.(?:{_IMAGE})$",
            r"\.(?:js|csv|tsv|jsonl|xmp|gpx|car|zip)$",
        ]
    ),
    # What is read from any other archive.
    "elsewhere": rf"\.(?:{_IMAGE}|js|json|jsonl|ndjson|csv|tsv|txt|xmp|gpx|car|zip|gz|tgz|bz2)$|{_NAME}yfcc[^/]*$",
    # Such files belong together when they are given loose, and make one upload.
    "bundled": rf"\.(?:{_IMAGE}|js|json|xmp)$",
    # These the upload page shrinks before sending.
    "image": rf"\.(?:{_IMAGE})$",
}
# These files hold private fields too. The upload page keeps only those named here, at any depth.
_COPY = r"(?: ?\(\d+\))?"
FIELDS_KEPT = {
    rf"{_NAME}account{_COPY}\.js$": ["account", "accountId", "username"],
    rf"{_NAME}account_profile{_COPY}\.json$": ["nsid", "path_alias", "city", "country", "location", "hometown"],
    rf"{_NAME}outbox{_COPY}\.json$": [
        "orderedItems",
        "type",
        "actor",
        "object",
        "id",
        "published",
        "summary",
        "content",
        "to",
        "cc",
    ],
}
_COMPILED = {name: re.compile(pattern, re.IGNORECASE) for name, pattern in PATTERNS.items()}


def is_private(path: str) -> bool:
    return _COMPILED["private"].search(path) is not None


def is_image(path: str) -> bool:
    return _COMPILED["image"].search(path) is not None


def is_bundled(path: str) -> bool:
    return _COMPILED["bundled"].search(path) is not None


def wanted(paths: Iterable[str]) -> set[str]:
    """Those of an archive's member paths that are read."""
    paths = list(paths)
    export = any(map(_COMPILED["export"].search, paths))
    allowed = _COMPILED["in_export" if export else "elsewhere"]
    return {path for path in paths if allowed.search(path) and not is_private(path)}
