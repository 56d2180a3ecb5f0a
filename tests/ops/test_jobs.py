import errno
from datetime import timedelta

import pytest
from django.db import OperationalError
from django.db.models import F

from locator.errors import InputError
from locator.models.jobs import Job, Worker
from locator.services import jobs
from locator.services.jobs import queue, running
from locator.services.jobs.kinds import KINDS, Kind
from locator.services.jobs.workers import ThisWorker

pytestmark = pytest.mark.django_db


def rename(context):
    with context.writing():
        context.owner.first_name = context.params["name"]
        context.owner.save()
    return {"renamed": True}


def sum_squares(context):
    return jobs.Split(square, [{"n": n} for n in context.params["numbers"]], add_up, ends_at=0.8)


def square(context):
    if context.params["n"] < 0:
        raise InputError("A number is negative.")
    return {"square": context.params["n"] ** 2}


def add_up(context):
    return {"squares": [result["square"] for result in context.part_results()]}


def fill_disk(context):
    raise OSError(errno.ENOSPC, "No space left on device")


def deadlock(context):
    if context.job.interruptions < context.params["times"]:
        raise OperationalError


def note_dismissal(job):
    job.owner.last_name += "dismissed"
    job.owner.save()


@pytest.fixture(autouse=True)
def kinds(monkeypatch):
    monkeypatch.setitem(KINDS, "in turn", Kind("Renaming", f"{__name__}.rename", turn="names"))
    for name in ("rename", "sum_squares", "fill_disk", "deadlock"):
        monkeypatch.setitem(KINDS, name, Kind(name, f"{__name__}.{name}", on_dismiss=f"{__name__}.note_dismissal"))


def claim():
    return queue.claim(queue.ready(), "a worker")


def fresh(row):
    row.refresh_from_db()
    return row


def let_leases_run_out():
    Job.objects.update(heartbeat=F("heartbeat") - timedelta(days=1))
    queue.sweep()


def test_parts_report_back_in_order_and_leave_no_rows(user, run_jobs):
    job = jobs.enqueue("sum_squares", user, {"numbers": [3, 1, 2]})
    run_jobs()
    assert (fresh(job).state, job.result) == ("done", {"squares": [9, 1, 4]})
    assert Job.objects.count() == 1


def test_a_split_into_nothing_goes_on(user, run_jobs):
    job = jobs.enqueue("sum_squares", user, {"numbers": []})
    run_jobs()
    assert fresh(job).result == {"squares": []}


def test_progress_follows_the_parts(user):
    job = jobs.enqueue("sum_squares", user, {"numbers": [1, 2, 3, 4]})
    running.run(claim())
    running.run(claim())
    assert jobs.status(fresh(job))["progress"] == 0.2


def test_a_failing_part_fails_the_job_and_stops_the_other_parts(user, run_jobs):
    job = jobs.enqueue("sum_squares", user, {"numbers": [1, -1, 2]})
    run_jobs()
    assert (fresh(job).state, job.error) == ("failed", "A number is negative.")
    assert [part.result for part in job.parts.order_by("pk")] == [{"square": 1}, {}, {}]


def test_a_small_job_waits_for_no_more_than_one_part_of_another_owners_big_job(user, other_user):
    jobs.enqueue("sum_squares", user, {"numbers": list(range(20))})
    running.run(claim())
    part = claim()
    small = jobs.enqueue("rename", other_user, {"name": "B"})
    running.run(part)
    assert claim() == small


def test_two_big_jobs_share_the_workers_evenly(user, other_user):
    for owner in (user, other_user):
        jobs.enqueue("sum_squares", owner, {"numbers": list(range(20))})
    for job in [claim(), claim()]:
        running.run(job)
    assert sorted(claim().owner.username for _ in range(4)) == ["ada", "ada", "ben", "ben"]


def test_the_quick_worker_takes_only_quick_jobs(user):
    jobs.enqueue("rename", user)
    quick = jobs.enqueue("rename", user, quick=True)
    assert list(ThisWorker("quick", quick_only=True).candidates()) == [quick]


def test_an_owners_jobs_with_the_same_turn_run_one_at_a_time(user, other_user):
    first, second = (jobs.enqueue("in turn", user, {"name": "A"}) for _ in range(2))
    others = jobs.enqueue("in turn", other_user, {"name": "B"})
    claimed = [claim(), claim(), claim()]
    assert claimed == [first, others, None]
    running.run(claimed[0])
    assert claim() == second


def test_a_retried_job_waits_for_the_later_one_that_has_the_turn(user):
    first, second = (jobs.enqueue("in turn", user, {"name": "A"}) for _ in range(2))
    jobs.cancel(first)
    assert claim() == second
    jobs.retry(first)
    assert claim() is None


def test_a_job_that_only_looked_dead_cannot_write_after_its_successor(user):
    job = jobs.enqueue("rename", user, {"name": "second attempt"})
    sleeper = claim()
    sleeper.params = {"name": "first attempt"}
    let_leases_run_out()
    running.run(claim())
    running.run(sleeper)
    assert (fresh(user).first_name, fresh(job).state) == ("second attempt", "done")


def test_a_live_job_is_left_alone(user):
    job = jobs.enqueue("rename", user)
    claim()
    queue.sweep()
    assert fresh(job).state == "running"


def test_a_job_that_keeps_losing_its_worker_fails_until_retried(user, run_jobs):
    job = jobs.enqueue("rename", user, {"name": "A"})
    for _ in range(running.MAX_INTERRUPTIONS):
        claim()
        let_leases_run_out()
    run_jobs()
    assert (fresh(job).error, fresh(user).first_name) == (running.KEEPS_CRASHING, "")
    jobs.retry(job)
    run_jobs()
    assert (fresh(job).state, fresh(user).first_name) == ("done", "A")


def test_a_cancelled_job_writes_nothing_more(user):
    job = jobs.enqueue("rename", user, {"name": "A"})
    attempt = claim()
    jobs.cancel(job)
    running.run(attempt)
    assert (fresh(job).state, fresh(user).first_name) == ("cancelled", "")


def test_a_full_disk_is_named(user):
    job = jobs.enqueue("fill_disk", user)
    jobs.run_pending()
    assert "disk is full" in fresh(job).error


@pytest.mark.parametrize(("times", "state"), [(2, "done"), (99, "failed")])
def test_a_deadlock_is_retried_but_not_for_ever(user, times, state):
    job = jobs.enqueue("deadlock", user, {"times": times})
    jobs.run_pending()
    assert fresh(job).state == state


def test_the_owner_follows_cancels_retries_and_dismisses(user, user_client):
    url = f"/jobs/{jobs.enqueue('rename', user).pk}/"
    assert user_client.post(url + "dismiss/").json()["active"]
    assert user_client.post(url + "cancel/").json()["state"] == "cancelled"
    assert user_client.post(url + "retry/").json()["state"] == "queued"
    user_client.post(url + "cancel/")
    for _ in range(2):
        assert not user_client.post(url + "dismiss/").json()["stopped"]
    assert fresh(user).last_name == "dismissed"
    assert user_client.post(url + "retry/").json()["state"] == "cancelled"


def test_the_bar_says_when_no_worker_is_running(user):
    job = jobs.enqueue("rename", user)
    assert "Waiting for a worker" in jobs.status(job)["message"]
    Worker.objects.create(name="one", quick_only=False, seen=job.created)
    assert jobs.status(job)["message"] == "Waiting for its turn…"
