import os

import pytest
from django.core.management import CommandError
from lxml import etree

from locator.formats.writers.geotag import Geotag
from locator.formats.writers.xmp import HasOwnPlace, add_to_sidecar, new_sidecar

LISBON, SYDNEY = Geotag("accepted", 2.0, 38.7223, -9.1393), Geotag("confirmed", 0.1, -33.8688, 151.2093)
JAPAN = Geotag("accepted", 600, country="Japan", country_code="JP")
EDITED = """<?xpacket begin="\ufeff" id="W5M0MpCehiHzreSzNTczkc9d"?>
<x:xmpmeta xmlns:x="adobe:ns:meta/" x:xmptk="An editor">
 <!-- a comment -->
 <rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
  <rdf:Description rdf:about="uuid:1" xmlns:dc="http://purl.org/dc/elements/1.1/"
    xmlns:xmp="http://ns.adobe.com/xap/1.0/" xmlns:exif="http://ns.adobe.com/exif/1.0/"
    xmlns:photoshop="http://ns.adobe.com/photoshop/1.0/" xmlns:crs="http://ns.adobe.com/camera-raw-settings/1.0/"
    xmp:Rating="4" crs:Exposure2012="+0.35" photoshop:Instructions="one&#xA;two" exif:GPSAltitude="12/1" {}>
   <dc:subject><rdf:Bag><rdf:li>Zoë &amp; Tom</rdf:li><rdf:li>東京</rdf:li></rdf:Bag></dc:subject>
   <crs:Look><rdf:Description crs:Name="Vivid"/></crs:Look>
  </rdf:Description>
 </rdf:RDF>
</x:xmpmeta>
<?xpacket end="w"?>"""


def edited(more=""):
    return EDITED.format(more).encode()


def without_ours(content):
    tree = etree.fromstring(content).getroottree()
    for source in tree.findall(".//{urn:geoplace:1/}Source"):
        source.getparent().getparent().remove(source.getparent())
    return etree.tostring(tree, method="c14n")


@pytest.fixture
def photo(add_photo, add_original):
    add_photo("accepted", file_name="a.jpg")
    return add_original("a.jpg")


@pytest.fixture
def in_place(export, originals):
    return lambda *options: export("xmp", originals, "--originals", originals, *options)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_adding_a_place_keeps_everything_else(encoding):
    merged = add_to_sidecar(edited().decode().encode(encoding), LISBON)
    assert without_ours(merged) == without_ours(edited())
    assert b">38,43.338000N<" in merged
    assert merged.count(b'rdf:about="uuid:1"') == 2


def test_exiftool_finds_the_old_and_the_new(photo, in_place, exiftool):
    sidecar = photo.with_suffix(".jpg.xmp")
    sidecar.write_bytes(edited())
    before = {name: value for name, value in exiftool(sidecar).items() if name.startswith("XMP")}
    in_place()
    after = exiftool(sidecar)
    assert {name: after[name] for name in before} == before
    assert after["XMP-exif:GPSLongitude"] == pytest.approx(-9.1393)
    assert "ExifTool:Warning" not in after


@pytest.mark.parametrize(("first", "second"), [(LISBON, SYDNEY), (LISBON, JAPAN), (JAPAN, LISBON), (JAPAN, JAPAN)])
def test_a_later_export_replaces_an_earlier_one(first, second):
    assert add_to_sidecar(add_to_sidecar(edited(), first), second) == add_to_sidecar(edited(), second)


def test_names_that_the_user_changed_are_theirs():
    changed = new_sidecar(JAPAN).replace(b"Country>Japan", b"Country>Nippon")
    assert b"Country>Nippon" in add_to_sidecar(changed, LISBON)
    with pytest.raises(HasOwnPlace):
        add_to_sidecar(changed, JAPAN)


