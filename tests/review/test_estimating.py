import pytest

from locator.models.estimates import Digest, Estimate
from locator.models.jobs import Job
from locator.placing import estimator
from locator.placing.geo import distance_km
from locator.services import catalog, digests, estimating, jobs, model_store
from locator.services.jobs import queue, running


@pytest.fixture
def meanwhile(monkeypatch):
    """Has something happen once, after a job has read its evidence and worked out its estimates."""

    def arrange(event):
        real = estimator.estimate_in_batches

        def interrupted(*arguments, **options):
            monkeypatch.setattr(estimator, "estimate_in_batches", real)
            batches = list(real(*arguments, **options))
            event()
            return batches

        monkeypatch.setattr(estimator, "estimate_in_batches", interrupted)

    return arrange


@pytest.fixture
def fence(photos, add_photo, place_all):
    """A geotag between the afternoon in 2019 and the earlier years."""
    add_photo("Fence", "2017-01-01 12:00", lat=1, lon=1)
    place_all()


def bases():
    return dict(Estimate.objects.values_list("photo", "basis"))


def placed_since(before):
    """Leaving out geotagged photos, whose blind estimates may follow."""
    return {
        pk
        for pk, basis in Estimate.objects.filter(photo__lat=None).values_list("pk", "basis")
        if basis != before.get(pk)
    }


def test_a_geotagged_photo_is_placed_blind(add_photo, place_all):
    photo = add_photo("Opera house", "2015-01-10 12:00", tags="sydney\naustralia", lat=59.9, lon=10.7)
    add_photo("IMG_1", "2015-01-10 12:01", lat=59.9, lon=10.7)
    place_all()
    assert distance_km(photo.estimate.lat, photo.estimate.lon, -33.87, 151.21) < 50


def test_a_photo_without_evidence_gets_no_pin(add_photo, place_all, place_of):
    photo = add_photo("IMG_1")
    place_all()
    assert (place_of(photo).status, place_of(photo).x) == ("unsure", None)


def test_a_correction_re_places_only_what_it_can_affect(photos, fence, decide, run_jobs):
    before = bases()
    decide("confirm", photos.picnic, lat=59.9, lon=10.7, radius_km=1)
    run_jobs()
    assert placed_since(before) == {photos.picnic.pk, photos.dog.pk}


def test_a_small_upload_re_places_only_what_it_can_affect(user, photos, fence, add_photo, add_post, run_jobs, place_of):
    before = bases()
    post = add_post("Just arrived in Oslo, Norway", "2019-08-01 11:00")
    new = add_photo("Fuji", "2022-04-01 09:00", tags="tokyo\njapan")
    estimating.request_estimates(user, [new.pk], [post.pk])
    run_jobs()
    assert placed_since(before) == {new.pk, photos.picnic.pk, photos.dog.pk}
    assert distance_km(place_of(photos.dog).lat, place_of(photos.dog).lon, 59.9, 10.7) < 50
    assert place_of(photos.dog).radius_km < 500


def test_a_correction_during_a_long_run_wins(photos, decide, meanwhile, place_all, place_of):
    def correct():
        decide("confirm", photos.picnic, lat=59.9, lon=10.7, radius_km=0.05)
        running.run(queue.claim(queue.ready(), "another worker"), raise_bugs=True)

    meanwhile(correct)
    place_all()
    assert place_of(photos.picnic).status == "confirmed"
    assert distance_km(place_of(photos.dog).lat, place_of(photos.dog).lon, 59.9, 10.7) < 5


def test_evidence_deleted_during_a_run_leaves_no_trace(user, photos, meanwhile, place_all):
    meanwhile(lambda: estimating.forget_estimates(user))
    place_all()
    assert not Estimate.objects.exists()
    assert not Digest.objects.exists()


def test_words_deleted_while_they_are_read_leave_no_digest(user, photos, monkeypatch, place_all):
    real = digests.keep
    monkeypatch.setattr(digests, "keep", lambda *given: (estimating.forget_estimates(user), real(*given)))
    place_all()
    assert not Digest.objects.exists()


