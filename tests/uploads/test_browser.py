import io
import json
import random
import re
import tarfile
import zipfile

import pytest
from django.core.handlers.wsgi import WSGIHandler
from PIL import Image
from playwright.sync_api import expect

from locator.formats.mastodon import EVERYONE
from locator.models.library import Photo, Post, Upload
from tests.formats.invented import (
    BLUE,
    RED,
    flickr_photo,
    image,
    keywords,
    red_side,
    tweet,
    twitter_zip,
    write,
    xmp,
    zipped,
)

SECRET = "meet me at the lighthouse"
expect.set_options(timeout=60_000)


@pytest.fixture
def bodies(monkeypatch):
    """The body of every request, as the server receives it. Chromium does not report those that hold files."""
    received, handle = [], WSGIHandler.__call__

    def recording(self, environ, start_response):
        body = environ["wsgi.input"].read(int(environ.get("CONTENT_LENGTH") or 0))
        received.append(body)
        return handle(self, environ | {"wsgi.input": io.BytesIO(body)}, start_response)

    monkeypatch.setattr(WSGIHandler, "__call__", recording)
    return received


def members_sent(bodies):
    archives = [zipfile.ZipFile(io.BytesIO(body)) for body in bodies if body]
    return {name: archive.read(name) for archive in archives for name in archive.namelist()}


def done(page):
    return page.locator("#library [data-state=done]")


def test_private_members_are_in_no_request(page, worker, bodies, tmp_path):
    private = {
        "data/direct-messages.js": SECRET,
        "data/direct_messages_media/1.jpg": SECRET,
        "data/ip-audit.js": SECRET,
    }
    mastodon = io.BytesIO()
    with tarfile.open(fileobj=mastodon, mode="w:gz") as archive:
        for name, content in (("actor.json", SECRET), ("outbox.json", json.dumps({"orderedItems": []}))):
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content.encode()))
    files = {
        "twitter.zip": twitter_zip(tweet(1), **private),
        "nested.zip": zipped({"part1.zip": zipped(flickr_photo(1) | {"sent_flickrmail_part001.json": SECRET})}),
        "archive.tar.gz": mastodon.getvalue(),
        "direct-messages.js": SECRET,
        "note-tweet.js": "window.YTD.note_tweet.part0 = []" + " " * 20_000,
        "profile.js": "window.YTD.profile.part0 = []",
    }
    page.goto("/upload/")
    page.set_input_files("#files", write(tmp_path, files))
    expect(done(page)).to_have_count(4)
    sent, loose = members_sent(bodies), {"note-tweet.js", "profile.js"}
    assert set(sent) == {"data/tweets.js", "data/account.js", "part1.zip/photo_1.json", "outbox.json"} | loose
    for content in [*bodies, *sent.values()]:
        assert SECRET.encode() not in content and b"direct-messages" not in content
    assert (Post.objects.count(), Photo.objects.count()) == (1, 1)

    page.set_input_files("#files", tmp_path / "twitter.zip")
    expect(page.locator("#transfers")).to_contain_text("nothing changes")
    page.set_input_files("#files", tmp_path / "direct-messages.js")
    expect(page.locator("#transfers")).to_contain_text("it was not sent")
    assert Upload.objects.count() == 4


def test_private_posts_and_addresses_are_cut_from_the_files_that_are_needed(page, worker, bodies, tmp_path):
    def toot(number, words, **audience):
        note = {"id": f"toot{number}", "published": "2023-01-02T03:04:05Z", "content": f"<p>{words}</p>"}
        return {"type": "Create", "actor": "https://example.org/walker", "object": note | audience} | audience

    toots = [
        toot(1, "Tromsø 🌌", to=[EVERYONE[0]]),
        toot(2, "Unlisted", to=["followers"], cc=EVERYONE[0]),
        toot(3, SECRET, to=["followers"]),
        toot(4, SECRET, to=[SECRET], cc=[]),
        {"type": "Announce", "object": SECRET, "to": [EVERYONE[0]]},
    ]
    profile = {"nsid": "1@N00", "city": "Leeds", "country": "UK", "email": SECRET}
    files = {
        "outbox (1).json": b"\xef\xbb\xbf" + json.dumps({"orderedItems": toots}).encode(),
        "flickr.zip": zipped(flickr_photo(1) | {"account_profile.json": profile}),
        "twitter.zip": twitter_zip(tweet(1)),
        "cut.zip": zipped({"outbox.json": json.dumps({"orderedItems": toots})[:-9]}),
    }
    page.goto("/upload/")
    page.set_input_files("#files", write(tmp_path, files))
    expect(done(page)).to_have_count(3)
    expect(page.locator("#transfers")).to_contain_text("outbox.json is damaged")
    unpacked = members_sent([body for body in bodies if b"PK\x03\x04" in body]).values()
    assert not any(SECRET.encode() in sent or b"walker@example.org" in sent for sent in [*bodies, *unpacked])
    assert set(Post.objects.values_list("text", flat=True)) == {"Tromsø 🌌", "Unlisted", "Out early"}
    assert Photo.objects.get().home_town == "Leeds, UK"
    assert Upload.objects.get(name="twitter.zip").accounts == {"twitter": ["walker"]}
    assert Upload.objects.get(name="outbox (1).json").summary["skipped"] == 2


