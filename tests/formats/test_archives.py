import gzip
import subprocess
import sys

import pytest

from locator.formats import limits
from locator.formats.reading import read
from locator.formats.wanted import wanted
from tests.formats.invented import flickr_photo, tweet, twitter_zip, write, zipped


def test_only_named_members_of_an_export_are_wanted():
    kept = {
        "data/tweets.js",
        "data/tweets-part12.js",
        "x/tweet.js",
        "data/note-tweet.js",
        "photo_1.json",
        "outbox.json",
    }
    kept |= {"Takeout/Google Fotos/Rom/a.jpg.suppl.json", "a_1_o.jpg", "data/js/tweets/2012_01.js"}
    left = {f"data/{name}.js" for name in ("direct-messages", "tweet-headers", "tweetdeck", "ip-audit", "new-thing")}
    left |= {"data/direct_messages_media/1.jpg", "data/direct_messages_group_media/1.png", "assets/images/logo.png"}
    left |= {"received_flickrmail_part001.json", "photos_comments_part001.json", "something_new.json", "actor.json"}
    left |= {"media_attachments/files/1.jpg", "avatar.png", "Takeout/Mail/a.json", "Takeout/Drive/a.csv", "x/._a.jpg"}
    assert wanted(kept | left) == kept


def test_zips_in_a_zip_and_files_in_a_folder(given):
    inner = zipped({"flickr.zip": zipped(flickr_photo(1)), "twitter.zip": twitter_zip(tweet(1))})
    reading = given({"all/both.zip": inner, "all/notes.txt": "buy film", "all/deep/table": "id,title\nx,y\n"})
    assert (reading.photos["id"].to_list(), reading.posts.height, reading.skipped) == (["1", "x"], 1, [])


def test_a_folder_can_be_read_without_some_of_its_files(tmp_path):
    folder = write(tmp_path, {"set/photos.csv": "id,title\n1,a\n", "set/truth.csv": "id,lat,lon\n1,2,3\n"})
    assert read(folder).photos["lat"].to_list() == [2]
    assert read(folder, without=[tmp_path / "set/truth.csv"]).photos["lat"].to_list() == [None]


def test_member_names_are_never_paths(given, tmp_path):
    (record,) = flickr_photo(1).values()
    reading = given({"a.zip": zipped({f"../../..{tmp_path}/photo_1.json": record})})
    assert (reading.photos.height, list(tmp_path.iterdir())) == (1, [])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (zipped(flickr_photo(1))[:-30], "damaged or was cut off"),
        (gzip.compress(b"id,title\n" + b"1,a\n" * 50_000)[:-40], "damaged or was cut off"),
        (zipped({"notes.txt": "buy film"}), "holds no photos"),
        (zipped({"[Content_Types].xml": "<a/>"}), "save the sheet as CSV"),
        (zipped({"tweets.js": b" " * 60_000_000}), "unpacks to more than"),
        (gzip.compress(b"id,title\n" + b" " * 60_000_000), "unpacks to more than"),
        (gzip.compress(gzip.compress(gzip.compress(gzip.compress(b"id\n1")))), "layers"),
        (b'{"photo":' * 100_000, "nested more deeply"),
        (b'<!DOCTYPE gpx [<!ENTITY a "b">]><gpx>&a;</gpx>', "entities"),
        (b"%PDF-1.7 \xff\xfe\0", "holds no photos"),
    ],
    ids=range(10),
)
def test_a_bad_file_is_refused_by_name_and_cause(refusal, content, cause):
    message = refusal(flickr_photo(1) | {"bad.bin": content})
    assert "bad.bin" in message and cause in message


def test_limits_on_members_and_text(given, refusal, monkeypatch):
    reading = given({"a.zip": zipped(flickr_photo(1) | flickr_photo(2, "x" * 100_001))})
    assert (reading.photos.height, "100,000 characters" in reading.skipped[0].reason) == (1, True)
    monkeypatch.setattr(limits, "MEMBERS", 1)
    assert "limit of 1 files" in refusal({"a.zip": zipped(flickr_photo(1) | flickr_photo(2))})


def test_convert_prints_a_table_or_one_line(tmp_path):
    def convert(*files):
        command = [sys.executable, "manage.py", "convert", *files, "--to", "posts"]
        return subprocess.run(command, capture_output=True, encoding="utf-8", check=False)

    done = convert(*write(tmp_path, {"t.zip": twitter_zip(tweet(1, "Åre"), tweet(2, created=""))}))
    assert done.stdout.splitlines()[1].startswith("1,,2015-04-09T09:00:00Z,,,Åre")
    assert "tweet 2: its date is missing" in done.stderr
    failed = convert(tmp_path / "gone.zip")
    assert (failed.returncode, failed.stdout, failed.stderr.count("\n")) == (1, "", 1)
    assert "gone.zip: no such file" in failed.stderr
