import io
from datetime import datetime

import pytest
from django.core.management import CommandError, call_command

from locator.formats import members
from locator.formats.reading import read
from locator.models.accounts import account_folder
from locator.models.estimates import Action, Decision, Estimate
from locator.models.jobs import Job
from locator.models.library import Photo, Post, Upload
from locator.services import importing, jobs, library, storage
from locator.services.importing import rows
from tests.formats.invented import flickr_geo, flickr_photo, image, red_side, tweet, twitter_zip, write, zipped


def files_of(user, folder=""):
    return [path for path in (account_folder(user.pk) / folder).rglob("*") if path.is_file()]


def decide(photo, lat=10.0, lon=20.0):
    action = Action.objects.create(owner=photo.owner, label="Moved")
    return Decision.objects.create(
        owner=photo.owner, action=action, photo=photo, status="confirmed", lat=lat, lon=lon, radius_km=1
    )


def test_the_library_holds_what_the_files_held_and_the_files_go(user, upload, tmp_path):
    tags = [{"tag": "a, b"}, {"tag": "東京"}]
    files = {
        "f.zip": zipped(flickr_photo(1, tags=tags, geo=flickr_geo(1.5, -2.5, 6)) | flickr_photo(2, taken="")),
        "t.zip": twitter_zip(tweet(1, "half \ud83d\0"), tweet(2, "RT @a: b")),
    }
    summary = upload(files["f.zip"]).summary
    upload(files["t.zip"])
    expected = read(write(tmp_path, files))
    assert library.photo_frame(user).drop("id").equals(expected.photos.drop("id"))
    assert library.post_frame(user).drop("id").equals(expected.posts.drop("id"))
    assert (summary["photos"], summary["geotagged"], summary["skipped"]) == (2, 0, 0)
    assert files_of(user) == []


def test_the_same_file_again_changes_nothing(user, send, upload, finish):
    content = zipped(flickr_photo(1))
    first, second = send(content), send(content, "copy.zip")
    finish()
    before = list(Photo.objects.values()), Job.objects.count()
    assert first == second == upload(content)
    assert (list(Photo.objects.values()), Job.objects.count()) == before
    assert (len(before[0]), files_of(user)) == (1, [])


def test_a_newer_export_updates_photos_and_keeps_corrections(user, upload):
    upload(zipped(flickr_photo(1, "Old", geo=flickr_geo(1, 2)) | flickr_photo(2)))
    decision = decide(Photo.objects.get(source_id="1"))
    newer = upload(zipped(flickr_photo(1, "New") | flickr_photo(2) | flickr_photo(3)))
    decision = Decision.objects.get(pk=decision.pk)
    assert (decision.photo.title, decision.photo.lat, Photo.objects.of(user).count()) == ("New", None, 3)
    assert (newer.summary["new_photos"], newer.summary["updated_photos"]) == (1, 1)
    touched = Photo.objects.filter(source_id__in=["1", "3"]).values_list("pk", flat=True)
    assert set(Job.objects.filter(kind="estimate").latest("pk").params["photo_ids"]) == set(touched)


def test_an_exported_place_that_lost_its_mark_is_still_no_geotag(upload):
    upload(zipped(flickr_photo(1) | flickr_photo(2)))
    for photo in Photo.objects.all():
        decide(photo, 10, 20)
    upload(zipped(flickr_photo(1, geo=flickr_geo(10, 20)) | flickr_photo(2, geo=flickr_geo(11, 20))))
    assert dict(Photo.objects.values_list("source_id", "lat")) == {"1": None, "2": 11}


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("orientation", [1, 6])
def test_media_gives_upright_thumbnails_in_any_order(user, upload, user_client, other_client, order, orientation):
    albums = {"albums.json": {"albums": [{"title": "Coast", "photos": ["77"]}]}}
    for contents in [flickr_photo(77, rotation=90), albums, {"pier_77_o.jpg": image(orientation=orientation)}][::order]:
        upload(zipped(contents))
    photo = Photo.objects.of(user).get()
    assert (photo.source_id, photo.title, photo.album_list) == ("77", "Pier", ["Coast"])
    assert red_side(user_client.get(photo.thumbnail_url).content) == "top"
    assert other_client.get(photo.thumbnail_url).status_code == 404


