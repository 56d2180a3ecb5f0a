from typing import Any

from geoplace_web import local
from locator.errors import InputError
from locator.management.base import GeoPlaceCommand
from locator.services import links


class Command(GeoPlaceCommand):
    help = "Prints a new one-time sign-in link for the GeoPlace that the start command is running."

    def handle(self, *args: Any, **options: Any) -> None:
        address = local.running_address()
        if not address:
            raise InputError(
                "GeoPlace is not running on this data folder. The start command runs it and prints a link."
            )
        self.stdout.write(address + links.new_sign_in_path())
