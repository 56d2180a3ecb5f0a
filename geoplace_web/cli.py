"""The `geoplace` command, which equals `python manage.py`."""

import os
import sys
from importlib import import_module


def prepare_environment() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "geoplace_web.settings"
    # The estimator runs its batches on threads, which a BLAS with threads of its own would only compete with.
    for name in ("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"):
        os.environ.setdefault(name, "1")


def main() -> None:
    prepare_environment()
    if sys.argv[1:2] == ["start"]:
        os.environ["GEOPLACE_LOCAL_SERVER"] = "true"
    from django.core.exceptions import ImproperlyConfigured
    from django.core.management import execute_from_command_line

    try:
        import_module("geoplace_web.settings")
    except ImproperlyConfigured as error:
        sys.exit(str(error))
    execute_from_command_line()
