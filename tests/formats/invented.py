"""Small invented inputs in each service's own form."""

import io
import json
import zipfile

from PIL import ExifTags, Image

RED, BLUE = (220, 20, 20), (20, 20, 220)


def as_bytes(content):
    if isinstance(content, dict | list):
        content = json.dumps(content, indent=1)
    return content.encode() if isinstance(content, str) else content


def zipped(members):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), as_bytes(content), zipfile.ZIP_DEFLATED)
    return out.getvalue()


def write(folder, files):
    """Returns the paths of the files, or of their top folders."""
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(as_bytes(content))
    return list(dict.fromkeys(folder / name.split("/")[0] for name in files))


def flickr_photo(photo_id, name="Pier", taken="2015-04-09 11:22:33", account="walker", **fields):
    record = {"id": str(photo_id), "name": name, "date_taken": taken, "date_imported": "2016-01-02 03:04:05"}
    return {f"photo_{photo_id}.json": record | {"photopage": f"https://www.flickr.com/photos/{account}/1/"} | fields}


def flickr_geo(lat, lon, accuracy=16):
    return [{"latitude": str(round(lat * 1e6)), "longitude": str(round(lon * 1e6)), "accuracy": str(accuracy)}]


def tweet(tweet_id, text="Out early", created="Thu Apr 09 09:00:00 +0000 2015", **fields):
    return {"id_str": str(tweet_id), "full_text": text, "created_at": created} | fields


def script(name, items):
    return f"window.YTD.{name}.part0 = {json.dumps(items, indent=1)}"


def tweets_js(*tweets):
    return script("tweets", [{"tweet": each} for each in tweets])


def twitter_zip(*tweets, account="walker", **more):
    account_js = script("account", [{"account": {"username": account, "email": "walker@example.org"}}])
    return zipped({"data/tweets.js": tweets_js(*tweets), "data/account.js": account_js} | more)


def takeout_sidecar(title, seconds, lat=0.0, lon=0.0):
    return {
        "title": title,
        "photoTakenTime": {"timestamp": str(seconds)},
        "geoData": {"latitude": lat, "longitude": lon},
    }


def xmp(attributes="", elements=""):
    return (
        '<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
        '<rdf:Description xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:exif="http://ns.adobe.com/exif/1.0/" '
        f'xmlns:photoshop="http://ns.adobe.com/photoshop/1.0/" {attributes}>{elements}</rdf:Description>'
        "</rdf:RDF></x:xmpmeta>"
    )


def keywords(*words):
    return f"<dc:subject><rdf:Bag>{''.join(f'<rdf:li>{word}</rdf:li>' for word in words)}</rdf:Bag></dc:subject>"


def image(kind="JPEG", taken="2015:04:09 11:22:33", gps=None, method=None, orientation=1, pixels=None, **options):
    """Stored 80 wide and 40 high, red on the left and blue on the right."""
    if pixels is None:
        pixels = Image.new("RGB", (80, 40), BLUE)
        pixels.paste(RED, (0, 0, 40, 40))
    exif = Image.Exif()
    exif.update({ExifTags.Base.Make: "NIKON CORPORATION", ExifTags.Base.Model: "NIKON D90"})
    exif[ExifTags.Base.Orientation] = orientation
    if taken:
        exif[ExifTags.IFD.Exif] = {ExifTags.Base.DateTimeOriginal: taken}
    if gps:
        lat, lon = gps
        position = {1: "NS"[lat < 0], 2: (abs(lat), 0.0, 0.0), 3: "EW"[lon < 0], 4: (abs(lon), 0.0, 0.0)}
        exif[ExifTags.IFD.GPSInfo] = position | ({27: b"ASCII\0\0\0" + method.encode()} if method else {})
    out = io.BytesIO()
    pixels.save(out, kind, exif=exif.tobytes(), **options)
    return out.getvalue()


def red_side(jpeg):
    picture = Image.open(io.BytesIO(jpeg))
    width, height = picture.size
    if width > height:
        return "left" if picture.getpixel((width // 8, height // 2))[0] > 128 else "right"
    return "top" if picture.getpixel((width // 2, height // 8))[0] > 128 else "bottom"