def test_a_folder_of_images_is_sent_small_with_its_metadata(page, worker, bodies, tmp_path, user_client):
    pixels = Image.new("RGB", (2400, 1200), BLUE)
    pixels.paste(RED, (0, 0, 1200, 1200))
    pixels = Image.blend(pixels, Image.frombytes("RGB", pixels.size, random.Random(1).randbytes(2400 * 1200 * 3)), 0.2)
    packet = xmp(elements=keywords("Ålesund")).encode()
    files = {
        f"trip/a.{kind}": image(
            kind, f"2015:04:0{day} 11:22:33", (-3.5, 4), orientation=6, pixels=pixels, xmp=packet, quality=90
        )
        for day, kind in enumerate(("jpeg", "png", "webp"), 1)
    }
    page.goto("/upload/")
    page.set_input_files("[webkitdirectory]", write(tmp_path, files))
    expect(done(page)).to_contain_text("3 photos (3 already geotagged, 3 with a picture)")
    for name, content in members_sent(bodies).items():
        assert len(content) < len(files[name]) / 5
    for photo in Photo.objects.all():
        assert (photo.lat, photo.lon, photo.camera, photo.taken.hour) == (-3.5, 4, "NIKON D90", 11)
        assert photo.tags == "Ålesund" or photo.file_name == "a.png"  # Pillow writes no XMP into a PNG
        assert red_side(user_client.get(photo.thumbnail_url).content) == "top"


def test_each_file_fails_and_is_retried_alone(page, worker, tmp_path):
    files = {"<b>flickr.zip": zipped(flickr_photo(1)), "cut.zip": zipped(flickr_photo(2))[:-30], "soup.txt": "leeks"}
    page.goto("/upload/")
    page.route("**/upload/", lambda route: route.abort(), times=1)
    page.set_input_files("#files", write(tmp_path, files))
    expect(page.locator("#library [data-state=failed]")).to_contain_text("soup.txt: it holds no photos")
    lost, cut = page.locator("#transfers li").all()
    expect(cut).to_contain_text("damaged or was cut off")
    lost.get_by_role("button", name="Retry").click()
    expect(done(page)).to_contain_text("<b>flickr.zip")
    page.locator("#library").get_by_role("button", name="Dismiss").click()
    expect(page.locator("#library [data-state=failed]")).to_have_count(0)
    assert page.errors == ["Failed to load resource: net::ERR_FAILED"]
    page.errors.clear()

    page.get_by_role("link", name="Delete <b>flickr.zip").click()
    page.get_by_role("button", name="Delete the upload").click()
    expect(page.get_by_role("button", name="Try it with a sample")).to_be_visible()
    assert Photo.objects.count() == 0


def test_a_dropped_file_is_imported_and_summed_up_without_another_click(page, worker):
    page.goto("/upload/")
    page.evaluate(
        """(table) => {
            const dataTransfer = new DataTransfer();
            dataTransfer.items.add(new File([table], "photos.csv"));
            document.querySelector("h1").dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
        }""",
        "id,lat,lon,tags\n1,1.5,2.5,\n2,,,reykjavik\n3,95,0,\n",
    )
    summary = r"Photos imported\s*2\s*Already geotagged\s*1\s*Placed\s*1"
    expect(page.locator("#summary")).to_contain_text(re.compile(summary))
    page.get_by_text("What was skipped, and why").click()
    expect(done(page)).to_contain_text("photos.csv, line 4: its latitude is beyond 90°")
