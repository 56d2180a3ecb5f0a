"""The product's settings, with a data folder that lasts for one test run."""

import atexit
import os
import shutil
import tempfile

os.environ["GEOPLACE_DATA"] = tempfile.mkdtemp(prefix="geoplace-tests-")
os.environ.pop("ALLOWED_HOSTS", None)
atexit.register(shutil.rmtree, os.environ["GEOPLACE_DATA"], ignore_errors=True)
# Never the developer's own services: the suite runs on others only when they are named for it.
os.environ["DATABASE_URL"] = os.environ.get("TEST_DATABASE_URL", "")
os.environ["REDIS_URL"] = os.environ.get("TEST_REDIS_URL", "")

from geoplace_web.settings import *  # noqa: E402, F403
from geoplace_web.settings import DATA_DIR, DATABASES  # noqa: E402

DATABASES["default"]["CONN_MAX_AGE"] = 0
if not os.environ["DATABASE_URL"]:
    # A file, so that the live server's threads have connections of their own, as they do in use.
    DATABASES["default"]["TEST"] = {"NAME": str(DATA_DIR / "test.sqlite3")}
LOGGING_CONFIG = None  # pytest shows the logs, whole
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
JOB_LEASE_SECONDS = 3600  # no heartbeat thread inside a test's transaction
