"""Real web and worker processes, on both set-ups, and the things that go wrong with them."""

import errno
import os
import shutil
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.servers import IS_ROOT, wait_for
from tests.sites import Person

pytestmark = pytest.mark.processes

# Progress at which a job has written some of its rows, and not finished.
IMPORT_HALF_SAVED, ESTIMATE_HALF_SAVED, TRAINING_UNDER_WAY = 0.8, 0.4, 0.5


@pytest.fixture(scope="module")
def shared(make_site):
    with make_site() as site:
        yield site, site.set_up(30, staff=True)


@pytest.fixture
def site(shared):
    site, _ = shared
    if not site.processes:
        site.start()
    site.wait_until_healthy()
    yield site
    shutil.rmtree(site.folder / "traps", ignore_errors=True)
    print(log := site.log.read_text())
    assert not any(words in log for words in ("busy database", "sqlite3.OperationalError", "-54.8"))


@pytest.fixture
def newcomer(site, shared):
    people = []
    yield lambda: people.append(shared[1].pop()) or people[-1]
    for person in people if site.processes else ():
        person.request("POST", "/account/delete/", data={"name": person.name})


@pytest.fixture
def person(newcomer):
    return newcomer()


@pytest.fixture(params=["worker", "everything"])
def kill(request, site):
    def kill_at(trap):
        trap.strike(signal.SIGKILL) if request.param == "worker" else site.kill()
        trap.release()
        if not site.processes:
            site.start()

    return kill_at


def assert_whole(person, photos, posts=0):
    """Every job is done, and every record is there once."""
    person.site.wait_until_idle()
    assert person.count("job", "state <> 'done'") == 0
    assert (person.count("photo"), person.count("estimate"), person.count("post")) == (photos, photos, posts)
    assert len({row["id"] for row in person.places() if row["lat"]}) == photos
    assert person.count("post", "staged") == 0
    assert not list(person.site.data.glob(f"accounts/{person.pk}/uploads/*/*"))


def train(person, files):
    form = {"name": person.name, "server_path": str(files.corpus)}
    assert person.post("/admin/locator/trainedmodel/add/", form).status_code == 302
    return person.site.value("SELECT max(id) FROM locator_trainedmodel WHERE NOT builtin")


def test_killed_during_an_import(site, person, files, trap, kill):
    pause = trap(site, "import", IMPORT_HALF_SAVED)
    person.upload(files.twitter)
    pause.caught()
    assert 0 < person.count("post", "staged") == person.count("post") < files.posts
    kill(pause)
    assert_whole(person, 0, files.posts)


def test_killed_during_an_estimate(site, person, files, trap, kill):
    pause = trap(site, "estimate", ESTIMATE_HALF_SAVED)
    person.upload(files.flickr)
    pause.caught()
    assert 0 < person.count("estimate") < files.photos
    kill(pause)
    assert_whole(person, files.photos)


def test_killed_during_training(site, person, files, trap, kill):
    pause = trap(site, "train", TRAINING_UNDER_WAY)
    model = train(person, files)
    pause.caught()
    kill(pause)
    site.wait_until_idle()
    assert person.latest_job("train")["state"] == "done"
    assert "3,000" in person.get(f"/admin/locator/trainedmodel/{model}/change/").text
    assert not list(site.data.glob("corpora/*/*"))


def test_a_job_that_keeps_killing_its_worker_stops_with_a_retry_button(site, person, files, trap):
    pause = trap(site, "import", IMPORT_HALF_SAVED)
    person.upload(files.twitter)
    for _ in range(3):
        pause.caught()
        next_pause = trap(site, "import", IMPORT_HALF_SAVED)
        pause.strike(signal.SIGKILL)
        pause.release()
        pause = next_pause
    site.wait_until_idle()
    shutil.rmtree(pause.folder)
    job = person.latest_job("import")
    assert (job["state"], job["stopped"]) == ("failed", True)
    assert "stopped its worker 3 times" in person.get("/upload/").text
    person.post(f"/jobs/{job['id']}/retry/")
    assert_whole(person, 0, files.posts)


