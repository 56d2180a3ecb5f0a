import io
import shutil
import struct
import subprocess
from datetime import datetime

import pytest
from PIL import Image

from locator.formats.images import make_thumbnail
from locator.formats.writers.marker import mark
from tests.formats.invented import flickr_photo, image, keywords, red_side, takeout_sidecar, xmp, zipped

NOON_UTC = 1428571353  # 2015-04-09 09:22:33, two hours behind the invented camera


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "TIFF"])
def test_exif_of_every_kind_of_image(given, kind):
    photos = given({"no extension": image(kind, gps=(-13.5, -71.25))}).photos
    expected = (datetime(2015, 4, 9, 11, 22, 33), "NIKON D90", -13.5, -71.25)
    assert photos.select("taken", "camera", "lat", "lon").rows() == [expected]


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "TIFF"])
@pytest.mark.parametrize(("orientation", "side"), [(1, "left"), (3, "right"), (6, "top"), (8, "bottom")])
def test_thumbnails_are_upright_and_bare(kind, orientation, side):
    jpeg = make_thumbnail(io.BytesIO(image(kind, gps=(1, 2), orientation=orientation))).jpeg
    assert red_side(jpeg) == side
    assert not Image.open(io.BytesIO(jpeg)).getexif()


@pytest.mark.parametrize("kind", ["JPEG", "TIFF", "PNG", "WEBP"])
def test_what_exiftool_writes(given, tmp_path, kind):
    if not shutil.which("exiftool"):
        pytest.skip("exiftool is not on PATH")
    path = tmp_path / f"a.{kind}"
    Image.new("RGB", (8, 8)).save(path)
    fields = ["-XMP:Title=Łódź", "-XMP:Subject=東京", "-XMP:GPSLatitude=-23.5", "-XMP:GPSLongitude=-46.25"]
    fields += ["-EXIF:DateTimeOriginal=2019:01:02 03:04:05", "-OffsetTimeOriginal=-03:00"]
    iptc = kind in ("JPEG", "TIFF")
    fields += ["-IPTC:Keywords=São Paulo", "-IPTC:Caption-Abstract=Café"] if iptc else ["-EXIF:ImageDescription=Café"]
    subprocess.run(["exiftool", "-q", *fields, path], check=True)
    photo = given({"a": path.read_bytes()}).photos.row(0, named=True)
    assert (photo["title"], photo["description"], photo["lat"], photo["lon"]) == ("Łódź", "Café", -23.5, -46.25)
    assert (photo["taken"], photo["utc_offset"]) == (datetime(2019, 1, 2, 3, 4, 5), -180)
    assert photo["tags"] == ["東京", "São Paulo"][: 1 + iptc]


@pytest.mark.parametrize("sidecar", ["a.jpg.xmp", "a.xmp"])
def test_a_sidecar_adds_to_its_image_and_overrules_it(given, sidecar):
    position = 'exif:GPSLatitude="23,30.0S" exif:GPSLongitude="46,15,36W"'
    picture = image(gps=(1, 2), xmp=xmp(elements=keywords("inside")).encode())
    photos = given({"trip/a.jpg": picture, f"trip/{sidecar}": xmp(position, keywords("beside"))}).photos
    assert photos.select("id", "lat", "lon", "tags").rows() == [("a.jpg", -23.5, -46.26, ["beside", "inside"])]


def test_a_place_that_geoplace_wrote_is_no_geotag_until_it_is_moved(given):
    ours = mark("accepted", 41.5, -8.25)
    written = f'exif:GPSLatitude="41,30N" exif:GPSLongitude="8,15W" exif:GPSProcessingMethod="{ours}"'
    files = {
        "all/exif.jpg": image(gps=(41.5, -8.25), method=ours),
        "all/side.jpg": image(),
        "all/side.jpg.xmp": xmp(written),
        "all/unmatched.jpg.xmp": xmp(written),
        "all/named.jpg.xmp": xmp('exif:GPSProcessingMethod="GeoPlace accepted" photoshop:Country="Portugal"'),
        "all/moved.jpg": image(gps=(40, -8), method=ours),
    }
    photos = given(files).photos.sort("id")
    assert photos.select("id", "lat", "tags").rows() == [
        ("exif.jpg", None, []),
        ("moved.jpg", 40, []),
        ("side.jpg", None, []),
    ]