def test_a_correction_reads_no_words_again(photos, decide, run_jobs, monkeypatch, place_of):
    monkeypatch.delattr("locator.placing.fusion.digest.Mentions")
    decide("confirm", photos.picnic, lat=59.9, lon=10.7, radius_km=0.05)
    run_jobs()
    assert distance_km(place_of(photos.dog).lat, place_of(photos.dog).lon, 59.9, 10.7) < 5


def test_the_digest_of_another_version_is_replaced_unread(photos, decide, run_jobs):
    edition = Digest.objects.get().edition
    Digest.objects.update(edition="older", mentions=b"in another format")
    decide("confirm", photos.picnic, lat=59.9, lon=10.7, radius_km=0.05)
    run_jobs()
    assert Digest.objects.get().edition == edition


def test_a_photo_deleted_during_a_run_is_passed_over(photos, meanwhile, place_all):
    meanwhile(photos.tram.delete)
    place_all()
    assert Estimate.objects.count() == 6


def test_a_large_library_is_placed_in_parts(user, photos, monkeypatch, place_all):
    def estimates():
        return [pytest.approx(row) for row in Estimate.objects.order_by("pk").values_list("lat", "lon", "radius_km")]

    whole = estimates()
    estimating.forget_estimates(user)
    monkeypatch.setattr(estimating, "PHOTOS_PER_PART", 3)
    job = place_all()
    assert job.result == {"placed": 7}
    assert list(Estimate.objects.order_by("pk").values_list("lat", "lon", "radius_km")) == whole


def test_an_interrupted_job_resumes_where_it_was(user, photos, monkeypatch, run_jobs):
    estimating.forget_estimates(user)
    job = estimating.request_estimates(user)
    monkeypatch.setattr(estimating, "ROWS_PER_WRITE", 3)
    with monkeypatch.context() as patch:
        patch.setattr(jobs.Context, "progress", lambda *_: Estimate.objects.exists() and jobs.cancel(job))
        run_jobs()
    assert Estimate.objects.count() == 3
    jobs.retry(job)
    run_jobs()
    assert Job.objects.get(pk=job.pk).result == {"placed": 4}
    assert "waiting" not in catalog.catalog(user)["status"].to_list()


def test_a_job_keeps_the_model_that_it_was_asked_with(user, add_photo, monkeypatch, run_jobs):
    add_photo("Tram in Lisbon")
    estimating.request_estimates(user)
    monkeypatch.setattr(model_store, "default_model_name", lambda: "switched-to-meanwhile")
    run_jobs()
    assert Estimate.objects.get().model == "builtin"


def test_photos_left_unplaced_can_be_placed_from_the_page(add_photo, user_client, run_jobs):
    add_photo("Tram in Lisbon")
    assert "1 photo is not placed yet" in user_client.get("/map/").text
    user_client.post("/photos/estimate/")
    assert "<job-progress" in user_client.get("/map/").text
    run_jobs()
    assert "Lisbon, Portugal" in user_client.get("/map/").text


def test_quick_corrections_share_a_job_that_covers_them_all(photos, decide, run_jobs):
    before = bases()
    decide("confirm", photos.picnic, lat=59.9, lon=10.7, radius_km=1)
    decide("confirm", photos.cafe, lat=41.15, lon=-8.61, radius_km=1)
    assert Job.objects.filter(state="queued").count() == 1
    run_jobs()
    assert all(bases()[photo.pk] > before[photo.pk] for photo in (photos.dog, photos.tram))


def test_uploads_in_a_row_share_one_run(user, photos, add_photo, run_jobs, place_of):
    first = estimating.request_estimates(user)
    later = add_photo("Fuji", tags="tokyo\njapan")
    assert estimating.request_estimates(user) == first
    run_jobs()
    assert "Japan" in place_of(later).place
    assert estimating.request_estimates(user) != first


def test_the_workspace_says_that_an_upload_is_being_read(user, user_client):
    assert "No photos yet" in user_client.get("/map/").text
    jobs.enqueue("import", user)
    page = user_client.get("/map/").text
    assert "Reading your upload" in page
    assert "<job-progress" in page