@pytest.mark.parametrize(("kind", "moment"), [("import", IMPORT_HALF_SAVED), ("estimate", ESTIMATE_HALF_SAVED)])
def test_a_job_that_only_looked_dead_adds_nothing_when_it_wakes(site, person, files, trap, kind, moment):
    pause = trap(site, kind, moment)
    person.upload(files.flickr)
    sleeper = pause.caught()
    with site.connect() as connection:
        # Freeze it while it cannot be holding a lock for its heartbeat.
        connection.execute("BEGIN; LOCK locator_job, locator_worker" if site.postgresql else "BEGIN IMMEDIATE")
        os.kill(sleeper, signal.SIGSTOP)
    try:
        assert_whole(person, files.photos)
        before = person.places()
    finally:
        pause.release()
        os.kill(sleeper, signal.SIGCONT)
    pause.wait_until_attempt_ends()
    assert_whole(person, files.photos)
    assert person.places() == before


def test_the_same_upload_twice_at_once_is_imported_once(person, files):
    with ThreadPoolExecutor() as pool:
        list(pool.map(person.upload, [files.flickr] * 3))
    assert_whole(person, files.photos)
    assert person.count("upload") == 1


def test_a_correction_made_while_an_estimate_runs_stands(site, person, files, trap):
    pause = trap(site, "estimate", ESTIMATE_HALF_SAVED)
    person.upload(files.flickr)
    pause.caught()
    still_to_come = "lat IS NULL AND id NOT IN (SELECT photo_id FROM locator_estimate)"
    pk, name = site.rows(f"SELECT id, source_id FROM locator_photo WHERE owner_id = {person.pk} AND {still_to_come}")[0]
    correct(person, pk)
    pause.release()
    assert_whole(person, files.photos)
    [row] = [row for row in person.places() if row["id"] == name]
    assert (row["source"], float(row["lat"]), float(row["lon"])) == ("confirmed", -54.8, -68.3)


def correct(person, photo):
    spot = {"lat": -54.8, "lon": -68.3, "radius_km": 1}
    person.post("/photos/decide/", {"action": "confirm", "scope": "ids", "ids": photo, **spot})


def test_pages_and_corrections_are_served_under_a_running_import(site, person, files):
    person.upload(files.small)
    site.wait_until_idle()
    photo = site.value(f"SELECT id FROM locator_photo WHERE owner_id = {person.pk}")
    person.upload(files.twitter)
    person.upload(files.flickr)
    rounds = 0
    while person.count("upload", "state = 'waiting'") and rounds < 200:
        for page in ("/map/", f"/photos/{photo}/", "/upload/status/"):
            person.get(page)
        correct(person, photo)
        rounds += 1
    assert rounds
    assert_whole(person, files.photos + 1, files.posts)


def test_a_small_job_is_done_while_anothers_long_job_runs(site, newcomer, files, trap):
    first, second = newcomer(), newcomer()
    pause = trap(site, "import", IMPORT_HALF_SAVED)
    first.upload(files.twitter)
    first.upload(files.flickr)
    pause.caught()
    second.upload(files.small)
    wait_for(lambda: second.count("estimate"), "the small job")
    assert first.count("upload", "state = 'waiting'") == 2
    pause.release()
    assert_whole(first, files.photos, files.posts)


def test_a_model_switched_during_an_estimate_ends_up_placing_every_photo(site, person, files, trap):
    model = train(person, files)
    site.wait_until_idle()
    pause = trap(site, "estimate", ESTIMATE_HALF_SAVED)
    person.upload(files.flickr)
    pause.caught()
    try:
        person.post(f"/admin/locator/trainedmodel/{model}/default/")
        wait_for(lambda: person.count("estimate", "model <> 'builtin'"), "the new model's first estimates")
        pause.release()
        assert_whole(person, files.photos)
        assert person.count("estimate", "model = 'builtin'") == 0
    finally:
        (site.data / "models" / ".default").unlink(missing_ok=True)


@pytest.mark.parametrize(("kind", "moment"), [("import", 0), ("estimate", ESTIMATE_HALF_SAVED)])
def test_an_account_deleted_while_its_job_runs_leaves_nothing(site, newcomer, files, trap, kind, moment):
    leaver, stayer = newcomer(), newcomer()
    pause = trap(site, kind, moment)
    leaver.upload(files.flickr)
    pause.caught()
    assert leaver.post("/account/delete/", {"name": leaver.name}).status_code == 302
    pause.release()
    pause.wait_until_attempt_ends()
    stayer.upload(files.small)
    assert_whole(stayer, 1)
    assert [leaver.count(table) for table in ("photo", "estimate", "upload", "job", "workspace")] == [0] * 5
    assert not (site.data / "accounts" / str(leaver.pk)).exists()