def test_namesakes_are_two_photos_and_copies_are_one(given):
    files = {"all/2015/a.jpg": image(), "all/best/a.jpg": image(), "all/2019/a.jpg": image(taken="2019:01:01 10:00:01")}
    photos = given(files).photos
    assert (photos.height, photos["id"].n_unique()) == (2, 2)


def test_takeout_joins_sidecars_images_and_albums_across_zips(given):
    top, long_name = "Takeout/Google Photos", "x" * 60 + ".jpg"
    sidecars = {
        f"{top}/Photos from 2015/a.jpg.supplemental-met.json": takeout_sidecar("a.jpg", NOON_UTC, 45.4, 12.3),
        f"{top}/Venice/a.jpg.json": takeout_sidecar("a.jpg", NOON_UTC, 45.4, 12.3),
        f"{top}/Venice/a.jpg(1).json": takeout_sidecar("a.jpg", 1500000000),
        f"{top}/Venice/{'x' * 46}.json": takeout_sidecar(long_name, 1600000000),
        f"{top}/Venice/metadata.json": {"title": "Venice"},
        "Takeout/Contacts/all.csv": "id,name\n1,Someone\n",
    }
    images = {f"{top}/Venice/{name}": image(taken=None) for name in ("a(1).jpg", "x" * 47 + ".jpg")}
    images[f"{top}/Venice/a.jpg"] = image()
    photos = given({"1.zip": zipped(sidecars), "2.zip": zipped(images)}).photos.sort("taken")
    assert photos.select("taken", "utc_offset", "lat", "albums", "camera").rows() == [
        (datetime(2015, 4, 9, 11, 22, 33), 120, 45.4, ["Venice"], "NIKON D90"),
        (datetime(2017, 7, 14, 2, 40), 0, None, ["Venice"], "NIKON D90"),
        (datetime(2020, 9, 13, 12, 26, 40), 0, None, ["Venice"], "NIKON D90"),
    ]


def test_one_photo_by_three_routes_is_one(given):
    files = flickr_photo(1) | {"DSC_1.jpg": image(gps=(5, 6)), "DSC_1.jpg.json": takeout_sidecar("DSC_1.jpg", NOON_UTC)}
    assert given(files).photos.select("id", "title", "file_name", "lat").rows() == [("1", "Pier", "DSC_1.jpg", 5)]


def test_a_burst_is_matched_by_name_or_not_at_all(given):
    burst = {"DSC_1.jpg": image(), "DSC_2.jpg": image()}
    assert given(flickr_photo(1) | burst).photos.height == 3
    named = given(flickr_photo(1, "DSC_2") | burst).photos
    assert named.select("id", "file_name").rows() == [("1", "DSC_2.jpg"), ("DSC_1.jpg", "DSC_1.jpg")]


def test_a_damaged_image_is_listed_among_others_and_refused_alone(given, refusal):
    reading = given({"all/a.jpg": image(), "all/b.jpg": image()[:30]})
    assert (reading.photos.height, len(reading.skipped)) == (1, 1)
    assert "b.jpg: it is a damaged image" in refusal({"b.jpg": image()[:30]})


def test_an_image_of_too_many_pixels_is_refused_unread(refusal):
    jpeg = image()
    size = jpeg.index(b"\xff\xc0") + 5
    assert "million pixels" in refusal({"a.jpg": jpeg[:size] + struct.pack(">HH", 60_000, 60_000) + jpeg[size + 4 :]})
