import hashlib
import io
import json
import tarfile
from datetime import datetime

import libipld
import pytest

from tests.formats.invented import script, tweet, tweets_js, twitter_zip, zipped

PUBLIC = "https://www.w3.org/ns/activitystreams#Public"


def point(*pair):
    return {"type": "Point", "coordinates": list(pair)}


def lines(*values):
    return "".join(json.dumps(value) + "\n" for value in values)


def car(*records):
    def block(data):
        size, length = len(data), b""
        while size >= 128:
            size, length = size >> 7, length + bytes([size & 127 | 128])
        return length + bytes([size]) + data

    encoded = [libipld.encode_dag_cbor(record) for record in records]
    cids = [b"\x01\x71\x12\x20" + hashlib.sha256(data).digest() for data in encoded]
    header = b"\xa2eroots\x81\xd8\x2a\x58\x25\x00" + cids[0] + b"gversion\x01"
    return block(header) + b"".join(block(cid + data) for cid, data in zip(cids, encoded, strict=True))


def skeet(text, created):
    return {"$type": "app.bsky.feed.post", "text": text, "createdAt": created}


@pytest.mark.parametrize(
    ("fields", "position"),
    [
        ({"geo": point("-33.9", "18.4"), "coordinates": point("18.4", "-33.9")}, (-33.9, 18.4)),
        ({"geo": point(139.7, 35.6), "coordinates": point(139.7, 35.6)}, (35.6, 139.7)),
        ({"geo": point(48.2, 16.4), "coordinates": point(48.2, 16.4)}, (None, None)),
        ({"geo": point(0, 0)}, (None, None)),
        ({"geo": point(1, 2), "full_text": "RT @far: away"}, (None, None)),
        ({"geo": point(1, 2), "retweeted_status": {"id": 1}}, (None, None)),
    ],
)
def test_positions_of_tweets(given, fields, position):
    assert given({"tweets.js": tweets_js(tweet(1) | fields)}).posts.select("lat", "lon").rows() == [position]


def test_only_the_owners_live_tweets_and_town_are_read(given):
    others = {
        "data/tweets-part1.js": tweets_js(tweet(2)),
        "data/deleted-tweets.js": tweets_js(tweet(3)),
        "data/twitter-circle-tweet.js": tweets_js(tweet(4)),
        "data/direct-messages.js": "not even valid",
        "data/tweets_media/1-a.jpg": b"\xff\xd8\xff",
        "data/profile.js": script("profile", [{"profile": {"description": {"location": "Cork"}}}]),
    }
    reading = given({"t.zip": twitter_zip(tweet(1), **others)})
    assert reading.posts.select("id", "home_town").rows() == [("1", "Cork"), ("2", "Cork")]
    assert (reading.photos.height, reading.skipped) == (0, [])


def test_text_is_unescaped_once_and_made_storable(given):
    links = {"urls": [{"url": "https://t.co/a", "expanded_url": "https://example.org/oslo"}]}
    posts = given({"tweets.js": tweets_js(tweet(1, "&amp;lt; \ud83d\0😀 https://t.co/a", entities=links))}).posts
    assert posts["text"][0] == "&lt; 😀 https://example.org/oslo"


def test_a_thread_of_long_tweets_and_an_edit(given):
    notes = [
        {"noteTweet": {"createdAt": "2015-04-09T09:00:00.000Z", "core": {"text": text}}}
        for text in ("Second day, in Ghent", "First day, in Bruges &amp;")
    ]
    edit = {"edit_info": {"initial": {"editTweetIds": ["4", "5"]}}}
    tweets = (
        tweet(1, "First day…"),
        tweet(2, "@a Second… https://t.co/x"),
        tweet(3, "Fin"),
        tweet(4, **edit),
        tweet(5, **edit),
    )
    posts = given({"t.zip": twitter_zip(*tweets, **{"data/note-tweet.js": script("note_tweet", notes)})}).posts
    assert posts.select("id", "text").rows() == [
        ("1", "First day, in Bruges &amp;"),
        ("2", "Second day, in Ghent"),
        ("3", "Fin"),
        ("5", "Out early"),
    ]


def test_a_missing_part_is_reported(given):
    files = [{"fileName": "data/tweets.js"}, {"fileName": "data/tweets-part1.js"}]
    manifest = "window.__THAR_CONFIG = " + json.dumps({"dataTypes": {"tweets": {"files": files}}})
    (missing,) = given({"t.zip": twitter_zip(tweet(1), **{"data/manifest.js": manifest})}).skipped
    assert "tweets-part1.js" in missing.reason


def test_monthly_archive_prefers_its_scripts_to_its_csv(given):
    month = [{"id": 7, "text": "Hi", "created_at": "2009-05-06 00:00:00 +0000", "geo": point(53.3, -6.2)}]
    table = (
        "tweet_id,in_reply_to_status_id,retweeted_status_id,timestamp,source,text,expanded_urls\n"
        '7,,,2009-05-06 00:00:00 +0000,web,Hi\n8,,3,2012-05-06 07:08:09 +0000,web,"a &amp;\nb",http://a,http://b\n'
    )
    members = {"data/js/tweets/2009_05.js": f"Grailbird.data.tweets_2009_05 = {json.dumps(month)}", "tweets.csv": table}
    posts = given({"t.zip": zipped(members)}).posts.sort("id")
    assert posts.select("id", "lat", "day_only", "repost", "text").rows() == [
        ("7", 53.3, True, False, "Hi"),
        ("8", None, False, True, "a &\nb"),
    ]