@pytest.mark.parametrize("name", ["a.jpg.xmp", "a.xmp", "a.jpg.XMP"])
@pytest.mark.parametrize("latitude", ["10,30.0N", "10 deg 30 min N"])
def test_a_position_in_a_sidecar_is_never_replaced(photo, originals, in_place, name, latitude):
    content = edited(f'exif:GPSLatitude="{latitude}" exif:GPSLongitude="20,0.0E"')
    (originals / name).write_bytes(content)
    assert "has a place of its own" in in_place().err
    assert {path.name for path in originals.iterdir()} == {"a.jpg", name}
    assert (originals / name).read_bytes() == content


def test_an_exported_position_that_the_user_moved_is_theirs(photo, originals, in_place):
    moved = new_sidecar(SYDNEY).replace(b"33,52.128000S", b"34,0.0S")
    (originals / "a.jpg.xmp").write_bytes(moved)
    in_place()
    assert (originals / "a.jpg.xmp").read_bytes() == moved


def test_a_photo_with_a_position_of_its_own_gets_no_sidecar(add_photo, add_original, originals, in_place):
    add_photo("confirmed", file_name="a.jpg")
    add_original("a.jpg", geotagged=True)
    assert "has a place of its own" in in_place().err
    assert not list(originals.glob("*.xmp"))


def test_a_sidecar_of_the_other_name_is_carried_over(photo, originals, in_place):
    (originals / "a.xmp").write_bytes(edited())
    in_place()
    assert (originals / "a.xmp").read_bytes() == edited()
    assert without_ours((originals / "a.jpg.xmp").read_bytes()) == without_ours(edited())


def test_another_folder_gets_merged_copies(add_photo, add_original, originals, export, tmp_path):
    add_photo("accepted", file_name="a.jpg")
    add_original("2012/a.jpg").with_suffix(".jpg.xmp").write_bytes(edited())
    export("xmp", tmp_path / "out", "--originals", originals)
    assert (originals / "2012/a.jpg.xmp").read_bytes() == edited()
    assert (tmp_path / "out/2012/a.jpg.xmp").read_bytes() == add_to_sidecar(edited(), LISBON)


def test_a_second_run_changes_nothing(photo, in_place):
    in_place()
    assert "1  up to date" in in_place().err


def test_a_dry_run_lists_and_writes_nothing(photo, add_photo, originals, in_place):
    add_photo("accepted", source_id="lost", place="Porto")
    assert in_place("--dry-run").out.splitlines() == [
        "file,outcome,matched_by,id,place",
        'a.jpg,new sidecar,name,1,"Lisbon, Portugal"',
        ",no original found,,lost,Porto",
    ]
    assert list(originals.iterdir()) == [photo]


@pytest.mark.parametrize("content", [edited()[:300], b"<html/>", b"notes"])
def test_a_damaged_sidecar_is_named_and_kept_and_the_rest_written(
    photo, add_photo, add_original, originals, in_place, content
):
    add_photo("accepted", file_name="b.jpg")
    add_original("b.jpg")
    (originals / "a.jpg.xmp").write_bytes(content)
    with pytest.raises(CommandError, match=r"a\.jpg.* cannot be read as XMP"):
        in_place()
    assert (originals / "a.jpg.xmp").read_bytes() == content
    assert (originals / "b.jpg.xmp").exists()


def test_a_full_disk_costs_no_sidecar(photo, originals, in_place, monkeypatch):
    def full(descriptor):
        raise OSError(28, "No space left on device")

    (originals / "a.jpg.xmp").write_bytes(edited())
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(CommandError, match="No space left"):
        in_place()
    assert (originals / "a.jpg.xmp").read_bytes() == edited()
    assert len(list(originals.iterdir())) == 2


def test_lightroom_gets_sidecars_for_raw_files_and_exiftool_the_rest(add_photo, add_original, originals, export):
    add_photo("accepted", title="DSC_1")
    add_original("DSC_1.NEF")
    add_original("DSC_1.JPG")
    assert "raw files only" in export("xmp-lightroom", originals, "--originals", originals).err
    assert [path.name for path in originals.glob("*.xmp")] == ["DSC_1.xmp"]
    listed = export("exiftool", "-", "--originals", originals).out
    assert [line.partition(",")[0] for line in listed.splitlines()[1:]] == ["./DSC_1.JPG"]
