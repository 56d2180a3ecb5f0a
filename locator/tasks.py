from geoplace_web.celery import app
from locator.services.jobs import workers
from locator.services.jobs.waking import TASK_NAME


@app.task(name=TASK_NAME)
def work() -> None:
    workers.work(app.conf.geoplace_worker)
