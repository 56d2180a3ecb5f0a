"""The `geoplace` command, which equals `python manage.py`."""

import os


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "geoplace_web.settings")
    from django.core.management import execute_from_command_line

    execute_from_command_line()
