from playwright.sync_api import expect

from locator.models.jobs import Job
from locator.models.library import Photo
from locator.services import estimating, jobs


def test_the_bar_follows_a_job_through_an_outage_a_failure_and_a_retry(page, user):
    Photo.objects.create(owner=user, source_id="1", tags="lisbon")
    job = estimating.request_estimates(user)
    page.goto("/upload/")
    bar = page.locator("job-progress")
    expect(bar).to_contain_text("Waiting for a worker")

    page.context.set_offline(True)
    expect(bar).to_contain_text("does not answer")
    Job.objects.update(state="failed", error="<b>No room</b>", finished=job.created)
    page.context.set_offline(False)
    expect(bar).to_contain_text("<b>No room</b>")
    page.errors[:] = [error for error in page.errors if "ERR_INTERNET_DISCONNECTED" not in error]

    bar.get_by_role("button", name="Retry").click()
    expect(bar.get_by_role("button", name="Cancel")).to_be_visible()
    jobs.run_pending(raise_bugs=True)
    expect(page.locator("job-progress[active]")).to_have_count(0)
    assert Job.objects.get().state == "done"
