import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from locator.models.jobs import Job
from locator.services import importing, jobs
from tests.formats.invented import as_bytes


@pytest.fixture
def finish(db):
    """Runs imports and deletions to their end, and drops the placing that follows them."""

    def run():
        while job := jobs.queue.claim(jobs.queue.ready().exclude(kind="estimate"), "test"):
            jobs.running.run(job, raise_bugs=True)
        Job.objects.filter(kind="estimate").update(state=Job.State.DONE)

    return run


@pytest.fixture
def send(user):
    return lambda content, name="export.zip": importing.receive(user, SimpleUploadedFile(name, as_bytes(content)))[0]


@pytest.fixture
def upload(send, finish):
    def imported(content, name="export.zip"):
        sent = send(content, name)
        finish()
        sent.refresh_from_db()
        return sent

    return imported
