import csv

import pytest

NOON, EVENING, NEXT_YEAR = "2012-05-03 12:00:07", "2012-05-03 19:30:41", "2013-08-01 09:15:02"


@pytest.fixture
def matched(export, originals):
    """For each file that would get a sidecar: its photo's id, and how it was found."""

    def run():
        rows = csv.DictReader(export("xmp", originals, "--originals", originals, "--dry-run").out.splitlines())
        return {row["file"]: (row["id"], row["matched_by"]) for row in rows if row["outcome"] == "new sidecar"}

    return run


def test_flickrs_own_files_are_found_by_id(add_photo, add_original, matched):
    for source_id in ("22212850691", "19259555944", "152050"):
        add_photo("accepted", source="flickr", source_id=source_id)
    for name in ("img_152050_22212850691_o.jpg", "19259555944_1777052153_o.jpg", "IMG_152050.jpg"):
        add_original(name)
    assert matched() == {
        "img_152050_22212850691_o.jpg": ("22212850691", "Flickr id"),
        "19259555944_1777052153_o.jpg": ("19259555944", "Flickr id"),
    }


def test_a_renamed_photo_is_found_by_time_and_camera(add_photo, add_original, matched):
    add_photo("accepted", title="Tram 28", taken=NOON, camera="Canon EOS 40D")
    add_original("mine/IMG_1.jpg", NOON, "EOS 40D")
    add_original("mine/IMG_1.nef", NOON, "EOS 40D")
    add_original("partner/DSC_9.jpg", NOON, "D90")
    assert matched() == dict.fromkeys(["mine/IMG_1.jpg", "mine/IMG_1.nef"], ("1", "time and camera"))


def test_without_a_camera_the_time_must_be_one_cameras(add_photo, add_original, matched):
    add_photo("accepted", taken=NOON)
    add_photo("accepted", taken=EVENING)
    add_original("a.jpg", NOON, "EOS 40D")
    add_original("b.jpg", EVENING, "EOS 40D")
    add_original("c.jpg", EVENING, "D90")
    assert matched() == {"a.jpg": ("1", "time")}


def test_a_reused_name_goes_by_its_time(add_photo, add_original, matched):
    add_photo("accepted", title="IMG_0001", taken=NOON)
    add_photo("accepted", title="IMG_0002", taken=NOON.replace("12:", "10:"))
    for name in ("IMG_0001.JPG", "IMG_0002.JPG"):
        add_original(f"2012/{name}", NOON if "1" in name else EVENING)
        add_original(f"2013/{name}", NEXT_YEAR)
    assert matched() == {"2012/IMG_0001.JPG": ("1", "name and time"), "2012/IMG_0002.JPG": ("2", "name")}


def test_a_name_alone_must_be_unique_on_both_sides(add_photo, add_original, matched):
    for status, title in (("accepted", "Café"), ("accepted", "twice"), ("accepted", "shared"), ("estimate", "shared")):
        add_photo(status, title=title)
    for name in ("cafe\u0301.jpg", "a/twice.jpg", "b/twice.jpg", "shared.jpg"):
        add_original(name)
    assert [source_id for source_id, _ in matched().values()] == ["1"]


def test_a_stopped_clock_matches_nothing(add_photo, add_original, matched):
    add_photo("accepted", taken="2002-12-08 12:00:00", camera="Nexus")
    add_photo("accepted", title="IMG_1", taken="2002-12-08 12:00:00", camera="Nexus")
    for name in ("a.jpg", "first card/IMG_1.jpg", "second card/IMG_1.jpg"):
        add_original(name, "2002-12-08 12:00:00", "Nexus")
    assert matched() == {}


def test_a_burst_is_written_only_if_its_photos_agree(add_photo, add_original, matched):
    for taken, lat in ((NOON, 10.0), (NOON, 10.0), (EVENING, 10.0), (EVENING, 20.0)):
        add_photo("accepted", lat, taken=taken)
    add_original("a.jpg", NOON)
    add_original("b.jpg", EVENING)
    assert list(matched()) == ["a.jpg"]


def test_an_unreadable_raw_file_goes_with_its_jpeg(add_photo, add_original, matched):
    add_photo("accepted", title="IMG_1", taken=NOON)
    for folder, taken in (("2012", NOON), ("2013", NEXT_YEAR)):
        add_original(f"{folder}/IMG_1.jpg", taken).with_suffix(".CR3").write_bytes(b"")
    assert sorted(matched()) == ["2012/IMG_1.CR3", "2012/IMG_1.jpg"]


def test_a_large_folder_is_read_by_several_processes_alike(add_photo, add_original, matched, monkeypatch):
    monkeypatch.setattr("locator.formats.originals._WORTH_PROCESSES", 1)
    monkeypatch.setattr("locator.formats.originals._MOST_PROCESSES", 2)
    add_photo("accepted", taken=NOON)
    add_original("a.jpg", NOON)
    add_original("b.jpg", EVENING)
    assert matched() == {"a.jpg": ("1", "time")}


def test_previews_in_hidden_folders_are_not_originals(add_photo, add_original, matched):
    add_photo("accepted", title="a")
    for name in ("a.jpg", ".thumbnails/a.jpg", "@eaDir/a.jpg"):
        add_original(name)
    assert list(matched()) == ["a.jpg"]