def test_a_bad_tweet_is_listed_and_a_cut_file_refused(given, refusal):
    reading = given({"tweets.js": tweets_js(tweet(1, created="soon"), tweet(2), None)})
    assert reading.posts["id"].to_list() == ["2"]
    assert [each.record for each in reading.skipped] == ["tweet 1", "tweet 3"]
    cut = twitter_zip(tweet(1), **{"data/tweets-part1.js": tweets_js(tweet(2))[:-9]})
    assert "t.zip: data/tweets-part1.js: its JSON is damaged or cut off" in refusal({"t.zip": cut})


def test_twarc_of_both_versions(given):
    outline = {"coordinates": [[[10, 50], [10, 52], [12, 52], [12, 50]]]}
    old = tweet(1, "cut…", extended_tweet={"full_text": "whole"}, place={"bounding_box": outline}, user={"id": 9})
    page = {
        "data": [{"id": "2", "text": "isle", "created_at": "2021-01-02T03:04:05.000Z", "geo": {"place_id": "p"}}],
        "includes": {"places": [{"id": "p", "geo": {"bbox": [179, -17, -177, -16]}}], "tweets": [tweet(3)]},
    }
    reading = given({"a.jsonl": lines(old) + '{"id": \n' + lines(page, {"meta": {}, "__twarc": {}})})
    assert reading.posts.select("id", "owner", "text", "lat", "lon").rows() == [
        ("1", "", "whole", 51, 11),
        ("2", "", "isle", -16.5, -179),
    ]
    assert reading.posts["accuracy_km"][0] == pytest.approx(131, abs=1)
    assert [each.record for each in reading.skipped] == ["line 2"]


def test_the_authors_of_a_search_stay_apart(given):
    posts = given({"a.jsonl": lines(tweet(1, user={"id": 8}), tweet(2, user={"id": 9}))}).posts
    assert posts["owner"].to_list() == ["8", "9"]


def test_mastodon_tar_keeps_public_posts_only(given):
    def toot(number, to, cc=()):
        note = {"id": f"https://m.example/{number}", "content": "<p>On the</p><p>ferry</p>", "to": to, "cc": list(cc)}
        return {"type": "Create", "published": "2022-11-05T10:00:00Z", "object": note}

    items = [toot(1, [PUBLIC]), toot(2, ["followers"], [PUBLIC]), toot(3, ["followers"]), toot(4, ["someone"])]
    outbox = json.dumps({"orderedItems": [*items, {"type": "Announce", "object": "https://m.example/9"}]}).encode()
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        entry = tarfile.TarInfo("outbox.json")
        entry.size = len(outbox)
        archive.addfile(entry, io.BytesIO(outbox))
    reading = given({"archive.tar.gz": packed.getvalue()})
    assert reading.posts.select("id", "text").rows() == [(f"https://m.example/{n}", "On the\nferry") for n in (1, 2)]
    assert reading.skipped[0].records == 2


def test_bluesky_and_the_tweets_that_were_moved_there(given):
    moved = skeet("Out early https://example.org", "2015-04-09T09:00:00.000Z")
    repository = car(skeet("New here", "2024-02-03T04:05:06-07:00"), moved, {"$type": "app.bsky.feed.like"})
    posts = given({"repo.car": repository, "tweets.js": tweets_js(tweet(1))}).posts.sort("posted")
    assert posts.select("text", "posted").rows() == [
        ("Out early", datetime(2015, 4, 9, 9)),
        ("New here", datetime(2024, 2, 3, 11, 5, 6)),
    ]


def gpx(points, creator="watch"):
    return (
        f'<gpx xmlns="http://www.topografix.com/GPX/1/1" creator="{creator}"><trk><trkseg>{points}</trkseg></trk></gpx>'
    )


def test_a_track_is_evidence_of_where_its_owner_was(given, refusal):
    timed = '<trkpt lat="46.5" lon="7.9"><time>2020-08-01T12:00:00+02:00</time></trkpt>'
    posts = given({"walk.gpx": gpx(timed + '<trkpt lat="1" lon="2"/>')}).posts
    assert posts.select("posted", "lat", "lon", "text").rows() == [(datetime(2020, 8, 1, 10), 46.5, 7.9, "")]
    assert "no track points with times" in refusal({"plan.gpx": gpx('<trkpt lat="1" lon="2"/>')})
    assert "GeoPlace exported" in refusal({"ours.gpx": gpx(timed, "GeoPlace")})


def test_a_dense_track_is_thinned_to_a_point_a_minute(given):
    times = (f"2020-08-01T12:{second // 60:02}:{second % 60:02}Z" for second in range(3600))
    points = "".join(f'<trkpt lat="46.5" lon="7.9"><time>{time}</time></trkpt>' for time in times)
    assert given({"walk.gpx": gpx(points)}).posts.height == 60