def test_corrupt_broker_messages_are_got_past(site, person, files):
    for number, junk in enumerate([b"", b'{"body": "cut sho', b"[]"]):
        if site.redis:
            site.redis.client.lpush("geoplace:bulk", junk)
        else:
            (site.data / "broker" / f"0_{number}.bulk.msg").write_bytes(junk)
    person.upload(files.small)
    assert_whole(person, 1)
    person.post("/photos/estimate/")  # not a quick job, so its message comes after the corrupt ones
    assert_whole(person, 1)


def test_work_carries_on_after_the_broker_loses_everything(site, person, files, trap):
    pause = trap(site, "import", IMPORT_HALF_SAVED)
    person.upload(files.twitter)
    pause.caught()
    site.redis.stop() if site.redis else shutil.rmtree(site.data / "broker")
    try:
        assert site.health()["broker"] is False
        person.upload(files.small)
    finally:
        pause.release()
        site.redis.start() if site.redis else (site.data / "broker").mkdir()
    site.wait_until_healthy()
    assert_whole(person, 1, files.posts)
    person.upload(files.flickr)
    assert_whole(person, files.photos + 1, files.posts)


@pytest.mark.parametrize("servers", ["hosted"], indirect=True)
def test_work_carries_on_after_postgresql_restarts(site, person, files, trap):
    pause = trap(site, "import", IMPORT_HALF_SAVED)
    person.upload(files.twitter)
    pause.caught()
    site.postgresql.stop()
    try:
        pause.release()
        assert site.health()["database"] is False
    finally:
        site.postgresql.start()
    assert_whole(person, 0, files.posts)


@pytest.fixture
def site_on_small_disk(new_site):
    site = new_site()
    site.data.mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=48m,mode=700", "tmpfs", site.data]
    if not IS_ROOT or subprocess.run(mount).returncode:
        pytest.skip("mounting a small disk takes root, on Linux")
    yield site
    site.kill()
    print(site.log.read_text())
    subprocess.run(["umount", "--lazy", site.data], check=True)


def test_a_full_disk_is_named_and_the_kept_upload_can_be_retried(site_on_small_disk, files, trap):
    site = site_on_small_disk
    [person] = site.set_up(1)
    site.start()
    pause = trap(site, "import", 0)
    person.upload(files.twitter)
    pause.caught()
    filler = site.data / "filler"
    with pytest.raises(OSError, match=os.strerror(errno.ENOSPC)):
        filler.write_bytes(bytes(48 * 2**20))

    for content in (files.small.read_bytes(), bytes(4 * 2**20)):  # held in memory, and too large for that
        refusal = person.request("POST", "/upload/", files={"files": ("more.csv", content)})
        assert (refusal.status_code, "disk is full" in refusal.text) == (507, True)
    pause.release()
    wait_for(lambda: "disk is full" in site.log.read_text(), "the job to meet the full disk")
    assert person.count("post", "NOT staged") == 0

    filler.unlink()
    site.wait_until_idle()
    # SQLite may have had no room to record the failure, and then the job simply ran again.
    if (job := person.latest_job("import"))["state"] != "done":
        assert "disk is full" in job["message"]
        person.post(f"/jobs/{job['id']}/retry/")
    assert_whole(person, 0, files.posts)


def test_a_backup_taken_during_an_import_restores_and_carries_on(site, person, files, trap, new_site, tmp_path):
    person.upload(files.flickr)
    site.wait_until_idle()
    correct(person, site.value(f"SELECT min(id) FROM locator_photo WHERE owner_id = {person.pk}"))
    pause = trap(site, "import", IMPORT_HALF_SAVED)
    person.upload(files.twitter)
    pause.caught()
    site.run("backup", tmp_path / "backup")
    pause.release()
    assert_whole(person, files.photos, files.posts)
    original = person.places()
    assert "overwrites nothing" in site.run("restore", tmp_path / "backup", check=False).stderr

    site.kill()  # the two would share a broker
    restored = new_site()
    restored.run("restore", tmp_path / "backup")
    restored.start()
    twin = Person(restored, person.pk, person.name, person.session_key)
    assert_whole(twin, files.photos, files.posts)
    assert twin.places() == original
