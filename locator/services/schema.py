"""Whether the database's tables are those that this version of GeoPlace expects."""

from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from locator.errors import InputError


def is_current() -> bool:
    executor = MigrationExecutor(connection)
    loader = executor.loader
    if any(key[0] == "locator" and key not in loader.disk_migrations for key in loader.applied_migrations):
        raise InputError("The database was written by a newer version of GeoPlace. Upgrade this one.")
    return not executor.migration_plan(loader.graph.leaf_nodes())


def require_current() -> None:
    if not is_current():
        raise InputError("The database is not set up for this version of GeoPlace. Run the migrate command first.")


def migrate() -> bool:
    """Returns whether there was anything to do."""
    if is_current():
        return False
    call_command("migrate", verbosity=0, interactive=False)
    return True
