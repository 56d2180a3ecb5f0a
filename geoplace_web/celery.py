"""The Celery app. The database says what there is to do; a message only wakes a worker to look."""

from celery import Celery
from django.conf import settings

app = Celery("geoplace", include=["locator.tasks"], fixups=[])
app.conf.update(
    task_ignore_result=True,
    task_publish_retry=False,
    broker_connection_max_retries=None,
    worker_prefetch_multiplier=1,
    worker_enable_remote_control=False,
    worker_hijack_root_logger=False,
    worker_redirect_stdouts=False,
)
if settings.REDIS_URL:
    app.conf.broker_url = settings.REDIS_URL
    app.conf.broker_transport_options = {"global_keyprefix": "geoplace:", "socket_connect_timeout": 2}
else:
    _folder = settings.DATA_DIR / "broker"
    _folder.mkdir(exist_ok=True)
    app.conf.broker_url = "filesystem://localhost"
    app.conf.broker_transport = "geoplace_web.folder_broker:Transport"
    app.conf.broker_transport_options = {"data_folder_in": str(_folder), "data_folder_out": str(_folder)}