def test_two_photos_that_turn_out_to_be_one_keep_the_correction(user, upload):
    upload(zipped(flickr_photo(77, taken="")))
    upload(image(), "DSC_1.jpg")
    decision = decide(Photo.objects.get(source="file"))
    upload(zipped(flickr_photo(77)))
    assert Photo.objects.get().pk == decision.photo_id
    assert Photo.objects.get().title == "Pier"


def test_undated_namesakes_are_two_photos(upload):
    for orientation in (1, 3):
        upload(image(taken=None, orientation=orientation), "scan.jpg")
    assert Photo.objects.count() == 2


def test_each_owner_of_a_table_stays_apart(user, upload):
    upload("id,owner\n1,eve\n", "a.csv")
    upload(twitter_zip(tweet(1)))
    assert {*library.photo_frame(user)["owner"], *library.post_frame(user)["owner"]} == {""}
    upload("id,owner\n1,max\n", "b.csv")
    assert library.photo_frame(user)["owner"].to_list() == ["eve", "max"]
    assert set(Photo.objects.values_list("source_id", "source_owner")) == {("1", "eve"), ("1", "max")}


def test_another_account_is_used_only_once_confirmed(user, upload, finish, user_client, other_client):
    upload(twitter_zip(tweet(1)))
    upload(zipped(flickr_photo(1, account="other")))
    stranger = upload(twitter_zip(tweet(2), account="someone"))
    assert Post.objects.count() == 1
    assert "Twitter account “someone”" in user_client.get("/upload/").text
    assert other_client.post(f"/upload/{stranger.pk}/confirm/").status_code == 404
    user_client.post(f"/upload/{stranger.pk}/confirm/")
    finish()
    assert Post.objects.of(user).count() == 2


def test_a_bad_file_imports_nothing_and_is_kept_until_dismissed(user, upload, finish):
    bad = upload(twitter_zip(tweet(1), **{"data/tweets-part1.js": "window.YTD.tweets.part1 = [{"}), "mine.zip")
    assert bad.job.error.startswith("mine.zip: data/tweets-part1.js: its JSON is damaged")
    assert (Post.objects.count(), len(files_of(user))) == (0, 1)
    jobs.dismiss(bad.job)
    finish()
    assert (Upload.objects.count(), files_of(user)) == (0, [])


def test_a_large_archive_is_read_in_parts_to_the_same_result(user, upload, monkeypatch, tmp_path):
    monkeypatch.setattr(members, "_WORK_PER_PART", 20)
    photos = {name: record for number in range(40) for name, record in flickr_photo(number + 1).items()}
    content = twitter_zip(tweet(1), **photos, **{"photo_99.json": "{", "a_1_o.jpg": image(), "b_40_o.jpg": image()})
    (path,) = write(tmp_path, {"all.zip": content})
    assert members.count_parts(path) == 6
    assert upload(content).summary["skipped"] == 1
    assert library.photo_frame(user).drop("id").equals(read([path]).photos.drop("id"))
    assert (Post.objects.count(), Photo.objects.exclude(thumbnail="").count()) == (1, 2)
    assert "photo_0.json: its JSON" in upload(zipped({f"photo_{number}.json": "{" for number in range(40)})).job.error


class Killed(BaseException):
    pass


def test_an_import_killed_at_any_write_shows_all_or_nothing_and_resumes(user, upload, send, finish, monkeypatch):
    monkeypatch.setattr(rows, "ROWS_PER_WRITE", 1)
    writing = jobs.Context.writing
    for fatal in range(5):
        first = upload(zipped(flickr_photo(1, "Old")))
        second = send(zipped(flickr_photo(1, "New") | flickr_photo(2, "Two") | flickr_photo(3, "Three")))
        countdown = iter(range(fatal))

        def dying(context, countdown=countdown):
            if next(countdown, None) is None:
                raise Killed
            return writing(context)

        job = jobs.queue.claim(jobs.queue.ready().filter(kind="import"), "test")
        with monkeypatch.context() as patch:
            patch.setattr(jobs.Context, "writing", dying)
            try:
                importing.running.run_import(jobs.Context(job))
            except Killed:
                assert [photo.title for photo in Photo.objects.of(user)] == ["Old"]
            else:
                assert fatal >= 3
        jobs.cancel(job)
        jobs.retry(job)
        finish()
        assert sorted(Photo.objects.values_list("title", "staged")) == [
            ("New", False),
            ("Three", False),
            ("Two", False),
        ]
        assert files_of(user) == []
        for each in (first, second):
            importing.remove_upload(each)
        finish()


