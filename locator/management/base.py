import os
import sys
from argparse import ArgumentTypeError
from typing import Any

from django.contrib.auth.models import User
from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.db import OperationalError, connection

from locator.errors import InputError

DJANGO_OPTIONS = {"--version", "--verbosity", "--settings", "--pythonpath", "--no-color", "--force-color"}


class GeoPlaceCommand(BaseCommand):
    """Bad input ends the command with one line and a non-zero exit. `example` is a real call, shown in the help."""

    example = ""
    requires_system_checks: list[str] = []  # they would import every view
    suppressed_base_arguments = DJANGO_OPTIONS | {"--traceback"}

    def create_parser(self, prog_name: str, subcommand: str, **kwargs: Any) -> CommandParser:
        epilog = f"Example: {self.example}" if self.example else None
        return super().create_parser(prog_name, subcommand, epilog=epilog, **kwargs)

    def execute(self, *args: Any, **options: Any) -> Any:
        try:
            return super().execute(*args, **options)
        except InputError as error:
            raise CommandError(error) from error
        except BrokenPipeError:
            # The reader, such as `head`, has had enough. Keep Python from flushing into the pipe at exit.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            sys.exit(1)
        except OSError as error:
            reason = error.strerror or str(error)
            raise CommandError(f"{error.filename}: {reason}" if error.filename else reason) from error
        except OperationalError as error:
            raise CommandError(f"The database cannot be used: {str(error).splitlines()[0]}") from error
        except KeyboardInterrupt:
            sys.exit(130)

    def note(self, message: str) -> None:
        """Progress and remarks go to standard error, so that standard output holds results alone."""
        self.stderr.write(message, style_func=str)


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError("must be a whole number, 1 or more")
    return int(text)


def user_named(name: str) -> User:
    if User._meta.db_table not in connection.introspection.table_names():
        raise InputError("There are no accounts yet. Run the start command once.")
    try:
        return User.objects.get(username=name)
    except User.DoesNotExist:
        raise InputError(f'There is no account named "{name}".') from None
