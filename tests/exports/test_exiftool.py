"""The real exiftool reads the sidecars and applies the CSV."""

import subprocess

import pytest

from locator.formats.reading import read
from locator.formats.writers.xmp import coordinate

HEMISPHERES = {
    "kyoto": (35.0116, 135.7681),
    "lisbon": (38.7223, -9.1393),
    "sydney": (-33.8688, 151.2093),
    "são paulo": (-23.5874, -46.6576),
    "=gulf of guinea": (-0.25, -0.000123),
}


@pytest.fixture
def hemispheres(add_photo, add_original):
    for name, spot in HEMISPHERES.items():
        add_photo("accepted", *spot, 2.5, file_name=f"{name}.jpg")
    return [add_original(f"2012/{name}.jpg") for name in HEMISPHERES]


@pytest.fixture
def apply_csv(export, originals, tmp_path, exiftool):
    """Exports, and runs the very command that the export prints."""

    def apply():
        printed = export("exiftool", tmp_path / "Ada's places.csv", "--originals", originals).err
        return subprocess.run(printed.splitlines()[-1], shell=True, cwd=originals, check=True, capture_output=True)

    return apply


@pytest.mark.parametrize(
    ("degrees", "spelled"), [(-23.5874, "23,35.244000S"), (0.0, "0,0.000000N"), (9.9999999999, "10,0.000000N")]
)
def test_xmp_spells_degrees_and_minutes(degrees, spelled):
    assert coordinate(degrees, "NS") == spelled


def test_exiftool_reads_the_sidecars_of_all_four_hemispheres(hemispheres, export, originals, exiftool):
    export("xmp", originals, "--originals", originals)
    sidecars = [f"{path}.xmp" for path in hemispheres]
    for tags, spot in zip(exiftool(*sidecars), HEMISPHERES.values(), strict=True):
        assert (tags["XMP-exif:GPSLatitude"], tags["XMP-exif:GPSLongitude"]) == pytest.approx(spot, abs=1e-6)
        assert tags["XMP-exif:GPSHPositioningError"] == 2500
        assert tags["XMP-exif:GPSProcessingMethod"].startswith("GeoPlace accepted")
        assert not [name for name in tags if name.endswith(("Warning", "Error")) and name.startswith("ExifTool")]
        assert not [name for name in tags if name.startswith("XMP") and name.endswith("Ref")]


def test_exiftool_applies_the_csv_in_all_four_hemispheres(hemispheres, apply_csv, exiftool):
    assert b"5 image files updated" in apply_csv().stderr
    for tags, spot in zip(exiftool(*hemispheres), HEMISPHERES.values(), strict=True):
        assert (tags["Composite:GPSLatitude"], tags["Composite:GPSLongitude"]) == pytest.approx(spot, abs=1e-6)
        assert tags["GPS:GPSHPositioningError"] == 2500


def test_a_file_that_takes_only_xmp_keeps_its_signs(add_photo, add_original, apply_csv, exiftool):
    add_photo("accepted", -23.5874, -46.6576, file_name="a.gif")
    path = add_original("a.gif")
    apply_csv()
    tags = exiftool(path)
    assert (tags["XMP-exif:GPSLatitude"], tags["XMP-exif:GPSLongitude"]) == pytest.approx((-23.5874, -46.6576))


def test_the_command_itself_spares_a_photo_that_has_a_position(add_photo, add_original, export, originals, exiftool):
    for name in ("bare.jpg", "tagged.jpg"):
        add_photo("accepted", file_name=name)
    bare, tagged = add_original("bare.jpg", "2012-05-03 10:00:01"), add_original("tagged.jpg", geotagged=True)
    before = tagged.read_bytes()
    command = export("exiftool", originals / "places.csv").err.splitlines()[-1]
    assert "tagged.jpg" in (originals / "places.csv").read_text()
    assert b"Warning" not in subprocess.run(command, shell=True, cwd=originals, check=True, capture_output=True).stderr
    assert tagged.read_bytes() == before
    assert exiftool(bare)["Composite:GPSLongitude"] == pytest.approx(-9.1393)


def test_a_vague_place_is_written_as_a_name(add_photo, add_original, apply_csv, export, originals, exiftool):
    for name in ("bare.jpg", "named.jpg"):
        add_photo("accepted", 36.0, 138.0, 600.0, "Japan", file_name=name)
    bare, named = add_original("bare.jpg"), add_original("named.jpg")
    subprocess.run(["exiftool", "-XMP:Country=日本", "-overwrite_original", named], check=True, capture_output=True)
    apply_csv()
    export("xmp", originals, "--originals", originals)
    *ours, theirs = exiftool(bare, f"{bare}.xmp", named)
    for tags in ours:
        assert (tags["XMP-photoshop:Country"], tags["XMP-iptcCore:CountryCode"]) == ("Japan", "JP")
        assert not [name for name in tags if "Latitude" in name or "Longitude" in name]
    assert theirs["XMP-photoshop:Country"] == "日本"
    assert read([bare, bare.with_suffix(".jpg.xmp")]).photos["tags"].to_list() == [[]]


def test_exported_positions_do_not_come_back_as_geotags(hemispheres, apply_csv, export, originals):
    export("xmp", originals, "--originals", originals)
    apply_csv()
    for backup in originals.rglob("*_original"):
        backup.unlink()
    assert read([originals]).photos["lat"].to_list() == [None] * len(HEMISPHERES)


def test_a_position_that_the_user_moved_afterwards_is_a_geotag(hemispheres, apply_csv):
    apply_csv()
    subprocess.run(["exiftool", "-GPSLatitude=34.5", hemispheres[0]], check=True, capture_output=True)
    assert read([hemispheres[0]]).photos["lat"].to_list() == [34.5]


def test_exiftool_reads_the_originals_that_pillow_cannot(add_photo, export, originals, add_original, exiftool):
    add_photo("accepted", title="Renamed", taken="2012-05-03T10:00:01", camera="E-M5")
    path = add_original("P5030001.nef", "2012-05-03 10:00:01", "E-M5")
    # Olympus changes the two bytes that make a file TIFF.
    content = path.read_bytes()
    path.with_suffix(".orf").write_bytes(content[:2] + (b"RO" if content[:2] == b"II" else b"OR") + content[4:])
    path.unlink()
    export("xmp-lightroom", originals, "--originals", originals)
    assert exiftool(originals / "P5030001.xmp")["XMP-exif:GPSLatitude"] == pytest.approx(38.7223)