def test_the_quota_stops_a_file_and_an_import(user, user_client, upload, monkeypatch):
    user.account.quota_mb = 1
    user.account.save()
    big = io.BytesIO(b"x" * 2**21)
    assert (
        "are free"
        in user_client.post("/upload/", {"files": big}, headers={"Accept": "application/json"}).json()["error"]
    )
    monkeypatch.setattr(storage, "BYTES_PER_PHOTO", 2**21)
    assert "are free" in upload(zipped(flickr_photo(1))).job.error
    assert Photo.objects.count() == 0


def test_deleting_an_upload_undoes_it_and_nothing_else(user, upload, finish, user_client, other_client):
    upload(zipped(flickr_photo(1, "Old")))
    newer = upload(zipped(flickr_photo(1, "New") | flickr_photo(2) | {"new_1_o.jpg": image()}))
    kept, _ = (decide(photo) for photo in Photo.objects.order_by("source_id"))
    Estimate.objects.create(photo=kept.photo, owner=user, lat=1, lon=1, radius_km=1, basis=0)
    assert other_client.post(f"/upload/{newer.pk}/delete/").status_code == 404
    user_client.post(f"/upload/{newer.pk}/delete/")
    finish()
    assert list(Photo.objects.values_list("pk", "title", "thumbnail")) == [(kept.photo_id, "Old", "")]
    assert (list(Decision.objects.all()), Action.objects.count(), Estimate.objects.count()) == ([kept], 1, 0)
    assert files_of(user) == []


def test_deleting_all_posts_leaves_photos_and_lets_the_posts_come_again(user, upload, finish, user_client):
    mixed = twitter_zip(tweet(1), **flickr_photo(1))
    upload(mixed)
    upload(twitter_zip(tweet(2)))
    user_client.post("/upload/posts/delete/")
    finish()
    assert (Post.objects.count(), Photo.objects.count(), Upload.objects.get().parts.get().kind) == (0, 1, "photos")
    upload(mixed)
    assert (Post.objects.count(), Photo.objects.count()) == (1, 1)


def test_the_sample_is_marked_and_makes_way_for_a_real_upload(user, user_client, upload, finish):
    user_client.post("/upload/sample/")
    finish()
    assert library.holds_sample(user)
    assert library.photo_frame(user)["camera"].n_unique() == 3
    assert Photo.objects.exclude(thumbnail="").count() > 300
    assert "Invented sample" in user_client.get("/upload/").text
    upload(zipped(flickr_photo(1)))
    assert (library.holds_sample(user), Photo.objects.count(), Post.objects.count(), files_of(user)) == (
        False,
        1,
        0,
        [],
    )
    assert "for an empty library" in user_client.post("/upload/sample/", follow=True).text


def test_the_command_reads_a_folder_in_place_and_returns_when_photos_are_placed(user, tmp_path):
    files = {"all/a.jpg": image(), "t.zip": twitter_zip(tweet(1, "Here in Reykjavik"))}
    out = io.StringIO()
    call_command("import", *write(tmp_path, files), user="ada", stdout=out, stderr=io.StringIO())
    assert Estimate.objects.get().photo.taken.replace(tzinfo=None) == datetime(2015, 4, 9, 11, 22, 33)
    assert "all: 1 photo (1 with a picture)" in out.getvalue()
    assert (tmp_path / "all/a.jpg").read_bytes() == files["all/a.jpg"]


def test_the_command_imports_nothing_beside_a_bad_file_and_asks_about_another_account(user, tmp_path):
    files = {"a.zip": twitter_zip(tweet(1)), "b.zip": twitter_zip(tweet(2), account="someone"), "bad.zip": b"PK\3\4"}
    mine, other, bad = write(tmp_path, files)
    quiet = {"user": "ada", "stdout": io.StringIO(), "stderr": io.StringIO()}
    with pytest.raises(CommandError, match=r"bad\.zip: it is damaged"):
        call_command("import", mine, bad, **quiet)
    assert (Upload.objects.count(), files_of(user)) == (0, [])
    with pytest.raises(CommandError, match="--mine"):
        call_command("import", mine, other, **quiet)
    call_command("import", other, mine=True, **quiet)
    assert Post.objects.of(user).count() == 2
