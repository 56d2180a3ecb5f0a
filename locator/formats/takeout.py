"""The JSON sidecars that Google Takeout writes beside each photo."""

import re
from typing import Any

from locator.formats.batch import Batch, Origin
from locator.formats.members import Member
from locator.formats.values import identifier, position, text, utc, words
from locator.records import Photo

# "Photos from 2019", in any language, is Google's own filing and no album.
_NOT_AN_ALBUM = re.compile(r"(?:(?:photos?|fotos?|foto's|bilder|zdjęcia|фото) \w{1,4} )?\d{4}|\d{4}-\d\d-\d\d.*", re.I)


def read_sidecar(sidecar: dict[str, Any], member: Member, batch: Batch) -> None:
    if sidecar.get("trashed") is True:
        batch.skip(member.label, "", "it is in Google Photos' bin")
        return
    name = identifier(sidecar.get("title") or member.name.removesuffix(".json"))
    seconds = text((sidecar.get("photoTakenTime") or {}).get("timestamp"))
    uploaded = text((sidecar.get("creationTime") or {}).get("timestamp"))
    taken = utc(int(seconds)) if seconds not in ("", "0") else None
    # geoData is what the owner last set; geoDataExif is what the file came with.
    spots = (sidecar.get(field) or {} for field in ("geoData", "geoDataExif"))
    positions = (position(spot.get("latitude"), spot.get("longitude")) for spot in spots)
    lat, lon = next((pair for pair in positions if pair[0] is not None), (None, None))
    *parents, _ = member.path.split("/")
    in_album = len(parents) > 1 and "google" in parents[-2].lower() and not _NOT_AN_ALBUM.fullmatch(parents[-1])
    photo = Photo(
        name,
        taken=taken,
        utc_offset=0 if taken else None,
        date_precision="upload" if taken and seconds == uploaded else "second",
        lat=lat,
        lon=lon,
        title=name,
        description=text(sidecar.get("description")),
        albums=words(parents[-1:] if in_album else ()),
        file_name=name,
    )
    # The second IMG_1.jpg of a folder is saved as IMG_1(1).jpg, and its sidecar as IMG_1.jpg(1).json.
    counter = re.search(r"\(\d+\)(?=\.json$)", member.name)
    stem, dot, extension = name.rpartition(".") if "." in name else (name, "", "")
    image = f"{stem}{counter[0] if counter and not stem.endswith(counter[0]) else ''}{dot}{extension}"
    batch.add_photo(photo, Origin("takeout", f"takeout:{name}:{seconds}", "/".join([*parents, image])))
